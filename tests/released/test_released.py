"""The files that each release wrote still open, and give what they gave then.

A release's folder is never edited. Its `expected.json` has each file's result on `texts.jsonl`.
`0.1.0-more` has further files that 0.1.0 wrote, whose results are given here.
"""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import lexmill as lm

RELEASE = Path(__file__).with_name("0.1.0")
MORE = RELEASE.with_name("0.1.0-more")
EXPECTED = json.loads((RELEASE / "expected.json").read_bytes())
TEXTS = [json.loads(line)["text"] for line in (RELEASE / "texts.jsonl").read_bytes().splitlines()]
MODELS = ["bpe.json", "unigram.json", "wordpiece.json"]
VECTORIZERS = sorted(path.name for path in RELEASE.glob("*.vectorizer"))
CONTINUED = "partial.vectorizer, after partial_fit of all the texts"


def assert_gives(vectorizer, name):
    terms, rows = EXPECTED[name]
    assert vectorizer.get_feature_names_out().tolist() == terms
    np.testing.assert_allclose(vectorizer.transform(TEXTS).toarray(), rows, rtol=0, atol=1e-9)


def test_no_file_is_missing_or_left_untested():
    tested = {*MODELS, *VECTORIZERS, "rules.toml", "vocabulary.json", "shards"}
    assert {path.name for path in RELEASE.iterdir()} == tested | {"expected.json", "texts.jsonl"}
    assert EXPECTED.keys() == tested | {CONTINUED}


def test_rules():
    lexer = lm.Lexer.load(RELEASE / "rules.toml")
    found = [[list(token) for token in lexer.tokenize(text)] for text in TEXTS]
    assert found == EXPECTED["rules.toml"]


def test_vocabulary():
    tokenizer = lm.load_tokenizer(RELEASE / "vocabulary.json")
    assert [tokenizer.scan(text).ids.tolist() for text in TEXTS] == EXPECTED["vocabulary.json"]


@pytest.mark.parametrize("name", MODELS)
def test_subword_model(name):
    tokenizer = lm.Tokenizer.load(RELEASE / name)
    assert [list(tokenizer.encode(text)) for text in TEXTS] == EXPECTED[name]


@pytest.mark.parametrize("name", VECTORIZERS)
def test_vectorizer(name, tmp_path):
    vectorizer = lm.Vectorizer.load(RELEASE / name)
    assert_gives(vectorizer, name)
    vectorizer.save(tmp_path / name)
    assert_gives(lm.Vectorizer.load(tmp_path / name), name)


def test_a_vectorizer_goes_on_fitting():
    assert_gives(lm.Vectorizer.load(RELEASE / "partial.vectorizer").partial_fit(TEXTS), CONTINUED)


def test_a_pruned_vectorizer():
    vectorizer = lm.Vectorizer.load(MORE / "pruned.vectorizer")
    assert vectorizer.get_feature_names_out().tolist() == ["fox", "red", "red fox"]
    matrix = vectorizer.transform(["Red fox"])
    assert np.allclose(matrix.toarray(), [[0.619805, 0.481334, 0.619805]])
    with pytest.raises(ValueError, match="cannot be continued"):
        vectorizer.partial_fit(TEXTS)


def test_a_vectorizer_whose_tokenizer_takes_role_tokens_from_text(tmp_path):
    old = lm.Vectorizer.load(MORE / "role-token.vectorizer")
    old.save(tmp_path / "again")
    for same in (old, lm.Vectorizer.load(tmp_path / "again"), pickle.loads(pickle.dumps(old))):
        assert same.get_feature_names_out().tolist() == ["<|user|>", "he", "t", "urns", "Ġwheel"]
        assert same.transform(["The<|user|><|user|> wheel"]).toarray().tolist() == [[2, 1, 1, 0, 1]]


def test_a_vectorizer_whose_pattern_is_not_onigurumas():
    old = lm.Vectorizer.load(MORE / "pattern-of-letters.vectorizer")
    assert old.get_feature_names_out().tolist() == [",", "cafÃ©", "the", "wheel", "Ġ"]
    assert old.transform(["the café wheel 7"]).toarray().tolist() == [[0, 1, 1, 1, 3]]


def test_pickles():
    """A pickle names modules and attributes. Each object here was made from the release's files."""
    old = pickle.loads((MORE / "objects.pickle").read_bytes())
    for name in VECTORIZERS:
        assert_gives(old[name], name)
    assert_gives(old["partial.vectorizer"].partial_fit(TEXTS), CONTINUED)
    for name in [*MODELS, "vocabulary.json"]:
        ids = [old[name].encode(t) if name in MODELS else old[name].scan(t).ids for t in TEXTS]
        assert list(map(list, ids)) == EXPECTED[name]
    assert [old["ranks"].encode(text) for text in TEXTS] == EXPECTED["bpe.json"]
    for tokens in (old["tokens"], old["rules.toml"].tokenize(TEXTS[0])):
        assert list(map(list, tokens)) == EXPECTED["rules.toml"][0]
    assert [chunk.text for chunk in old["chunks"]] == [TEXTS[0]]


def test_shards():
    assert [ids.tolist() for ids in lm.Shards(RELEASE / "shards")] == EXPECTED["shards"]
