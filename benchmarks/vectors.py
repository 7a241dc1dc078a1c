"""`Vectorizer` against scikit-learn's vectorizers; then the rows of `vocabulary`."""

import json
import pickle
import subprocess
import sys
import tempfile
from functools import cache, partial
from pathlib import Path

from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

import lexmill as lm
from benchmarks import vocabulary
from benchmarks.corpora import byte_size, fresh
from benchmarks.memory import compare_peaks
from benchmarks.race import Entrant, Figure, Race, named, on_texts

TITLE = "Vectors"
PEER = named("scikit-learn")
SAME_PATTERN = lm.Splitter.matching(r"\b\w\w+\b")
TRIGRAMS = {"ngram_range": (1, 3), "min_df": 2}
CHARACTERS = {"ngram_range": (3, 5)}
SAMPLE_BYTES = 3_000_000
PEER_SCRIPT = """
import json, sys, scipy.sparse
from sklearn.feature_extraction.text import CountVectorizer
matrix = CountVectorizer().fit_transform(json.loads(line)["text"] for line in open(sys.argv[1]))
scipy.sparse.save_npz(sys.argv[2], matrix, compressed=False)
"""

# The work, our options, the peer, the target, and whether the terms are the same on ASCII.
CONTESTS = [
    ("words", {}, CountVectorizer, 10, False),
    ("words, the peer's pattern", {"tokenizer": SAME_PATTERN}, CountVectorizer, 10, True),
    (
        "1-3-grams, `min_df=2`",
        {"tokenizer": SAME_PATTERN, **TRIGRAMS},
        partial(CountVectorizer, **TRIGRAMS),
        15,
        True,
    ),
    (
        "character 3-5-grams, TF-IDF",
        {"tokenizer": "characters", "weighting": "tfidf", **CHARACTERS},
        partial(TfidfVectorizer, analyzer="char", **CHARACTERS),
        15,
        True,
    ),
]


def fitting(name, make, texts):
    return on_texts(name, texts, lambda copies: make().fit_transform(copies))


def transforming(name, make, texts, lines):
    def prepare():
        transform = make().fit(texts).transform
        copies = fresh(lines)
        return lambda: [transform([line]).nnz for line in copies]

    return Entrant(name, prepare)


def fitting_rows(name, texts):
    sample = [text.encode("ascii", "ignore").decode() for text in texts[:50]]
    for work, options, peer, target, comparable in CONTESTS:
        make = partial(lm.Vectorizer, **options)
        if comparable:
            assert abs(make().fit_transform(sample) - peer().fit_transform(sample)).max() < 1e-12
        ours, theirs = fitting("lexmill", make, texts), fitting(PEER, peer, texts)
        size = byte_size(texts)
        yield Race(f"`fit_transform`, {work}", name, ours, [theirs], target, size, parallel=True)
        if "min_df" in options:
            yield Figure(f"Peak memory, {work}", name, partial(compare_peaks, ours, theirs), 4)


def fitted_rows(label, texts):
    """`transform` of many documents, and a fitted vectorizer's way to a file and back."""
    size = byte_size(texts)
    for work, options in [("words", {}), ("1-2-grams", {"ngram_range": (1, 2)})]:
        ours = cache(partial(lm.Vectorizer(SAME_PATTERN, **options).fit, texts[::2]))
        theirs = cache(partial(CountVectorizer(**options).fit, texts[::2]))

        def entrant(name, fitted):
            return Entrant(name, lambda: partial(fitted().transform, fresh(texts)))

        entrants = entrant("lexmill", ours), [entrant(PEER, theirs)]
        yield Race(f"`transform`, {work}", label, *entrants, size=size)

    def by_pickle(vectorizer, path):
        path.write_bytes(pickle.dumps(vectorizer))
        return pickle.loads(path.read_bytes()).transform(texts[:1])

    def by_file(vectorizer, path):
        vectorizer.save(path)
        return lm.Vectorizer.load(path).transform(texts[:1])

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "saved")
        yield Race(
            "`save`, `load` and one `transform`, 1-2-grams",
            label,
            Entrant("lexmill", lambda: partial(by_file, ours(), path)),
            [Entrant(f"{PEER}, pickled", lambda: partial(by_pickle, theirs(), path))],
        )


def tokenizer_rows(label, texts):
    """The peer gets the same tokens, by the quickest way that it can take them."""
    size = byte_size(texts)
    lexer = lm.Lexer({"WORD": r"\w+", "OTHER": r"\W+"}, skip=["OTHER"])
    subwords = cache(partial(lm.Tokenizer.train, texts, vocab_size=2000, progress=False))
    contests = {
        "a `Lexer`": (lambda: lexer, lambda: {"token_pattern": r"\w+"}),
        "a `Tokenizer`": (subwords, lambda: {"tokenizer": subwords().split, "token_pattern": None}),
        "a function": (lambda: str.split, lambda: {"tokenizer": str.split, "token_pattern": None}),
    }
    for work, (tokenizer, options) in contests.items():
        ours = Entrant(
            "lexmill", partial(ready, lambda t=tokenizer: lm.Vectorizer(t(), lowercase=True), texts)
        )
        theirs = Entrant(PEER, partial(ready, lambda o=options: CountVectorizer(**o()), texts))
        yield Race(f"`fit_transform`, with {work}", label, ours, [theirs], size=size)

    def on_lists(name, vectorizer):
        return Entrant(name, lambda: partial(vectorizer.fit_transform, [*map(str.split, texts)]))

    ours = on_lists("lexmill", lm.Vectorizer(lowercase=False))
    theirs = on_lists(PEER, CountVectorizer(analyzer=iter))
    yield Race("`fit_transform`, lists of tokens", label, ours, [theirs], size=size)


def ready(make, texts):
    return partial(make().fit_transform, fresh(texts))


def command_row(label, texts):
    with tempfile.TemporaryDirectory() as folder:
        path, output = Path(folder, "texts.jsonl"), Path(folder, "matrix.npz")
        path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))

        def running(name, *arguments):
            command = [sys.executable, *map(str, arguments)]
            return Entrant(
                name, lambda: partial(subprocess.run, command, check=True, capture_output=True)
            )

        ours = running("lexmill", "-m", "lexmill", "vectorize", path, "-o", output)
        theirs = running(PEER, "-c", PEER_SCRIPT, path, output)
        yield Race("`lexmill vectorize`, whole process", label, ours, [theirs])


def rows(corpora):
    for name in corpora.names(code=False):
        texts = corpora.texts(name)
        yield from fitting_rows(name, texts)
    lines = corpora.lines(name, 5000, length=80)
    for weighting, peer in [("count", CountVectorizer), ("tfidf", TfidfVectorizer)]:
        ours = transforming(
            "lexmill", partial(lm.Vectorizer, weighting=weighting), texts[:1000], lines
        )
        theirs = transforming(PEER, peer, texts[:1000], lines)
        label = f"{name}, one 80-character document"
        yield Race(f"`transform`, {weighting}", label, ours, [theirs], 5, calls=len(lines))

    def one_each(make):
        return lambda copies: [make().fit_transform([line]) for line in copies]

    ours = on_texts("lexmill", lines[:200], one_each(lm.Vectorizer))
    theirs = on_texts(PEER, lines[:200], one_each(CountVectorizer))
    yield Race("`fit_transform`, words", label, ours, [theirs], calls=len(lines[:200]))

    short = [line[:40] for line in corpora.lines(name)]
    short_label = f"{name}, {len(short):,} short strings"
    entrants = fitting("lexmill", lm.Vectorizer, short), [fitting(PEER, CountVectorizer, short)]
    yield Race("`fit_transform`, words", short_label, *entrants, size=byte_size(short))
    sample = texts[:: byte_size(texts) // SAMPLE_BYTES + 1]
    for label, some in [(short_label, short), (f"{name}, a sample", sample)]:
        yield from fitted_rows(label, some)
        yield from tokenizer_rows(label, some)
    yield from command_row(short_label, short)
    yield from vocabulary.rows(name, lines, sample)
