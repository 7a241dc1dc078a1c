"""No command replaces an input, or reads what it writes."""

import os
import subprocess
import sys

import pytest

import lexmill as lm

TEXT = "the lower the better, the slower the lowest\n"


@pytest.fixture
def shell(tmp_path):
    """Runs a line of bash beside the folder `in`, which has one text."""
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.txt").write_text(TEXT)
    lm.Vocabulary([], specials=["</s>"], unknown="?").save(tmp_path / "words.json")

    def run(line):
        script = f'lexmill() {{ "$0" -m lexmill "$@"; }}; {line}'
        command = ["bash", "-c", script, sys.executable]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, input="")

    return run


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("b.txt", "train in/b.txt -o in/b.txt"),
        ("b.txt", "train in -o new.json -o in/../in/b.txt"),
        ("b.txt", "train in/b.txt -o link"),
        ("b.txt", "train -o in/b.txt < in/b.txt"),
        ("tokenizer.json", "train in -o in"),
        ("m.terms.json", "vectorize in --input-format text -o in/m.npz"),
        ("m.vectorizer", "vectorize in/m.vectorizer -o in/m"),
        ("b.html", "inspect in --html in/b.html"),
        ("b.html", "inspect --html in/b.html < in/b.html"),
        ("train.idx", "pack in/train.idx -t words.json -o in --overwrite"),
        ("b.txt", "tokenize in >> in/b.txt"),
        ("m.vectorizer", "vectorize in/a.txt --stop-words in/m.vectorizer -o in/m"),
        ("m.npz", "vectorize in/a.txt --using in/m.npz -o in/m"),
        ("m.terms.json", "vectorize in/a.txt -t in/m.terms.json -o in/m"),
        ("t.html", "inspect in/a.txt -t in/t.html --html in/t.html"),
    ],
)
def test_an_input_is_never_replaced(shell, tmp_path, name, line):
    (tmp_path / "in" / name).write_text(TEXT)
    os.symlink(f"in/{name}", tmp_path / "link")
    before = files_in(tmp_path)
    result = shell(f"lexmill {line}")
    assert (result.returncode, "which is an input" in result.stderr) == (1, True), result.stderr
    assert files_in(tmp_path) == before


@pytest.mark.parametrize(
    "line",
    [
        "vectorize in -o in/m.npz",
        "train in --vocab-size 270 -o in/t.json -o in/t.tiktoken",
        "train in --vocab-size 270 -o in",
        "inspect in --html in/page.html",
        "tokenize in > in/tokens.txt 2> in/log.txt",
    ],
)
def test_a_second_run_does_not_read_the_first_ones_output(shell, tmp_path, line):
    first, written = shell(f"lexmill {line}"), files_in(tmp_path)
    second = shell(f"lexmill {line}")
    assert (first.returncode, second.returncode) == (0, 0), second.stderr
    assert (second.stdout, second.stderr) == (first.stdout, first.stderr)
    assert files_in(tmp_path).keys() == written.keys()
    if line.startswith("tokenize"):
        assert (tmp_path / "in/tokens.txt").read_text() == shell("lexmill tokenize in/a.txt").stdout


def test_a_matrix_does_not_take_in_the_files_of_another(shell):
    result = shell("lexmill vectorize in -o in/m.npz && lexmill vectorize in -o in/n.npz")
    assert [line.split()[1] for line in result.stderr.splitlines()] == ["1", "1"]


@pytest.mark.parametrize(
    "line",
    [
        "pack in -t words.json -o",
        "train in -o",
        "inspect in --html",
        "tokenize in --vocabulary",
        "verify words.json",
    ],
)
def test_a_link_in_the_wrong_place_is_refused_and_keeps_its_secrets(shell, tmp_path, line):
    before = set(tmp_path.iterdir())
    result = shell(f"lexmill {line} 's3://me:hush@bucket/x?sig=hush'")
    assert result.returncode
    assert "s3://bucket/x?..." in result.stderr
    assert "hush" not in result.stderr
    assert set(tmp_path.iterdir()) == before


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("tokenize <&-", "standard input is closed"),
        ("count in >&-", "standard output is closed"),
        ("count 0> out", "<stdin>: Bad file descriptor"),
    ],
)
def test_a_closed_stream_is_an_error_of_one_line(shell, line, cause):
    result = shell(f"lexmill {line}")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert result.stderr.startswith(f"lexmill: {cause}")


def test_closed_standard_error_does_no_harm(shell):
    result = shell("lexmill tokenize in 2>&-")
    assert (result.returncode, result.stdout) == (0, shell("lexmill tokenize in").stdout)
