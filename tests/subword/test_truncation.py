"""Truncation that stops early gives what encoding everything and then truncating gives."""

import json
import random

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from generated_texts import SCRIPTS, prose
from public_data import hub_file, public_file
from subword_texts import oracle_for
from tokenizers import processors

import lexmill as lm
from lexmill.subword.encode import truncation
from lexmill.subword.encode.pipeline_cache import Pipelines
from tests.subword.test_components import build
from tests.subword.test_split_points import PIPELINES, hostile_texts

PUBLISHED = [
    "openai-community/gpt2",
    "google-bert/bert-base-uncased",
    "google-t5/t5-small",
    "FacebookAI/xlm-roberta-base",
    "tokenizers/deepseek/tokenizer.json",
    "tokenizers/mistral/tokenizer.model",
    "tokenizers/o200k_base.tiktoken",
]
CONTAINERS = {
    "tuple": tuple,
    "iterator": iter,
    "arrow": pa.array,
    "sliced": lambda texts: pa.array([None, "tea", "x" * 999, *texts], pa.large_string())[3:],
    "chunked": lambda texts: pa.chunked_array([texts[:3], [], texts[3:]], pa.string()),
    "dictionary": lambda texts: pa.array(texts).dictionary_encode(),
    "pandas": pd.Series,
    "polars": pl.Series,
}


@pytest.fixture
def eager(monkeypatch):
    """Short texts are cut too, and so early that many need a second try."""
    for name in "WORTH_CUTTING", "CHARACTERS_PER_ID", "ARROW_ROW_COST":
        monkeypatch.setattr(truncation, name, 0)
    monkeypatch.setattr(truncation, "BLOCK_SLACK", 4)
    monkeypatch.setattr(truncation, "SAMPLE_LENGTH", 8)
    monkeypatch.setattr(truncation, "MARGIN", 1.1)


@pytest.fixture
def encoded(monkeypatch):
    """The length of each text in the lists that get encoded."""
    lengths, encode_batch = [], Pipelines.encode_batch

    def watched(self, texts, *options):
        lengths.extend(len(str(text)) for text in texts)
        return encode_batch(self, texts, *options)

    monkeypatch.setattr(Pipelines, "encode_batch", watched)
    return lengths


@pytest.fixture(scope="module")
def bert():
    return lm.Tokenizer.train([prose("latin", 200)], model="wordpiece", vocab_size=300)


def rows(tokenizer, *columns, **options):
    arrays = tokenizer.model_inputs(*columns, pad_id=0, **options)
    return {name: array.tolist() for name, array in arrays.items()}


def rows_of_whole_texts(tokenizer, *columns, **options):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(truncation, "ALL", 0)
        return rows(tokenizer, *columns, **options)


def close_pairs(texts, rng):
    """Unrelated texts, and those that a few ids make the longer or the shorter."""
    return [
        rng.choice([rng.choice(texts), text, text + " a", text[:-3], text[:40], text * 3])
        for text in texts
    ]


@pytest.mark.usefixtures("eager")
@pytest.mark.parametrize("name", list(PIPELINES)[::3])
def test_generated_pipelines(name):
    tokenizer = lm.Tokenizer(json.loads(build(**PIPELINES[name]())))
    rng = random.Random(name)
    texts = list(hostile_texts(8, name))
    for columns in [texts], [texts, close_pairs(texts, rng)]:
        for allowed in False, True:
            options = {"max_length": rng.randint(5, 60), "allow_special": allowed}
            expected = rows_of_whole_texts(tokenizer, *columns, **options)
            assert rows(tokenizer, *columns, **options) == expected


@pytest.mark.usefixtures("eager")
@pytest.mark.parametrize("name", ["mistral", "llama 3", "added tokens"])
def test_against_tokenizers(name):
    oracle = oracle_for(build(**PIPELINES[name]()))
    oracle.post_processor = processors.BertProcessing(("</s>", 2), ("<s>", 1))
    tokenizer = lm.Tokenizer(json.loads(oracle.to_str()))
    texts = [text[:300] for text in hostile_texts(20, name)]
    pairs = close_pairs(texts, random.Random(name))
    oracle.enable_padding(pad_id=0)
    for max_length in 41, 42:
        oracle.enable_truncation(max_length)
        for columns, inputs in [([texts], texts), ([texts, pairs], zip(texts, pairs, strict=True))]:
            ours = rows(tokenizer, *columns, max_length=max_length, allow_special=True)
            assert ours["input_ids"] == [row.ids for row in oracle.encode_batch(list(inputs))]


@pytest.mark.parametrize("source", PUBLISHED)
def test_published_models_stop_early_in_every_script(source, encoded):
    tokenizer = lm.Tokenizer.load(public_file(source) if "." in source else hub_file(source))
    for script in SCRIPTS:
        text = prose(script, 300) * 20
        for allowed in False, True:
            options = {"max_length": 64, "allow_special": allowed}
            expected = rows_of_whole_texts(tokenizer, [text], **options)
            for container in list, pa.array:
                encoded.clear()
                assert rows(tokenizer, container([text]), **options) == expected
                assert sum(encoded) < len(text) / 4, script


@pytest.mark.usefixtures("eager")
@pytest.mark.parametrize("name", CONTAINERS)
def test_containers(bert, name):
    rng = random.Random(name)
    texts = [None, "", "a", *(prose(script, rng.randint(1, 40)) for script in [*SCRIPTS] * 3)]
    pairs = rng.sample(texts, len(texts))
    for columns, max_length in [([texts], 20), ([texts, pairs], 20), ([texts, pairs], 21)]:
        expected = rows_of_whole_texts(bert, *columns, max_length=max_length)
        assert rows(bert, *map(CONTAINERS[name], columns), max_length=max_length) == expected


def test_a_start_that_misleads(bert):
    tail = prose("latin", 600)
    texts = ["!" * 300 + " " * 50_000 + tail, "a", " " * 50_000, "! " * 150 + "a" * 50_000, tail]
    given = texts.copy()
    assert rows(bert, given, max_length=512) == rows_of_whole_texts(bert, texts, max_length=512)
    assert given == texts


def test_a_question_about_a_long_text_stops_early(bert, encoded):
    rows(bert, ["Is it tea?"], [prose("latin", 300) * 20], max_length=512)
    assert sum(encoded) < 5000


def arrow_column(values, valid=None):
    offsets = np.cumsum([0, *map(len, values)])
    buffers = [valid and pa.py_buffer(valid), pa.py_buffer(offsets), pa.py_buffer(b"".join(values))]
    return pa.Array.from_buffers(pa.large_string(), len(values), buffers)


def test_bytes_under_a_null_are_no_text(bert):
    text = prose("latin", 1000)
    column = arrow_column([text.encode()] * 2, valid=b"\x02")
    assert rows(bert, column, max_length=9) == rows(bert, [None, text], max_length=9)


def test_errors_name_their_rows(bert):
    text = prose("latin", 1000)
    for values in [b"a", b"\xff" + text.encode()], [text.encode(), b"\xff"]:
        with pytest.raises(lm.InputError, match="row 1 is not valid UTF-8"):
            rows(bert, arrow_column(values), max_length=9)
    with pytest.raises(lm.InputError, match="row 1 is of type int"):
        rows(bert, [text, 7], max_length=9)
    with pytest.raises(lm.InputError, match="2 texts but 1 pairs"):
        rows(bert, [text, text], [text], max_length=10)


@pytest.mark.parametrize("length", [16.0, np.uint8(128), np.int16(512)])
def test_a_length_of_any_numeric_type(bert, length):
    texts = ["hello world, again " * 5000] * 4
    found = bert.model_inputs(texts, max_length=length, threads=4)["input_ids"]
    assert found.shape == (4, int(length))


def test_a_sample_that_a_model_cannot_spell_is_no_error():
    model = {"type": "Unigram", "unk_id": None, "vocab": [["hello", -1.0], ["world", -1.0]]}
    tokenizer = lm.Tokenizer({"model": model, "pre_tokenizer": {"type": "WhitespaceSplit"}})
    found = tokenizer.model_inputs(["hello world " * 3000], max_length=4)["input_ids"]
    assert found.tolist() == [[0, 1, 0, 1]]
