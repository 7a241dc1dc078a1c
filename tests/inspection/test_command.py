import os
import pty
import random
import re
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest
from public_data import public_file

from lexmill.display import columns
from lexmill.display.visible import clusters, label, parts

STYLE = re.compile(r"\x1b\[(?:0|1|2|38;5;\d+;48;5;\d+)m")


def test_the_story(inspect):
    output = inspect(public_file("stories/the-queen-of-spades.txt"), "-t", "punctuation")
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


def test_parts_of_a_character_are_listed_as_bytes_and_sampled_whole(inspect, models):
    output = inspect("--text", "a数", "-t", models["bpe"])
    assert "First 4 tokens\n  a ‹E6› ‹95› ‹B0›\n" in output
    assert "Sample\n  [a][数]³\n" in output


def test_byte_fallback_is_listed_as_bytes(inspect, models):
    output = inspect("--text", "a🦩", "-t", models["unigram"])
    assert "‹F0› ‹9F› ‹A6› ‹A9›" in output


@pytest.mark.parametrize(
    ("text", "count"),
    [("مُحَمَّد", "¹⁶"), ("❤\ufe0f", "⁶"), ("🇯🇵", "⁸"), ("स्ते", "¹²"), ("می\u200c", "⁷")],
)
def test_clusters_and_joined_letters_stay_whole(inspect, models, text, count):
    arguments = ["--text", text, "-t", models["bpe"]]
    assert f"Sample\n  [{text}]{count}\n" in inspect(*arguments)
    assert f"m{text}\x1b[0m\x1b[2m{count}\x1b" in inspect(*arguments, "--color")


def test_no_cut_falls_inside_a_cluster(inspect):
    output = inspect("--text", "a" * 99 + "🇯🇵🇫🇷", "-t", "characters", "--sample", 100)
    assert "a🇯🇵\n\nFirst 30" in output
    assert re.search(r"\[🇯🇵\]²?…", output)


def test_unknown_texts_are_listed(inspect, models):
    output = inspect("--text", "the 数 mill é 数", "-t", models["wordpiece"])
    assert "unknown texts\n  Count  Share  Text\n      2  66.7%  数\n      1  33.3%  é\n" in output
    assert "unknown texts" not in inspect("--text", "the mill", "-t", models["wordpiece"])


def test_the_key_explains_the_marks_in_use(inspect, models):
    def marks(text, tokenizer):
        key = inspect("--text", text, "-t", tokenizer).partition("\nKey\n")[2]
        return re.findall(r"^  (\S.*?)  ", key, re.MULTILINE)

    assert marks("##mill", "whitespace") == []
    assert marks("a\x1b\n", "words") == ["↵", r"\u200b"]
    assert marks("a é", models["bpe"]) == ["[é]²", "␣", "‹E0 B8›"]
    assert marks("mills é", models["wordpiece"]) == ["[a]?", "##"]
    Path("vocab.txt").write_text("[UNK]\n[CLS]\n[SEP]\n▁a\n", encoding="utf-8")
    assert marks("▁a", "vocab.txt") == ["▁"]


@pytest.mark.parametrize(
    ("text", "width"),
    [("数a", 3), ("e\u0301", 1), ("می\u200cخ", 3), ("❤\ufe0f", 2), ("👩🏽\u200d🚀", 2), ("🇯🇵", 2)],
)
def test_widths_in_a_terminal(text, width):
    assert columns(text) == width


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
        ("می\u200cخواهم", "می\u200cخواهم"),
        ("क्\u200dष", "क्\u200dष"),
        ("葛\U000e0100", "葛\U000e0100"),
        ("葛\U000e0100\U000e0101", "葛\U000e0100" + r"\U000e0101"),
        ("می\u200c", "می" + r"\u200c"),
        ("می\u200c\u200cخ", "می\u200c" + r"\u200c" + "خ"),
        ("م\u200f\u061c\u2067ی", "م" + r"\u200f\u061c\u2067" + "ی"),
        ("a\u200cb\u200dc\ufe0f", r"a\u200cb\u200dc\ufe0f"),
        ("a" * 39 + "🇯🇵🇫🇷", "a" * 39 + "🇯🇵…"),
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


def test_cutting_between_clusters_hides_and_reveals_nothing():
    rng = random.Random(0)
    alphabet = (
        "a1 \r\nمیَक्ष葛❤👩🏽🇯🇵\u200c\u200d\u202e\u200f\ufe0f\u20e3\u0301\u0600\U000e0061\U000e0100"
    )

    def marks(text):
        return [shown for shown, is_mark in parts(text) if is_mark]

    for _ in range(5000):
        text = "".join(rng.choices(alphabet, k=rng.randrange(8)))
        assert "".join(clusters(text)) == text
        assert [mark for cluster in clusters(text) for mark in marks(cluster)] == marks(text)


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
