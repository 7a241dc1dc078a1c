import json
import pickle
import random
import re

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import lexmill as lm
from lexmill.splitters import columns

TEXTS = ["red fox", None, "", "día 中文 😀"]
TOKENS = [["red", "fox"], [], [], ["día", "中文", "😀"]]


def test_matching_and_at_agree_with_re():
    rng = random.Random(0)
    for length in [*range(30), 6000]:
        text = "".join(rng.choices("aé,;; ", k=length))
        assert lm.Splitter.matching("a+;?").split(text) == re.findall("a+;?", text)
        for keep, pattern in [(False, ";;|, +"), (True, "(;;|, +)")]:
            expected = [piece for piece in re.split(pattern, text) if piece]
            assert lm.Splitter.at(";;|, +", keep=keep).split(text) == expected


def test_scan_gives_kinds_and_offsets():
    splitter = lm.Splitter.at(",", keep=True)
    spans = splitter.scan("😀é,b")
    assert [splitter.types[kind] for kind in spans.ids] == ["text", "delimiter", "text"]
    assert (len(spans), spans.starts.tolist(), spans.ends.tolist()) == (3, [0, 2, 3], [2, 3, 4])


@pytest.mark.parametrize(
    "texts",
    [
        TEXTS,
        tuple(TEXTS),
        np.array(TEXTS, dtype=object),
        pa.array(TEXTS),
        pa.array(["skipped", *TEXTS], pa.large_string())[1:],
        pa.array(TEXTS, pa.string_view()),
        pa.array(TEXTS).dictionary_encode(),
        pa.chunked_array([TEXTS[:1], [], TEXTS[1:]], pa.string()),
        pd.Series(TEXTS),
        pd.Series(TEXTS, dtype=object, index=[7, 5, 3, 1]),
        pd.Series(TEXTS, dtype="string[python]"),
        pd.Series(TEXTS, dtype="category"),
        pl.Series(TEXTS),
    ],
    ids=lambda texts: type(texts).__name__,
)
def test_split_batch_takes_any_column(texts):
    tokens = lm.Splitter("whitespace").split_batch(texts)
    tokens.validate(full=True)
    assert tokens.type == pa.list_(pa.string())
    assert tokens.to_pylist() == TOKENS


@pytest.mark.parametrize("container", [iter, pa.array])
@pytest.mark.parametrize("threads", [1, 3])
def test_many_batches_keep_their_order(container, threads):
    texts = [f"{n} " + "é" * 500 for n in range(6000)]
    tokens = lm.Splitter("words").split_batch(container(texts), threads=threads)
    assert tokens.to_pylist() == [text.split() for text in texts]


def test_offsets_widen_rather_than_wrap(monkeypatch):
    monkeypatch.setattr(columns, "MAX_SMALL_BYTES", 5)
    tokens = lm.Splitter("whitespace").split_batch(TEXTS)
    assert (tokens.type, tokens.to_pylist()) == (pa.large_list(pa.large_string()), TOKENS)


def test_an_empty_batch_and_a_lone_surrogate():
    assert lm.Splitter().split_batch([]).to_pylist() == []
    assert lm.Splitter().split_batch(["a \ud83d"]).to_pylist() == [["a", "\ufffd"]]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ("one text", "list of documents"),
        (["a", 7], "row 1 is of type int"),
        (pd.Series(["a", 7]), "row 1 is of type int"),
        (pa.array([None, 7]), "row 1 is of type int"),
        (pd.DataFrame({"text": ["a"]}), "pick the column"),
    ],
)
def test_what_is_no_column_of_text_is_refused(texts, message):
    with pytest.raises(ValueError, match=message):
        lm.Splitter().split_batch(texts)


def test_an_unknown_style_lists_the_styles():
    with pytest.raises(ValueError, match="whitespace, punctuation, words, characters"):
        lm.Splitter("wrods")


@pytest.mark.parametrize(
    "splitter",
    [lm.Splitter(), lm.Splitter.matching(re.compile("a", re.I)), lm.Splitter.at(",", keep=True)],
    ids=repr,
)
def test_a_splitter_survives_pickle_and_json(splitter):
    from_json = lm.Splitter.from_settings(json.loads(json.dumps(splitter.settings)))
    for same in (pickle.loads(pickle.dumps(splitter)), from_json):
        assert same.split("A, b a") == splitter.split("A, b a")
