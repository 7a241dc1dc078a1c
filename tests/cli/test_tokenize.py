import json

import pytest

import lexmill as lm
from lexmill.splitters import STYLES

RULES = "skip = ['WS']\n[rules]\nID = '[a-z]+'\nWS = '\\s+'\n"


def test_a_file(lexmill, tmp_path):
    (tmp_path / "a.txt").write_bytes("\ufeffHi,\r\n día".encode())
    assert lexmill("tokenize", "a.txt").stdout.splitlines() == [
        'a.txt\t1:1\tword\t"Hi"',
        'a.txt\t1:3\tpunctuation\t","',
        'a.txt\t2:2\tword\t"día"',
    ]


def test_json_lines_hold_any_text_and_no_terminal_controls(lexmill):
    text = '"\\\t\n\x1b\x7f\x9b\u202e😀é'
    output = lexmill("tokenize", "-t", "characters", "--format", "jsonl", "-", stdin=text).stdout
    rows = [json.loads(line) for line in output.splitlines()]
    assert [row["value"] for row in rows] == list(text)
    assert [rows[-1][key] for key in ("start", "end", "line", "column")] == [9, 10, 2, 6]
    assert output.replace("\n", "").isprintable()


def test_a_rules_file(lexmill, tmp_path):
    (tmp_path / "rules.toml").write_text(RULES)
    assert lexmill("tokenize", "-t", "rules.toml", "--format", "ids", stdin="a b").stdout == "0 0\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tokenize", "-t", "wrods"], "whitespace, punctuation, words, characters"),
        (["tokenize", "missing.txt"], "missing.txt"),
        (["tokenize", "-t", "missing.toml"], "missing.toml"),
        (["tokenize", "latin.txt"], "latin.txt"),
        (["tokenize", "-t", "rules.toml"], "line 2, column 3: no rule matches '$'"),
        (["tokenize", "--format", "xml"], "'xml' is not one of"),
        (["tokenize", "--split-lines"], "--split-lines needs -t sentences"),
        (["tokenise"], "choose one of tokenize"),
    ],
)
def test_errors_take_one_line(lexmill, tmp_path, arguments, message):
    (tmp_path / "rules.toml").write_text(RULES)
    (tmp_path / "latin.txt").write_bytes(b"caf\xe9 au lait")
    result = lexmill(*arguments, stdin="a\nb $")
    assert result.returncode > 0
    assert message in result.stderr
    assert len(result.stderr.splitlines()) == 1


def test_decode_takes_ids_as_people_write_them(lexmill, tmp_path):
    lm.Vocabulary(["a", "b"]).save(tmp_path / "words.json")
    (tmp_path / "ids.json").write_text("0 1\n\n[1, 0]\n 1,\t01 \n")
    assert lexmill("decode", "-t", "words.json", "ids.json").stdout == "a b\n\nb a\nb b\n"
    for wrong in ["-1", "9" * 30]:
        result = lexmill("decode", "-t", "words.json", stdin=f"0\n1 {wrong}")
        assert f"<stdin>: line 2: '{wrong}' is no id" in result.stderr


def test_pack_takes_a_line_end_as_it_is_typed(lexmill, tmp_path):
    words = lm.Vocabulary(["a", "\n", "\\n"])
    words.save(tmp_path / "words.json")
    lexmill("pack", "-t", "words.json", "-o", "out", "--separator", "\\n", stdin="a")
    assert words.decode(lm.Shards(tmp_path / "out")[0].tolist()) == ["a", "\n"]


def test_help(lexmill):
    assert "tokenize" in lexmill("--help").stdout
    assert "Examples" in lexmill("tokenize", "-h").stdout


def test_flags_set_the_options_of_a_style(lexmill):
    flags = ["--keep-hyphenated", "--exceptions", "sort|a Yahoo!", "-t", "treebank"]
    text = "well-made Yahoo! sorta"
    lines = lexmill("tokenize", *flags, stdin=text).stdout.splitlines()
    assert [json.loads(line.split("\t")[3]) for line in lines] == [
        "well-made",
        "Yahoo!",
        "sort",
        "a",
    ]
    assert "well-made" in lexmill("count", *flags, stdin=text).stdout
    assert "[well-made]" in lexmill("inspect", "-t", "words", *flags, stdin=text).stdout


def test_every_option_of_a_style_has_a_flag(lexmill):
    help = lexmill("tokenize", "--help").stdout
    options = {name for style in STYLES.values() for name in style.__kwdefaults__ or ()}
    assert [name for name in options if f"--{name.replace('_', '-')}" not in help] == []


def test_a_token_longer_than_the_buffer(lexmill):
    word = "é" * 100_000
    lines = lexmill("tokenize", stdin=f"a {word} b").stdout.splitlines()
    assert [json.loads(line.split("\t")[3]) for line in lines] == ["a", word, "b"]


def test_a_lexers_lines_are_the_same_before_and_after_a_long_text(lexmill, tmp_path):
    (tmp_path / "rules.toml").write_text(RULES)
    (tmp_path / "a.txt").write_text("a\n bc")
    (tmp_path / "long.txt").write_text(" " * 2_000_000)
    lines = lexmill("tokenize", "-t", "rules.toml", "a.txt", "long.txt", "a.txt").stdout
    assert lines == 'a.txt\t1:1\tID\t"a"\na.txt\t2:2\tID\t"bc"\n' * 2
