"""Damaged manifests, indexes and resume state give a clear error or the right ids."""

import json
import os
import random
import shutil
from pathlib import Path

import pytest

import lexmill as lm
from lexmill.shards.journal import JournaledWriter

pytestmark = pytest.mark.usefixtures("small_partitions")
ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 1))
WORDS = lm.Vocabulary(list("abcdefg"), specials=["</s>"])
OPTIONS = {"shard_tokens": 500, "validation": 0.3, "threads": 1}
WORK = "lexmill-unfinished"
ODD_VALUES = [
    *[None, True, -1, 0, 1, 2, 499, 500, 2**63, 10**400, 0.5, float("nan"), [], {}, [[]]],
    *["", "uint16", "train.idx", "validation.idx", "train-000001.bin", "validation-000000.bin"],
    *["../train.idx", "/train.idx", "train.idx\n", "\0", "\ud800", f"train-{'0' * 300}.bin"],
]


class Crash(BaseException):
    pass


@pytest.fixture
def source(tmp_path):
    chance = random.Random(0)
    texts = (" ".join(chance.choices("abcdefg", k=chance.randint(1, 30))) for _ in range(150))
    path = tmp_path / "a.jsonl"
    path.write_text("".join(json.dumps({"text": text, "pad": " " * 900}) + "\n" for text in texts))
    return path


@pytest.fixture
def whole(source, tmp_path):
    return lm.pack(source, WORDS, tmp_path / "whole", **OPTIONS).folder


@pytest.fixture
def unfinished(source, tmp_path, monkeypatch):
    def commit(writer, *arguments, original=JournaledWriter.commit):
        original(writer, *arguments)
        if writer.tokens > 2000:
            raise Crash

    with monkeypatch.context() as patch:
        patch.setattr(JournaledWriter, "commit", commit)
        with pytest.raises(Crash):
            lm.pack(source, WORDS, tmp_path / "unfinished", **OPTIONS)
    return tmp_path / "unfinished"


def all_ids(folder):
    splits = [lm.Shards(folder, split=name) for name in ("train", "validation")]
    return [[ids.tolist() for ids in (*split, *split.windows(700))] for split in splits]


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def with_odd_value(data, chance):
    content = json.loads(data)
    holder, key = chance.choice(list(places(content)))
    step = chance.random()
    if step < 0.1:
        del holder[key]
    elif step < 0.3 and isinstance(holder, list):
        chance.shuffle(holder)
    else:
        holder[key] = chance.choice(ODD_VALUES)
    return json.dumps(content).encode()


def with_odd_bytes(data, chance):
    start = chance.randrange(len(data))
    end = min(start + chance.choice([1, 1, 8, 300]), len(data))
    digit = bytes([chance.choice(b"0123456789")])
    middle = chance.choice([b"", bytes(end - start), chance.randbytes(end - start), digit])
    return data[:start] + middle + (data[end:] if chance.random() < 0.9 else b"")


def harm(path, chance):
    if chance.random() < 0.05:
        path.unlink()
    elif path.suffix == ".json" and chance.random() < 0.7:
        path.write_bytes(with_odd_value(path.read_bytes(), chance))
    else:
        path.write_bytes(with_odd_bytes(path.read_bytes(), chance))


def test_random_damage_to_a_manifest_or_an_index(whole):
    chance, expected, refused = random.Random(1), all_ids(whole), 0
    for _ in range(400 * ROUNDS):
        path = whole / chance.choice(["manifest.json"] * 4 + ["train.idx", "validation.idx"])
        sound = path.read_bytes()
        harm(path, chance)
        try:
            assert all_ids(whole) == expected
        except lm.ShardError:
            refused += 1
        path.write_bytes(sound)
    assert refused > 200


def test_random_damage_to_an_unfinished_run(source, whole, unfinished, tmp_path, contents):
    chance, out = random.Random(2), tmp_path / "out"
    for _ in range(30 * ROUNDS):
        shutil.copytree(unfinished, out)
        names = sorted(path.name for path in (out / WORK).iterdir() if path.stat().st_size)
        harm(out / WORK / chance.choice([*names, *["journal"] * 6, "job.json"]), chance)
        lm.pack(source, WORDS, out, overwrite=True, **OPTIONS)
        assert contents(out) == contents(whole)
        shutil.rmtree(out)


def test_a_lost_shard_before_others_that_were_kept(source, whole, unfinished, contents):
    (unfinished / WORK / "train-000000.bin").unlink()
    lm.pack(source, WORDS, unfinished, **OPTIONS)
    assert contents(unfinished) == contents(whole)


def test_a_journal_that_misstates_the_place_in_the_input(source, whole, unfinished, contents):
    journal = unfinished / WORK / "journal"
    before, mark, after = journal.read_bytes().rpartition(b'"after": [0')
    journal.write_bytes(before + mark[:-1] + b"1" + after)
    lm.pack(source, WORDS, unfinished, **OPTIONS)
    assert contents(unfinished) == contents(whole)


def test_shards_listed_in_another_order(source, whole):
    content = json.loads((whole / "manifest.json").read_text())
    shards = content["splits"]["train"]["shards"]
    shards[:2] = shards[1::-1]
    (whole / "manifest.json").write_text(json.dumps(content))
    with pytest.raises(lm.ShardError, match=r"do not fit its files.*--overwrite"):
        lm.Shards(whole)
    lm.pack(source, WORDS, whole, overwrite=True, **OPTIONS).verify()


def test_a_folder_that_changes_while_it_is_open(source, whole):
    first, second, third = (lm.Shards(whole) for _ in range(3))
    os.utime(whole / "manifest.json", (1, 1))
    assert len(first[0])
    os.truncate(whole / "train-000001.bin", 10)
    with pytest.raises(lm.ShardError, match="has 10 bytes"):
        second.tokens(0, 900)
    lm.pack(source, WORDS, whole, overwrite=True, **OPTIONS | {"separator": 3})
    with pytest.raises(lm.ShardError, match="packed again"):
        third.tokens(0, 10)


def test_files_reach_the_disk_before_the_manifest_names_them(source, tmp_path, monkeypatch):
    out, events = tmp_path / "out", []
    monkeypatch.setattr(os, "fsync", lambda descriptor: events.append(os.fstat(descriptor).st_ino))

    def rename(path, target, original=Path.rename):
        events.append(target.name)
        original(path, target)

    monkeypatch.setattr(Path, "rename", rename)
    lm.pack(source, WORDS, out, **OPTIONS)
    last = events.index("manifest.json")
    assert {path.stat().st_ino for path in out.iterdir()} <= set(events[:last])
    assert events[last - 1] == events[last + 1] == out.stat().st_ino
