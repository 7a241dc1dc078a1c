import io
import sys

import pytest
from generated_texts import prose

import lexmill as lm
from lexmill.core import progress


def test_saves_what_the_method_gives_and_sums_up(lexmill, tmp_path):
    story = tmp_path / "story.txt"
    story.write_bytes(prose("latin", 300).encode())
    result = lexmill("train", story, "--vocab-size", 800, "-o", "a.json", "-o", "a.tiktoken")
    tokenizer = lm.Tokenizer.train(lm.read(story), vocab_size=800)
    tokenizer.save(tmp_path / "b.json")
    assert (tmp_path / "a.json").read_bytes() == (tmp_path / "b.json").read_bytes()
    assert len((tmp_path / "a.tiktoken").read_bytes().splitlines()) == 799
    size = story.stat().st_size
    ratio = size / tokenizer.count(story.read_text(encoding="utf-8"))
    assert result.stderr.startswith(f"a.json, a.tiktoken: 800 entries from {size:,} bytes")
    assert result.stderr.endswith(f"; {ratio:.2f} bytes per token\n")
    assert not result.stdout


def test_options_and_the_warning(lexmill, tmp_path):
    options = "--model WordPiece --lowercase --special-token <x> --min-frequency 2 --pattern GPT-2"
    result = lexmill(
        "train", *options.split(), "--longest-token", 3, "-o", ".", stdin="Milk milk tea"
    )
    assert "lexmill: the vocabulary is smaller than asked" in result.stderr
    tokenizer = lm.Tokenizer.load(tmp_path)
    assert tokenizer.special_tokens == {"<x>": 0, "[UNK]": 1}
    assert tokenizer.split("MILK tea") == ["mi", "##lk", "t", "##e", "##a"]


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        ("-o a.json", "", "nothing to train on"),
        ("-o a.json --vocab-size 100", "tea", "ask for at least 257"),
        ("-o absent/a.json", "tea", "folder that exists"),
        ("-o a.json -o a.tiktoken --model unigram", "tea", "save it as .json"),
    ],
)
def test_errors_leave_no_file(arguments, stdin, message, lexmill, tmp_path):
    result = lexmill("train", *arguments.split(), stdin=stdin)
    assert result.returncode
    assert message in result.stderr
    assert not list(tmp_path.iterdir())


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stream", "wanted", "shown"),
    [(Terminal, True, True), (Terminal, False, False), (io.StringIO, True, False)],
)
def test_bars_show_on_a_terminal(stream, wanted, shown, monkeypatch):
    monkeypatch.setattr(progress, "DELAY_SECONDS", 0)
    monkeypatch.setattr(sys, "stderr", stream())
    lm.Tokenizer.train(["the cat sat on the mat"], model="unigram", vocab_size=275, progress=wanted)
    for job in ["Counting", "Merging", "Pruning"]:
        assert (job in sys.stderr.getvalue()) == shown
