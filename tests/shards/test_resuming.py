"""Crashes, full disks, and folders that hold something else."""

import itertools
import json
import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import lexmill as lm
from lexmill.shards.journal import JournaledWriter
from lexmill.shards.shard_writer import ShardWriter

pytestmark = pytest.mark.usefixtures("small_partitions")
OPTIONS = {"shard_tokens": 9000, "validation": 0.3}
WORK = "lexmill-unfinished"


class Crash(BaseException):
    pass


@pytest.fixture
def inputs(saved, texts, tmp_path):
    for number, name in enumerate(["a.jsonl", "b.csv", "c.parquet", "e.jsonl.gz"]):
        saved(f"in/{name}", texts[number * 80 :][:80])
    (tmp_path / "in/d.txt").write_text("\n".join(texts[320:]), encoding="utf-8")
    return tmp_path / "in"


@pytest.fixture
def crashing(monkeypatch):
    """Runs a call that dies before its nth use of some methods; says whether it did."""

    def run(call, nth, *methods):
        uses = itertools.count(1)
        with monkeypatch.context() as patch:
            for owner, name in methods:

                def method(*arguments, original=getattr(owner, name), **options):  # noqa: B008
                    if next(uses) >= nth:
                        raise Crash
                    return original(*arguments, **options)

                patch.setattr(owner, name, method)
            try:
                call()
            except Crash:
                return True
        return False

    return run


def test_each_run_gets_one_partition_further(inputs, gpt2, tmp_path, crashing, contents):
    lm.pack(inputs, gpt2, tmp_path / "whole", **OPTIONS)
    out = tmp_path / "out"
    threads = itertools.cycle([1, 6, 1, 6, 2])

    def call():
        lm.pack(inputs, gpt2, out, threads=next(threads), **OPTIONS)

    runs = 0
    while crashing(call, 2, (JournaledWriter, "commit")):
        runs += 1
        assert runs < 60
        assert not list(out.glob("*.bin"))
        with pytest.raises(lm.ShardError, match="unfinished"):
            lm.Shards(out)
    assert runs > 8
    assert contents(out) == contents(tmp_path / "whole")


def test_crash_at_each_step_of_replacing_an_output(saved, tmp_path, crashing, contents):
    words = lm.Vocabulary(["a"], specials=["</s>"])
    old, new = saved("old.jsonl", ["a a a a a"]), saved("new.jsonl", ["a a"])
    lm.pack(new, words, tmp_path / "whole", shard_tokens=2)
    steps = [(Path, name) for name in ("rename", "replace", "unlink", "rmdir", "open")]
    for nth in itertools.count(1):
        out = tmp_path / str(nth)
        lm.pack(old, words, out, shard_tokens=2)

        def call(out=out):
            lm.pack(new, words, out, shard_tokens=2, overwrite=True)

        if not crashing(call, nth, *steps):
            break
        if (out / "manifest.json").exists():
            lm.Shards(out).verify()
        call()
        assert contents(out) == contents(tmp_path / "whole")
    assert nth > 12


@pytest.mark.parametrize("name", ["journal", "train-000001.bin", "validation.idx"])
@pytest.mark.parametrize("harm", [lambda data: data[:-40], lambda data: bytes(len(data))])
def test_writes_that_never_reached_the_disk(name, harm, inputs, gpt2, tmp_path, crashing, contents):
    lm.pack(inputs, gpt2, tmp_path / "whole", **OPTIONS)
    assert crashing(
        lambda: lm.pack(inputs, gpt2, tmp_path / "out", threads=1, **OPTIONS),
        10,
        (JournaledWriter, "commit"),
    )
    path = tmp_path / "out" / WORK / name
    path.write_bytes(harm(path.read_bytes()))
    lm.pack(inputs, gpt2, tmp_path / "out", **OPTIONS)
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")


def test_killed_then_out_of_room(saved, texts, gpt2, gpt2_file, tmp_path, contents):
    path = saved("a.jsonl", texts)
    path.write_bytes(path.read_bytes() * 200)
    out, journal = tmp_path / "out", tmp_path / "out" / WORK / "journal"
    command = [sys.executable, "-m", "lexmill", "pack", path, "-t", gpt2_file, "-o", out]
    with subprocess.Popen(command) as process:
        while not (journal.exists() and journal.stat().st_size):
            assert process.poll() is None
            time.sleep(0.002)
        process.send_signal(signal.SIGSTOP)
        try:
            with pytest.raises(lm.ShardError, match="another process is writing"):
                lm.pack(path, gpt2, out)
        finally:
            process.kill()

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (15_000_001, 15_000_001))

    full = subprocess.run(command, preexec_fn=limit, capture_output=True, text=True)
    assert "make room, and run the same command again" in full.stderr
    subprocess.run(command, check=True)
    subprocess.run([*command[:-1], tmp_path / "whole"], check=True)
    assert contents(out) == contents(tmp_path / "whole")


@pytest.mark.parametrize("finished", [True, False])
def test_other_inputs_or_options(finished, inputs, gpt2, tmp_path, crashing, contents):
    out = tmp_path / "out"
    crashing(lambda: lm.pack(inputs, gpt2, out), 999 if finished else 9, (ShardWriter, "append"))
    before = contents(out if finished else out / WORK)
    words = lm.Vocabulary([], specials=["</s>"], unknown="?")
    for difference, arguments, options in [
        ("validation", (inputs, gpt2), {"validation": 0.1}),
        ("tokenizer", (inputs, words), {}),
        ("per", (lm.read(inputs, per="line"), gpt2), {}),
        ("inputs", (inputs / "a.jsonl", gpt2), {}),
    ]:
        with pytest.raises(lm.ShardError, match=f"differs in: {difference}.*--overwrite"):
            lm.pack(*arguments, out, **options)
    os.utime(inputs / "b.csv", (1, 1))
    with pytest.raises(lm.ShardError, match="differs in: inputs"):
        lm.pack(inputs, gpt2, out)
    assert contents(out if finished else out / WORK) == before
    lm.pack(inputs / "a.jsonl", gpt2, out, overwrite=True)
    lm.pack(inputs / "a.jsonl", gpt2, tmp_path / "fresh")
    assert contents(out) == contents(tmp_path / "fresh")


@pytest.mark.parametrize("name", ["train.bin", "train-000000.bin", "train.idx", "manifest.json"])
def test_files_of_others_are_never_overwritten(name, inputs, gpt2, tmp_path, contents):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / name).write_text("{}")
    with pytest.raises(lm.ShardError, match=name):
        lm.pack(inputs, gpt2, tmp_path / "out", overwrite=True)
    assert contents(tmp_path / "out") == {name: b"{}"}


@pytest.mark.parametrize("inner", [".", "shards"])
def test_output_among_the_inputs(inner, inputs, gpt2, crashing):
    assert crashing(lambda: lm.pack(inputs, gpt2, inputs / inner), 5, (JournaledWriter, "commit"))
    assert len(lm.pack(inputs, gpt2, inputs / inner)) == 321
    assert not crashing(lambda: lm.pack(inputs, gpt2, inputs / inner), 1, (ShardWriter, "append"))


def test_files_of_one_name_size_and_time(gpt2, tmp_path, monkeypatch):
    def packed(folder, text, **options):
        (tmp_path / folder).mkdir(exist_ok=True)
        monkeypatch.chdir(tmp_path / folder)
        Path("d.txt").write_text(text)
        os.utime("d.txt", (1, 1))
        return gpt2.decode(lm.pack("d.txt", gpt2, "../out", **options)[0][:-1])

    assert packed("a", "one") == "one"
    with pytest.raises(lm.ShardError, match="differs in: inputs"):
        packed("b", "two")
    assert packed("b", "two", overwrite=True) == "two"
    assert packed("b", "six", overwrite=True) == "six"
    assert packed("moved", "six") == "six"


def test_an_unfinished_run_of_the_first_release_starts_again(inputs, gpt2, tmp_path, crashing):
    def call():
        lm.pack(inputs, gpt2, tmp_path / "out", threads=1)

    assert crashing(call, 5, (JournaledWriter, "commit"))
    path = tmp_path / "out" / WORK / "job.json"
    job = json.loads(path.read_bytes())
    for source in job["inputs"]:
        del source["sample_sha256"]
    path.write_text(json.dumps(job))
    assert crashing(call, 1, (JournaledWriter, "commit"))
    assert path.with_name("journal").read_bytes() == b""


def test_only_the_named_special_tokens_are_allowed(saved, tmp_path):
    model = lm.Tokenizer.train(["ab"], vocab_size=259, special_tokens=["<|endoftext|>", "<x>"])
    path, out = saved("a.jsonl", ["<x><|endoftext|>"]), tmp_path / "out"
    ids = lm.pack(path, model, out, allow_special={"<x>"})[0].tolist()
    assert ids == [1, *model.encode("<|endoftext|>"), 0]
    with pytest.raises(lm.ShardError, match="differs in: allow-special"):
        lm.pack(path, model, out, allow_special=True)


def test_a_mended_input_needs_no_overwrite(saved, texts, gpt2, tmp_path):
    path = saved("a.jsonl", texts)
    path.write_bytes(path.read_bytes() + b"{")
    with pytest.raises(lm.ReadError):
        lm.pack(path, gpt2, tmp_path / "out")
    assert len(lm.pack(saved("a.jsonl", texts[:9]), gpt2, tmp_path / "out")) == 9


def test_an_input_that_grows_meanwhile(saved, texts, gpt2, tmp_path, monkeypatch):
    path = saved("a.jsonl", texts)

    def grow(*_):
        with path.open("ab") as file:
            file.write(b'{"text": "late"}\n')

    monkeypatch.setattr(JournaledWriter, "commit", grow)
    with pytest.raises(ValueError, match="changed while it was read"):
        lm.pack(path, gpt2, tmp_path / "out")
