"""Ctrl-C, closed pipes and full disks."""

import os
import signal
import subprocess
import sys
import time

import pytest

import lexmill as lm

LINES = b"1 0 1\n" * 100_000


@pytest.fixture
def start(tmp_path):
    lm.Vocabulary(["0", "1"], specials=["</s>"]).save(tmp_path / "words.json")

    def start(line, **options):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        return subprocess.Popen(
            [sys.executable, "-m", "lexmill", *line.split()],
            cwd=tmp_path,
            # A test run in the background hands down a SIGINT that is ignored.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            **pipes | options,
        )

    return start


@pytest.mark.parametrize("line", ["inspect --html a.html", "pack -t words.json -o out"])
def test_ctrl_c_is_quiet_and_leaves_no_output(start, tmp_path, line):
    with start(line) as process:
        process.stdin.write(LINES)  # More than a pipe holds, so the command is now reading.
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=30)[1].strip() == b""
    assert process.returncode == 130
    left = {path.name for pattern in ("*", "out/*") for path in tmp_path.glob(pattern)}
    assert left <= {"words.json", "out", "lexmill-unfinished"}


def test_ctrl_c_does_not_wait_for_a_full_pipe(start):
    with start("tokenize") as process:
        process.stdin.write(LINES)
        process.stdin.close()
        process.stdout.readline()
        time.sleep(1)  # Python misses a signal that comes just before a write begins to wait.
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130


@pytest.mark.parametrize("line", ["tokenize", "decode -t words.json"])
def test_a_closed_pipe_is_quiet(start, line):
    with start(line) as process:
        process.stdout.close()
        assert process.communicate(LINES)[1] == b""


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
def test_a_full_disk_is_an_error_of_one_line(start):
    with open("/dev/full", "wb") as full, start("tokenize", stdout=full) as process:
        assert process.communicate(b"a")[1] == b"lexmill: No space left on device\n"
    assert process.returncode == 1
