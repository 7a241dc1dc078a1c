"""Bad input gives one line; a fault of ours keeps its traceback."""

import subprocess
import sys

import pytest

LONG = "9" * 5000


@pytest.mark.parametrize(
    "line",
    [
        "tokenize a.txt -t my--model",
        "tokenize a.txt -t ~nobody-here/x.json",
        "count a.txt --encoding utf-7 --per line",
        "count a.txt --encoding idna",
        f"count a.txt -n {LONG}",
        f"count a.txt --field {LONG}",
        f"pack a.txt -t words -o out --separator {LONG}",
        f"pack a.txt -t words -o out --shard-tokens {LONG}",
    ],
    ids=lambda line: line[:45],
)
def test_bad_input_is_one_line(lexmill, tmp_path, monkeypatch, line):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    (tmp_path / "a.txt").write_text("a +2AA- b")
    result = lexmill(*line.split())
    assert (bool(result.returncode), result.stderr.count("\n")) == (True, 1)
    assert result.stderr.startswith("lexmill: ")


def test_any_other_value_error_keeps_its_traceback():
    script = "import lexmill as lm, lexmill.cli; lm.Shards = int; lexmill.cli.main()"
    result = subprocess.run([sys.executable, "-c", script, "verify", "x"], capture_output=True)
    assert result.stderr.startswith(b"Traceback")
