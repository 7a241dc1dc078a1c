"""English words and sentences: accuracy on treebanks, and speed. Then chunks."""

import functools

import blingfire
import nltk
import pysbd

import lexmill as lm
from benchmarks import treebanks
from benchmarks.corpora import byte_size, fresh
from benchmarks.lexing import process
from benchmarks.race import Entrant, Figure, Race, each, measured, named, on_texts

TITLE = "English"
BLINGFIRE = named("blingfire")
CHUNK_MODELS = ["openai-community/gpt2", "sentence-transformers/all-MiniLM-L6-v2"]
TARGETS = {
    ("treebank", "en_ewt-ud-dev"): 98.5,
    ("treebank", "en_pud-ud-test"): 99.7,
    ("sentences", "en_ewt-ud-dev"): 85,
    ("sentences", "en_pud-ud-test"): 99.5,
}


def blingfire_words(text):
    return blingfire.text_to_words(text).split(" ")


def blingfire_sentences(text):
    return blingfire.text_to_sentences(text).split("\n")


@functools.cache
def peers():
    """For each style, the peers that work without a download."""
    import spacy

    english = spacy.blank("en")
    english.add_pipe("sentencizer")
    nltk_spans = nltk.tokenize.NLTKWordTokenizer().span_tokenize
    return {
        "treebank": {
            named("spacy"): lambda text: [token.text for token in english.tokenizer(text)],
            named("nltk"): lambda text: [text[start:end] for start, end in nltk_spans(text)],
            BLINGFIRE: blingfire_words,
        },
        "sentences": {
            named("spacy"): lambda text: [sentence.text for sentence in english(text).sents],
            named("pysbd"): pysbd.Segmenter().segment,
            BLINGFIRE: blingfire_sentences,
        },
    }


def rows(corpora):
    # The treebanks lie beside the corpora.
    yield from accuracy(next(iter(corpora.paths.values())).parents[1] / "treebanks")
    prose = corpora.names(code=False)[-1]
    yield from speed("treebank", blingfire_words, 4, prose, corpora)
    yield from speed("sentences", blingfire_sentences, 10, prose, corpora)
    for name in corpora.names():
        yield from chunks(name, corpora.texts(name))


def accuracy(folder):
    readers = {"treebank": treebanks.word_cases, "sentences": treebanks.sentence_cases}
    for style, read in readers.items():
        for path in sorted(folder.glob("*.conllu")):
            measure = functools.partial(compare, style, treebanks.f1, read, path, ".2f")
            target = str(TARGETS.get((style, path.stem), ""))
            yield Figure(f"`{style}`, F1", path.stem, measure, target)
    for path in folder.glob("golden-rules-en.json"):
        read = treebanks.golden_cases
        measure = functools.partial(compare, "sentences", treebanks.passed, read, path, "d")
        yield Figure("`sentences`, cases passed of 52", path.stem, measure, "48")


def compare(style, score, read, path, form):
    cases = read(path)
    scores = [(score(split, cases), name) for name, split in peers()[style].items()]
    shown = "; ".join(f"{name}: {value:{form}}" for value, name in sorted(scores, reverse=True))
    return f"{score(lm.Splitter(style).split, cases):{form}}", shown, None


def speed(style, peer_split, target, name, corpora):
    splitter = lm.Splitter(style)
    documents = corpora.texts(name)
    lines = corpora.lines(name, count=20_000, length=80)
    for label, texts, short in [(name, documents, False), (f"{name}, 80 characters", lines, True)]:
        ours = on_texts("lexmill", texts, each(splitter.split))
        peer = on_texts(BLINGFIRE, texts, each(peer_split))
        goal = None if short else target
        yield Race(f"`{style}` to a list", label, ours, [peer], goal, **measured(texts, short))
    ours = on_texts("lexmill", documents, splitter.split_batch)
    peer = on_texts(BLINGFIRE, documents, each(peer_split))
    size = byte_size(documents)
    yield Race(f"`{style}`, `split_batch`", name, ours, [peer], size=size, parallel=True)

    function = "text_to_words" if style == "treebank" else "text_to_sentences"
    ours = process("lexmill", "-c", f"import lexmill; lexmill.Splitter({style!r}).split('Hi.')")
    peer = process(BLINGFIRE, "-c", f"import blingfire; blingfire.{function}('Hi.')")
    yield Race(f"`{style}`, new process to first token", "one word", ours, [peer])


def chunks(name, texts):
    for model in CHUNK_MODELS:
        ours = cold("lexmill", model, texts, "chunk", max_tokens=256, overlap=32)
        peer = cold("our `encode`", model, texts, "encode")
        work = f"`chunk`, {model.partition('/')[2]}"
        yield Race(work, name, ours, [peer], 0.333, size=byte_size(texts))


def cold(name, model, texts, method, **options):
    def prepare():
        call = functools.partial(getattr(lm.Tokenizer.load(model), method), **options)
        copies = fresh(texts)
        return lambda: each(call)(copies)

    return Entrant(name, prepare)
