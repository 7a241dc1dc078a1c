"""A tokenizer that 0.1.0 stored keeps that release's reading of its patterns."""

import base64
import json
import pickle
from pathlib import Path

import pytest

import lexmill as lm
from lexmill.shards.fingerprints import Fingerprint
from lexmill.subword.formats.migration import migrated
from lexmill.subword.patterns.named import NAMED_PATTERNS

MORE = Path(__file__).with_name("0.1.0-more")
FINGERPRINTS = json.loads((MORE / "fingerprints.json").read_bytes())
# Each tokenizer was trained on this until every match was a token, and its vectorizer fitted on it.
TEXT = "İi the café ÿ [x] क्षि 中、 a\u200db ½ <|user|>"
PATTERNS = [r"\X", r"[\x80-\xff]+|\S", r"(?i)[a-z]+|.", r"[[\]]|\w+"]


@pytest.mark.parametrize("number", range(len(PATTERNS)), ids=PATTERNS)
def test_a_vectorizer_finds_the_terms_that_it_found(number, tmp_path):
    old = lm.Vectorizer.load(MORE / f"pattern-{number}.vectorizer")
    old.save(tmp_path / "again")
    for same in (old, lm.Vectorizer.load(tmp_path / "again"), pickle.loads(pickle.dumps(old))):
        assert set(same.tokenizer.split(TEXT)) == set(old.get_feature_names_out())
        assert same.transform([TEXT]).nnz == len(old.get_feature_names_out())


def spec_with(pattern):
    vocabulary = {"?": 0, "İi": 1, "İ": 2, "i": 3, "<|user|>": 4}
    return {
        "added_tokens": [{"id": 4, "content": "<|user|>", "special": False}],
        "pre_tokenizer": {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Isolated"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "?"},
    }


def test_a_pickled_vectorizer(monkeypatch):
    tokenizer = lm.Tokenizer(spec_with("(?i)[a-z]+|."))
    vectorizer = lm.Vectorizer(tokenizer, vocabulary=["İi", "İ", "<|user|>"]).fit(["i"])
    new = pickle.loads(pickle.dumps(vectorizer))
    assert new.transform(["İi<|user|>"]).toarray().tolist() == [[0, 1, 0]]
    with monkeypatch.context() as patch:
        patch.delattr(lm.Vectorizer, "__getstate__")
        old = pickle.loads(pickle.dumps(vectorizer))
    for same in (old, pickle.loads(pickle.dumps(old))):
        assert same.transform(["İi<|user|>"]).toarray().tolist() == [[1, 0, 1]]
        assert same.tokenizer.encode("İi<|user|>") == [1, 4]


@pytest.mark.parametrize("pattern", [*NAMED_PATTERNS.values(), r"[.,{|}]|\p{Han}+|\w+"])
def test_a_pattern_that_reads_as_it_did_is_left_alone(pattern):
    spec = spec_with(pattern)
    assert migrated(spec)["pre_tokenizer"] == spec["pre_tokenizer"]


@pytest.mark.parametrize("pattern", FINGERPRINTS)
def test_shards_know_a_pattern_that_is_now_respelled(pattern, tmp_path):
    path = tmp_path / "bytes.tiktoken"
    path.write_bytes(b"".join(b"%s %d\n" % (base64.b64encode(bytes([n])), n) for n in range(256)))
    fingerprint = Fingerprint(lm.Tokenizer.load(path, pattern=pattern))
    assert [p for p, stored in FINGERPRINTS.items() if fingerprint.matches(stored)] == [pattern]
