"""What decides whether stored shards stay valid. The fixed values are those of 0.1.0."""

import json
import os
import shutil
from pathlib import Path

import pytest

import lexmill as lm
from lexmill.shards.fingerprints import Fingerprint
from lexmill.shards.job import with_vocabulary

RELEASE = Path(__file__).with_name("0.1.0")
FINGERPRINTS = {
    "bpe.json": "32ec1ab2718a67f447f29cc600921db636a33bd132027d96eb236393d9512da2",
    "unigram.json": "bc2938b6be8c9851e554255df29eb671813dff8252822389e62564daacd7a402",
    "wordpiece.json": "afe8e84c2c403a0b746f5cf34005374ab58a0b5ca32e969be23998af00ff8760",
    "vocabulary.json": "47447a93c0d06e974ac3f21b91b2fd3e31f5fa6c41e025dfc3a3df16c3180335",
}
# What is stored today, where that differs.
LATER_FINGERPRINTS = {
    "wordpiece.json": "ad465e81ee40ebcd0deeb41968c2d2831aa2a803aa3137dadab18dba090a3c51"
}
VALIDATION = [4, 5, 7, 12, 13, 14, 15, 16, 17, 21, 24, 26, 31, 34, 36, 38, 39, 40, 41, 43]


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """The working folder of the run that wrote the release's shards."""
    shutil.copytree(RELEASE, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    (source,) = lm.Shards("shards").manifest.inputs
    os.utime(source.name, ns=(source.modified_ns, source.modified_ns))


def reordered(name):
    def backwards(pairs):
        return dict(reversed(pairs))

    return lm.Tokenizer(json.loads((RELEASE / name).read_bytes(), object_pairs_hook=backwards))


@pytest.mark.parametrize("name", FINGERPRINTS)
def test_a_stored_fingerprint_is_still_known(name):
    tokenizer = with_vocabulary(RELEASE / name) if name == "vocabulary.json" else reordered(name)
    assert Fingerprint(tokenizer).matches(FINGERPRINTS[name])
    assert Fingerprint(tokenizer).value == (FINGERPRINTS | LATER_FINGERPRINTS)[name]


@pytest.mark.parametrize("name", ["bpe.json", "unigram.json", "wordpiece.json"])
def test_the_order_of_keys_is_no_part_of_a_tokenizer(stored, name):
    shards = lm.pack("texts.jsonl", name, "new", separator=0)
    shards.verify(tokenizer=reordered(name))
    assert lm.pack("texts.jsonl", reordered(name), "new", separator=0).manifest == shards.manifest


def test_another_tokenizer_is_told_apart(stored):
    content = lm.Tokenizer.load("bpe.json").to_dict()
    content["model"]["merges"].reverse()
    with pytest.raises(lm.ShardError, match="another tokenizer"):
        lm.Shards("shards").verify(tokenizer=lm.Tokenizer(content))


def test_the_same_job_finds_its_output_done(stored):
    manifest = Path("shards/manifest.json")
    for sort_keys in (False, True):
        manifest.write_text(json.dumps(json.loads(manifest.read_text()), sort_keys=sort_keys))
        before = manifest.read_bytes()
        for tokenizer in ("bpe.json", reordered("bpe.json")):
            lm.pack("texts.jsonl", tokenizer, "shards", shard_tokens=64).verify(tokenizer=tokenizer)
        assert manifest.read_bytes() == before
    with pytest.raises(lm.ShardError, match="differs in: escape"):
        lm.pack(lm.read("texts.jsonl", escape="\\"), "bpe.json", "shards", shard_tokens=64)


def test_the_same_job_writes_the_same_files(stored):
    shards = lm.pack("texts.jsonl", "bpe.json", "new", shard_tokens=64)
    assert shards.manifest.splits == lm.Shards("shards").manifest.splits
    assert shards.manifest.tokenizer_sha256 == FINGERPRINTS["bpe.json"]


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
def test_the_validation_split(stored, name):
    texts = [f"Document {n}: café 水車" for n in range(40)] + [c * 300_000 for c in "abcdéfgh"]
    records = [json.dumps({"text": text}) for text in texts]
    Path(name).write_text("\n".join(records) if name == "a.jsonl" else f"[{','.join(records)}]")
    tokenizer = lm.Tokenizer.load("bpe.json")
    lm.pack(name, tokenizer, "new", validation=0.3)
    kept = lm.Shards("new", split="validation")
    assert [texts.index(tokenizer.decode(ids[:-1])) for ids in kept] == VALIDATION
