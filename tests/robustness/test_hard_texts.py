"""Hard texts give what the oracles give, through every interface."""

import functools
import io
from collections import Counter
from itertools import pairwise
from unicodedata import normalize

import pyarrow as pa
import pytest
import regex
import sentencepiece
import tokenizers
from public_data import hub_file, public_file
from reference import reference_spans, triples
from robustness.subjects import MODEL_FILES, placed
from subword_texts import assert_same, oracle_for

import lexmill as lm
from benchmarks.hard_inputs import FLAT_RULES, LEXERS, SPLITTERS, TEXTS, TRAINED_MODELS, train
from lexmill.splitters import STYLES

pytestmark = pytest.mark.usefixtures("each_path")

MEGABYTE = 1_000_000
JSON_MODELS = {
    **{name: MODEL_FILES[name] for name in ["gpt2", "bert", "t5"]},
    "roberta": lambda: hub_file("FacebookAI/roberta-base"),
    "deepseek": lambda: public_file("tokenizers/deepseek/tokenizer.json"),
}
# The oracles take quadratic time on some texts; there, they check only so many characters.
SLOW_ORACLE = 5_000


@pytest.fixture(params=[5_000, pytest.param(MEGABYTE, marks=pytest.mark.huge)])
def texts(request):
    return _texts(request.param)


@functools.cache
def _texts(length):
    return {name: make(length) for name, make in TEXTS.items()}


def well_formed(text):
    return regex.sub(r"\p{Cs}", "\ufffd", text)


def pieces(spans):
    return [spans.text[start:end] for _, start, end in triples(spans)]


def test_flat_lexer(texts):
    lexer = LEXERS["flat"]()
    for name, text in texts.items():
        assert triples(lexer.scan(text)) == reference_spans(FLAT_RULES.values(), text), name


@pytest.mark.parametrize("rules", LEXERS)
def test_a_lexers_interfaces_agree(rules, texts):
    lexer = LEXERS[rules]()
    for name, text in texts.items():
        if (rules, name) == ("script.toml", "punctuation"):
            text = text[:SLOW_ORACLE]  # Further on, its comments may nest past the limit.
        tokens = placed(lexer.tokenize(text))
        spans = lexer.scan(text)
        assert [token[:3] for token in tokens] == [
            (lexer.types[kind], text[start:end], start) for kind, start, end in triples(spans)
        ], name
        assert placed(lexer.tokenize(io.StringIO(text))) == tokens, name


def by_its_rules(style, text):
    rules = STYLES[style]().rules
    spans = reference_spans([pattern for _, pattern in rules], text)
    return [text[start:end] for _, start, end in spans if not text[start:end].isspace()]


STYLE_ORACLES = {
    "whitespace": str.split,
    "punctuation": functools.partial(by_its_rules, "punctuation"),
    "words": functools.partial(by_its_rules, "words"),
    "characters": regex.compile(r"\X").findall,
    "matching": regex.compile(r"\w+").findall,
    "at": lambda text: list(filter(None, regex.split(r"\s*[,;]\s*", text))),
}
SLOW_STYLE_CASES = {("characters", "flags"), ("at", "spaces"), ("at", "newlines")}


@pytest.mark.parametrize("style", SPLITTERS)
def test_styles(style, texts):
    splitter = SPLITTERS[style]()
    for name, text in texts.items():
        tokens = splitter.split(text)
        assert pieces(splitter.scan(text)) == tokens, name
        row = splitter.split(well_formed(text))
        assert splitter.split_batch([text]).to_pylist() == [row], name
        assert splitter.split_batch(pa.array([well_formed(text)])).to_pylist() == [row], name
        if style not in STYLE_ORACLES:
            assert "".join("".join(tokens).split()) == "".join(text.split()), name
            continue
        text = text[:SLOW_ORACLE] if (style, name) in SLOW_STYLE_CASES else text
        assert splitter.split(text) == STYLE_ORACLES[style](text), name


def assert_interfaces_agree(tokenizer, text, name):
    ids = tokenizer.encode(text, add_special_tokens=False)
    framed = tokenizer.encode(well_formed(text))
    assert tokenizer.encode(text) == framed, name
    assert tokenizer.count(text) == len(framed), name
    assert tokenizer.scan(text).ids.tolist() == ids, name
    assert tokenizer.split(text) == [tokenizer.types[number] for number in ids], name
    assert tokenizer.encode_batch(pa.array([well_formed(text)])).tolist() == [framed], name
    chunks = tokenizer.chunk(text, 200)
    assert all(tokenizer.count(chunk.text) == chunk.tokens <= 200 for chunk in chunks), name
    assert all(left.end <= right.start for left, right in pairwise(chunks)), name
    kept = "".join(chunk.text for chunk in chunks)
    assert "".join(kept.split()) == "".join(text.split()), name


@pytest.mark.parametrize("model", JSON_MODELS)
def test_published_models(model, texts):
    path = JSON_MODELS[model]()
    ours, oracle = lm.Tokenizer.load(path), oracle_for(path.read_text(encoding="utf-8"))
    for name, text in texts.items():
        assert_same(ours, oracle, [well_formed(text)])
        assert_interfaces_agree(ours, text, name)


@pytest.mark.parametrize("model", ["mistral", "t5"])
def test_sentencepiece_models(model, texts):
    path = hub_file("google-t5/t5-small", "spiece.model") if model == "t5" else MODEL_FILES[model]()
    ours = lm.Tokenizer.load(path)
    oracle = sentencepiece.SentencePieceProcessor(model_file=str(path))
    for name, text in texts.items():
        assert ours.scan(text).ids.tolist() == oracle.encode(well_formed(text)), name
        assert_interfaces_agree(ours, text, name)


def test_vectorizer(texts):
    vectorizer = lm.Vectorizer(SPLITTERS["whitespace"](), ngram_range=(1, 2))
    for name, text in texts.items():
        documents = [text, "a word"]
        counts = vectorizer.fit_transform(documents)
        assert (vectorizer.fit(documents).transform(documents) != counts).nnz == 0, name
        # Python's own normalization is quadratic in a run of marks that are out of order.
        text = text[:SLOW_ORACLE] if name == "combining marks" else text
        words = normalize("NFC", well_formed(text).lower()).split()
        row = vectorizer.fit_transform([text, "a word"]).toarray()[0]
        found = Counter(dict(zip(vectorizer.get_feature_names_out(), row, strict=True)))
        assert found == Counter([*words, *map(" ".join, pairwise(words))]), name


@pytest.mark.parametrize("model", TRAINED_MODELS)
def test_training(model, texts, tmp_path):
    for name, text in texts.items():
        ours = train(model, [text, "a word"])
        ours.save(tmp_path)
        oracle = tokenizers.Tokenizer.from_file(str(tmp_path / "tokenizer.json"))
        text = well_formed(text)
        ids = ours.encode(text, allow_special=True)
        assert ids == oracle.encode(text).ids, name
        if model != "wordpiece":
            assert ours.decode(ours.encode(text), skip_special_tokens=True) == text, name
