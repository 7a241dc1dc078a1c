"""Past 2^31 and 2^32 bytes, a call is right or refuses. These tests need 14 GB of memory.

A huge text repeats one line, so its result is known from that line's. The line has few tokens.
"""

import gc
from collections import deque

import numpy as np
import pyarrow as pa
import pytest
from robustness.subjects import MAKERS

import lexmill as lm
from benchmarks.hard_inputs import SPLITTERS, train

pytestmark = pytest.mark.huge

LINE = "Word" + "_" * 504 + " 1.\n"
DOCUMENT_LINES = 1024
DOCUMENT = LINE * DOCUMENT_LINES


@pytest.fixture(scope="module", params=[2**31, 2**32], ids=["2GiB", "4GiB"])
def documents(request):
    """So many documents pass the size, even less their white space."""
    return request.param * 101 // 100 // len(DOCUMENT)


@pytest.fixture(autouse=True)
def _collected():
    """An error's traceback keeps its test's text until a collection."""
    gc.collect()


@pytest.fixture
def lines(documents):
    return documents * DOCUMENT_LINES


@pytest.fixture(params=["list", "column"])
def batch(request, documents):
    if request.param == "list":
        return [DOCUMENT] * documents
    offsets = np.arange(documents + 1) * len(DOCUMENT)
    data = DOCUMENT.encode() * documents
    return pa.LargeStringArray.from_buffers(documents, pa.py_buffer(offsets), pa.py_buffer(data))


def assert_repeats(values, first, times, step=0):
    rows = np.asarray(values).reshape(times, len(first))
    for column, value in zip(rows.T, first, strict=True):
        assert np.array_equal(column, value + step * np.arange(times))


@pytest.mark.parametrize("kind", ["flat lexer", "modes", "indentation", "words", "treebank"])
def test_scan(kind, lines):
    subject = MAKERS[kind]()
    first, spans = subject.scan(LINE), subject.scan(LINE * lines)
    assert_repeats(spans.ids, first.ids, lines)
    assert_repeats(spans.starts, first.starts, lines, len(LINE))
    assert_repeats(spans.ends, first.ends, lines, len(LINE))


def test_one_token(lines):
    spans = SPLITTERS["whitespace"]().scan("x" * (len(LINE) * lines))
    assert (spans.starts.tolist(), spans.ends.tolist()) == ([0], [len(LINE) * lines])


def test_tokenize_and_its_error(lines):
    lexer = lm.Lexer({"LINE": r"W.*\n"})
    tokens, last = (
        lexer.tokenize("".join([*[DOCUMENT] * (lines // DOCUMENT_LINES), "$"])),
        deque(maxlen=1),
    )
    with pytest.raises(lm.LexError) as caught:
        last.extend(tokens)
    assert (last[0].value, last[0].end, last[0].line) == (LINE, len(LINE) * lines, lines)
    error = caught.value
    assert (error.offset, error.line, error.column) == (len(LINE) * lines, lines + 1, 1)


def test_split(lines):
    assert lm.Splitter.matching(r"Word|\d").split(LINE * lines) == ["Word", "1"] * lines


def test_split_batch(batch):
    rows = SPLITTERS["whitespace"]().split_batch(batch)
    rows.validate()
    assert len(rows) == len(batch)
    for row in (0, len(batch) // 2, -1):
        assert rows[row].as_py() == DOCUMENT.split()


def test_encode_batch(batch):
    tokenizer = MAKERS["gpt2"]()
    first, rows = tokenizer.encode(LINE), tokenizer.encode_batch(batch)
    assert_repeats(rows.ids, first, len(batch) * DOCUMENT_LINES)
    assert_repeats(rows.offsets, [0], len(batch) + 1, len(first) * DOCUMENT_LINES)


@pytest.mark.parametrize("threads", [1, 2])
def test_encode_one_text(lines, threads):
    tokenizer = MAKERS["gpt2"]()
    rows = tokenizer.encode_batch([LINE * lines], threads=threads)
    assert_repeats(rows.ids, tokenizer.encode(LINE), lines)


@pytest.mark.parametrize("kind", ["bert", "t5", "mistral"])
def test_count(kind):
    """Each step of a normalizer copies the text, so twice this size would not fit."""
    tokenizer = MAKERS[kind]()
    line = "Word" + " " * 505 + "1.\n"
    lines = 2**31 // len(line) + 1000
    one, two = tokenizer.count(line), tokenizer.count(line * 2)
    assert tokenizer.count(line * lines) == one + (two - one) * (lines - 1)


def test_decode(lines):
    tokenizer = MAKERS["gpt2"]()
    text = tokenizer.decode(np.tile(tokenizer.encode(LINE), lines))
    assert len(text) == len(LINE) * lines
    assert text.count(DOCUMENT) * DOCUMENT_LINES == lines


def test_chunk(lines):
    tokenizer = MAKERS["gpt2"]()
    chunks = tokenizer.chunk(LINE * lines, 100_000)
    assert [chunk.start for chunk in chunks] == [0, *(chunk.end for chunk in chunks[:-1])]
    assert chunks[-1].end == len(LINE) * lines
    assert chunks[-1].text == LINE * (len(chunks[-1].text) // len(LINE))
    assert chunks[-1].tokens == tokenizer.count(chunks[-1].text)


def test_limits_of_subwords(lines):
    tokenizer, text = MAKERS["gpt2"](), "x" * (len(LINE) * lines)
    with pytest.raises(ValueError, match="2 GiB"):
        tokenizer.scan(text)
    with pytest.raises(ValueError, match="512 MiB"):
        tokenizer.encode(text)
    assert tokenizer.encode("Hello world") == [15496, 995]


def assert_counted(texts, lines):
    vectorizer = lm.Vectorizer(ngram_range=(1, 2))
    for matrix in (vectorizer.fit_transform(texts), vectorizer.transform(texts)):
        assert matrix.shape == (len(texts), 3)
        assert set(matrix.data.tolist()) == {lines // len(texts)}
    assert vectorizer.counts_.tolist() == [lines] * 3


def test_vectorize_a_batch(batch, lines):
    assert_counted(batch, lines)


def test_vectorize_one_text():
    """N-grams need copies of the text, so twice this size would not fit."""
    lines = 2**31 // len(LINE) + 100_000
    assert_counted([LINE * lines], lines)


def test_train_on_a_batch(batch):
    assert train("bpe", batch).to_dict() == train("bpe", [DOCUMENT]).to_dict()


def test_train_on_one_text(lines):
    assert train("bpe", [LINE * lines]).to_dict() == train("bpe", [DOCUMENT]).to_dict()
