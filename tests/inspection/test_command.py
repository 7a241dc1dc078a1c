import os
import pty
import re
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest
from public_data import hub_file, public_file

from lexmill.display import columns
from lexmill.display.visible import label

STYLE = re.compile(r"\x1b\[(?:0|1|2|38;5;\d+;48;5;\d+)m")


def test_the_story(inspect, story):
    output = inspect(story, "-t", "punctuation")
    assert "1 document, 56,053 characters" in output
    assert re.search(r"Tokens +11,883\nDistinct tokens +2,192\n", output)
    assert "First 30 tokens\n  There was a card party " in output
    assert "First 100 characters\n  There was a card party" in output
    assert "\x1b" not in output


def test_tokenizers_stand_side_by_side(inspect):
    output = inspect("--text", "A cat, a cat", "-t", "words", "-t", "characters")
    assert re.search(r"words +characters\nTokens +5 +12\nDistinct tokens +4 +6\n", output)
    assert re.search(r"Bytes per token +2.40 +1.00\n", output)
    assert "Sample: words\n  [A] [cat][,] [a] [cat]\n" in output
    assert "[A][␣][c]" in output


def test_short_documents_are_shown_with_their_origins(inspect):
    Path("a.txt").write_text("one")
    Path("b.txt").write_text("two\n\nthree")
    output = inspect("a.txt", "b.txt", "--per", "line")
    assert "First 11 characters\n  one\n  two\n  three\n" in output
    assert output.endswith("  a.txt:1\n  [one]\n  b.txt:1\n  [two]\n  b.txt:3\n  [three]\n")


def test_paths_are_shortened_while_they_stay_distinct(inspect):
    for folder in ["a/x", "b/x", "b/y"]:
        Path(folder).mkdir(parents=True)
        Path(folder, "r.toml").write_text("[rules]\nANY = '.'\n")
    assert "  x/r.toml   y/r.toml\n" in inspect("--text=z", "-ta/x/r.toml", "-tb/y/r.toml")
    assert "  a/x/r.toml   b/x/r.toml\n" in inspect("--text=z", "-ta/x/r.toml", "-tb/x/r.toml")


def test_parts_of_a_character_are_shown_as_bytes(inspect):
    output = inspect("--text", "Hi 🙂 é\n", "-t", hub_file("openai-community/gpt2"))
    assert "[Hi][␣🙂][␣é][↵]" in output
    output = inspect("--text", "a 数", "-t", hub_file("openai-community/gpt2"))
    assert "[a][␣‹E6›][‹95›][‹B0›]" in output
    output = inspect("--text", "a🦩", "-t", public_file("tokenizers/mistral/tokenizer.model"))
    assert "[‹F0›][‹9F›][‹A6›][‹A9›]" in output


@pytest.mark.parametrize(
    ("token", "shown"),
    [
        (" a\tb\r\n", r"␣a⇥b\r↵"),
        ("\xa0\u200b\u3164\u3000", r"\xa0\u200b\u3164\u3000"),
        ("␣", r"\u2423"),
        ("\u0301", "◌\u0301"),
        ("e\u0301", "e\u0301"),
        ("👩🏽\u200d🚀❤\ufe0f", "👩🏽\u200d🚀❤\ufe0f"),
        ("👩\u200d", r"👩\u200d"),
        ("🙂\U000e0068\U000e0069", r"🙂\U000e0068\U000e0069"),
        ("", "∅"),
        ("a" * 99, "a" * 40 + "…"),
    ],
)
def test_what_is_hidden_is_made_visible(token, shown):
    assert label(token) == shown


@pytest.mark.parametrize("colour", ["--color", "--no-color"])
@pytest.mark.parametrize("width", [20, 33, 60, 120])
def test_text_stays_text_and_fits(inspect, hostile, monkeypatch, width, colour):
    monkeypatch.setenv("COLUMNS", str(width))
    name = "a long name \x1b[5m for a file.txt"
    Path(name).write_text(hostile + "\n" + "数据" * 50 + " " + "long" * 50, encoding="utf-8")
    styles = ["-t", "whitespace", "-t", "characters", "-t", "words"]
    output = STYLE.sub("", inspect(name, "--per", "line", "--keep-line-ends", *styles, colour))
    assert output.replace("\n", "").isprintable()
    assert max(map(columns, output.splitlines())) <= width
    joined = re.sub(r"\s", "", output)
    for shown in [r"\x1b[31mred", "[bold]x[/bold]", r"\u202eevil"]:
        assert shown in joined


def test_neighbours_differ_in_colour(inspect):
    styles = re.findall(
        r"48;5;(\d+)m(\w)", inspect("--text", "abcdefghijkl", "-tcharacters", "--color")
    )
    assert "".join(letter for _, letter in styles) == "abcdefghijkl"
    assert all(left[0] != right[0] for left, right in pairwise(styles))


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_colour_unless_it_declines(no_color, coloured):
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "lexmill", "inspect", "--text", "a b"]
    environment = {**os.environ, "NO_COLOR": no_color, "TERM": "xterm"}
    subprocess.run(command, stdout=terminal, env=environment, check=True)
    os.close(terminal)
    output = os.read(screen, 10_000).decode()
    os.close(screen)
    assert ("\x1b[" in output) == coloured
    assert ("[a] [b]" in output) != coloured


@pytest.mark.parametrize("content", ["", " \n"])
def test_no_tokens(inspect, content):
    Path("blank.txt").write_text(content)
    output = inspect("blank.txt", "--html", "page.html")
    assert re.search(r"Tokens +0\nDistinct tokens +0\nBytes per token +-\n", output)
    assert "</html>" in Path("page.html").read_text(encoding="utf-8")


def test_standard_input_is_read_once_for_all_tokenizers(lexmill):
    result = lexmill("inspect", "-t", "words", "-t", "characters", stdin="one two")
    assert re.search(r"Tokens +2 +7\n", result.stdout)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--text", "two", "a.txt"], "either --text or an INPUT"),
        (["--text", "caf\udce9"], "not valid UTF-8 at character 4"),
        (["--html", "a.txt", "a.html"], "would replace a.txt, which is no page"),
        (["a.html", "--html", "./a.html"], "which is an input"),
        (["a.txt", "--html", "absent/page.html"], "absent/page.html: No such file"),
        (["a.txt", "broken.jsonl", "--html", "a.html"], "broken.jsonl"),
    ],
)
def test_refusals_leave_files_alone(lexmill, tmp_path, arguments, message):
    files = {"a.txt": "kept", "a.html": "kept", "broken.jsonl": '{"text": "a"}\n{"text": \n'}
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    result = lexmill("inspect", *arguments)
    assert result.returncode
    assert message in result.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files
