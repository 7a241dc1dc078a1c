import json
import pickle

import numpy as np
import pytest

import lexmill as lm

VERSION_1 = """{"format": "lexmill vocabulary", "version": 1,
"specials": ["<pad>", "<unk>"], "unknown": "<unk>", "tokens": ["a", "b"]}"""


def test_one_hot():
    tokens = lm.Splitter("whitespace").split(
        "Thomas Jefferson began building Monticello at the age of 26."
    )
    vocabulary = lm.Vocabulary(tokens)
    rows = vocabulary.one_hot(tokens)
    assert len(vocabulary) == 10
    assert rows.toarray().tolist() == np.eye(10)[[3, 1, 6, 7, 2, 5, 9, 4, 8, 0]].tolist()
    assert vocabulary.decode(rows.indices) == tokens
    assert vocabulary.one_hot([]).shape == (0, 10)


def test_specials_come_first_and_once():
    vocabulary = lm.Vocabulary(iter(["b", "<s>", "a", "b"]), specials=["<s>", "<p>"], unknown="?")
    assert list(vocabulary) == ["<s>", "<p>", "?", "a", "b"]
    assert vocabulary.encode(["b", "zebra", "<p>"]) == [4, 2, 1]
    assert ("a" in vocabulary, "zebra" in vocabulary, vocabulary["a"]) == (True, False, 3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda v: v.encode(["a", "zebra"]), "token 1, 'zebra', is not in.*unknown="),
        (lambda v: v.one_hot(["zebra"]), "'zebra'"),
        (lambda v: v.encode("a b"), "not one string"),
        (lambda v: v.decode([0, -1]), "id -1, at position 1"),
        (lambda v: v.decode([2]), "id 2"),
        (lambda v: lm.Vocabulary("a b"), "not one string"),
        (lambda v: lm.Vocabulary(["a", 7]), "of type int"),
        (lambda v: lm.ngrams([], 0), "n must be 1 or more"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call(lm.Vocabulary(["a", "b"]))


def test_saving_keeps_any_token(tmp_path):
    vocabulary = lm.Vocabulary(["\n", "", "é", "\ud83d", '"'], specials=["z"], unknown="<unk>")
    vocabulary.save(tmp_path / "saved.json")
    assert lm.Vocabulary.load(tmp_path / "saved.json") == vocabulary
    assert pickle.loads(pickle.dumps(vocabulary)) == vocabulary != lm.Vocabulary(vocabulary)


def test_a_file_of_version_1_opens(tmp_path):
    (tmp_path / "saved.json").write_text(VERSION_1)
    assert lm.Vocabulary.load(tmp_path / "saved.json").encode(["b", "c"]) == [3, 1]


def test_a_file_whose_keys_were_reordered_is_still_a_tokenizer(tmp_path):
    document = json.loads(VERSION_1) | {"tokens": [f"t{n:05}" for n in range(5000)]}
    path = tmp_path / "saved.json"
    path.write_text(json.dumps(dict(reversed(document.items()))), encoding="utf-8-sig")
    assert lm.load_tokenizer(path).scan("t00001 b").ids.tolist() == [3, 1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (VERSION_1[:-5], "no intact"),
        ("[]", "no intact"),
        (VERSION_1.replace('"a"', '"c"'), "ids would move"),
        (VERSION_1.replace('"<pad>", "<unk>"', '"<pad>"'), "ids would move"),
        (VERSION_1.replace(": 1", ": 2"), "upgrade lexmill"),
    ],
)
def test_a_bad_file(tmp_path, content, message):
    (tmp_path / "saved.json").write_text(content)
    with pytest.raises(ValueError, match=f"saved.json.*{message}"):
        lm.Vocabulary.load(tmp_path / "saved.json")


@pytest.mark.parametrize("n", [1, 2, 5, 6, 10**9])
def test_ngrams(n):
    expected = [tuple(range(start, start + n)) for start in range(5 - n + 1)]
    assert list(lm.ngrams(iter(range(5)), n)) == expected
