"""Arrow does not make sure that a column's strings are UTF-8, so each consumer must."""

import random

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import lexmill as lm
from lexmill.core import batches
from lexmill.core._validation import first_invalid

GOOD = ["red fox", "é", "中", "owl"]
EDGES = bytes.fromhex("00 7f 80 8f 90 9f a0 bf c0 c1 c2 df e0 e1 ec ed ee ef f0 f1 f3 f4 f5 ff")


def unchecked(rows):
    return pa.array(rows, pa.large_binary()).view(pa.large_string())


def as_dictionary(column):
    return pa.DictionaryArray.from_arrays(pa.array([3, 2, 1, 0]), column.take([3, 2, 1, 0]))


def in_pandas(column):
    return pd.Series(pd.arrays.ArrowExtensionArray(column))


CONTAINERS = {
    "large_string": lambda column: column,
    "string": lambda column: column.cast(pa.string()),
    "string_view": lambda column: column.cast(pa.string_view()),
    "dictionary": as_dictionary,
    "chunked": lambda column: pa.chunked_array([column[:1], column[1:1], column[1:]]),
    "pandas": in_pandas,
    "pandas array": pd.arrays.ArrowExtensionArray,
    "pandas dictionary": lambda column: in_pandas(as_dictionary(column)),
    "polars": pl.from_arrow,
    "polars categorical": lambda column: pl.from_arrow(as_dictionary(column)),
}


def trained(texts):
    return lm.Tokenizer.train(texts, vocab_size=265, progress=False)


CONSUMERS = {
    "split_batch": lambda texts: lm.Splitter().split_batch(texts).to_pylist(),
    "encode_batch": lambda texts: trained(GOOD).encode_batch(texts).ids.tolist(),
    "train": lambda texts: trained(texts).to_dict(),
    "partial_fit": lambda texts: lm.Vectorizer().partial_fit(texts).vocabulary_,
    "fit_transform": lambda texts: lm.Vectorizer(str.split).fit_transform(texts).toarray().tolist(),
    "transform": lambda texts: lm.Vectorizer(vocabulary=GOOD).transform(texts).toarray().tolist(),
}
OF_TOKENS = [
    lm.Vocabulary,
    lm.Vocabulary(GOOD).encode,
    lambda words: lm.Vectorizer(stop_words=words).fit(GOOD),
]


def with_bad_row_2():
    return unchecked([b"red fox", "é".encode(), b"caf\xe9", b"owl"])


@pytest.mark.parametrize("consume", CONSUMERS.values(), ids=CONSUMERS)
@pytest.mark.parametrize("contain", CONTAINERS.values(), ids=CONTAINERS)
def test_a_column_is_read_as_a_list_is_unless_a_row_is_not_utf8(contain, consume, monkeypatch):
    monkeypatch.setattr(batches, "DECODED_ROWS", 2)
    assert consume(contain(pa.array(GOOD, pa.large_string()))) == consume(GOOD)
    with pytest.raises(ValueError, match="row 2 is not valid UTF-8"):
        consume(contain(with_bad_row_2()))


@pytest.mark.parametrize("consume", OF_TOKENS, ids=["Vocabulary", "encode", "stop_words"])
@pytest.mark.parametrize("name", ["string", "pandas", "pandas array", "polars"])
def test_a_column_of_tokens(name, consume):
    with pytest.raises(ValueError, match="row 2 is not valid UTF-8"):
        consume(CONTAINERS[name](with_bad_row_2()))


@pytest.mark.parametrize("contain", [lambda column: column, in_pandas, pl.from_arrow, list])
def test_a_column_of_token_lists(contain):
    uneven = pa.ListArray.from_arrays([0, 2, 2, 2, 4], with_bad_row_2())
    pairs = pa.FixedSizeListArray.from_arrays(with_bad_row_2(), 2)
    for column, row in [(uneven, 3), (pairs, 1)]:
        with pytest.raises(ValueError, match=f"row {row} is not valid UTF-8"):
            lm.Vectorizer().fit(contain(column))
    assert list(lm.Vectorizer().fit(contain(pairs[:1])).vocabulary_) == GOOD[:2]


def test_bytes_that_belong_to_no_row_do_not_count():
    column = with_bad_row_2()
    nulled = pa.Array.from_buffers(column.type, 4, [pa.py_buffer(b"\x0b"), *column.buffers()[1:]])
    unused = pa.DictionaryArray.from_arrays(pa.array([0, 1, None, 3]), column)
    for texts in (nulled, unused):
        assert CONSUMERS["split_batch"](texts) == [["red", "fox"], ["é"], [], ["owl"]]
    assert CONSUMERS["split_batch"](column[3:]) == [["owl"]]


def test_what_read_yields_is_not_checked_again(tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "first_invalid", lambda column: 0)
    (tmp_path / "texts.csv").write_text("text\n" + "red fox\n" * 200_000)
    documents = lm.read(tmp_path / "texts.csv", field="text")
    assert isinstance(next(documents.text_columns()), pa.Array)
    assert lm.Vectorizer().fit(documents).counts_.tolist() == [200_000] * 2


def is_utf8(data):
    return data.decode(errors="ignore").encode() == data


def test_the_check_agrees_with_python():
    rng = random.Random(0)
    characters = [chr(point).encode() for point in (0x61, 0x80, 0x800, 0xD7FF, 0x10000, 0x10FFFF)]
    outcomes = set()
    for _ in range(10_000):
        pieces = rng.choices(characters, k=rng.randrange(4))
        pieces.append(bytes(rng.choices(EDGES, k=rng.randrange(3))) + b"\x80" * rng.randrange(3))
        rng.shuffle(pieces)
        data = b"a" * rng.choice([0, 1, 250, 256]) + b"".join(pieces) + b"a" * rng.choice([0, 300])
        cut = rng.choice([0, rng.randint(0, len(data))])
        rows = [data[:cut], data[cut:], b""]
        expected = next((index for index, row in enumerate(rows) if not is_utf8(row)), -1)
        assert first_invalid(unchecked([b"\xff", *rows])[1:]) == expected, rows
        outcomes.add(expected)
    assert outcomes == {-1, 0, 1}
