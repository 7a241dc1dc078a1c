import json
import random
import re
import runpy
import subprocess
import sys

import pytest
import sly
from small_tokenizers import SUMS_LEXER as LEXER

import lexmill as lm


def test_a_cursor_peeks_accepts_and_expects():
    cursor = lm.Cursor(LEXER.tokenize("let x = 0"))
    assert (cursor.peek(), cursor.peek(3), cursor.peek(4)) == (("LET", "let"), ("NUM", 0), None)
    assert cursor.accept("NAME", "NUM") is None
    assert cursor.accept() == ("LET", "let")
    assert cursor.expect("NUM", "NAME") == ("NAME", "x")
    assert cursor.accept("OP", value="+") is None
    assert cursor.expect(value="=") == ("OP", "=")
    assert cursor.accept(value=0)
    assert cursor.accept() is None
    cursor.expect_end()


@pytest.mark.parametrize(
    ("text", "step", "message"),
    [
        (
            "a\n 12",
            lambda c: c.expect("LET", "NAME", "OP"),
            "2, column 2: expected LET, NAME or OP, found NUM 12",
        ),
        ("a +", lambda c: c.expect("OP", value="="), "1, column 3: expected '=', found OP '+'"),
        ("ab \n\n", lambda c: c.expect("OP"), "1, column 3: expected OP, but the text ends"),
        ("a b", lm.Cursor.expect_end, "1, column 3: expected the end of the text, found NAME 'b'"),
        ("a ?", lm.Cursor.peek, "1, column 3: no rule matches '?'"),
    ],
)
def test_a_cursors_errors_are_like_the_lexers(text, step, message):
    cursor = lm.Cursor(LEXER.tokenize(text, file="a.txt"))
    cursor.expect("NAME")
    with pytest.raises(lm.LexError) as caught:
        step(cursor)
    summary, line, caret = str(caught.value).split("\n")
    assert summary.startswith(f"a.txt: line {message}")
    assert line == "    " + text.split("\n")[caught.value.line - 1]
    assert caret.index("^") == 3 + caught.value.column


def test_a_cursor_on_no_tokens_and_on_a_list():
    with pytest.raises(lm.LexError, match=r"a\.txt: line 2, column 1: expected a token"):
        lm.Cursor(LEXER.tokenize("\n", file="a.txt")).expect()
    with pytest.raises(lm.LexError, match=r"^line 3, column 4: expected B, found A 'a'$"):
        lm.Cursor([lm.Token("A", "a", 9, 10, 3, 4)]).expect("B")
    with pytest.raises(TypeError, match="not text"):
        lm.Cursor("a b")


def json_value(cursor):
    token = cursor.expect("STRING", "NUMBER", "TRUE", "FALSE", "NULL", "LSQB", "LBRACE")
    if token.type not in ("LSQB", "LBRACE"):
        return json.loads(token.value)
    closer = {"LSQB": "RSQB", "LBRACE": "RBRACE"}[token.type]
    items = []
    while not cursor.accept(closer):
        if items:
            cursor.expect("COMMA")
        if closer == "RBRACE":
            key = json.loads(cursor.expect("STRING").value)
            cursor.expect("COLON")
            items.append((key, json_value(cursor)))
        else:
            items.append(json_value(cursor))
    return dict(items) if closer == "RBRACE" else items


def random_value(rng, depth=3):
    text = "".join(rng.choices('ab"\\/\n\0\x7fé😀\ud800 ', k=rng.randint(0, 4)))
    plain = [
        text,
        rng.randint(-99, 10**20),
        rng.gauss() * 10 ** rng.randint(-30, 30),
        0,
        True,
        False,
        None,
    ]
    if depth == 0 or rng.random() < 0.4:
        return rng.choice(plain)
    items = [random_value(rng, depth - 1) for _ in range(rng.randint(0, 3))]
    return items if rng.random() < 0.5 else {text + str(n): item for n, item in enumerate(items)}


def test_a_parser_over_the_json_rules_agrees_with_json_on_good_and_damaged_texts(examples):
    lexer = lm.Lexer.load(examples / "json.toml")
    rng = random.Random(0)
    refused = 0
    for _ in range(4000):
        indent = rng.choice([None, 1, "\t"])
        text = json.dumps(random_value(rng), indent=indent, ensure_ascii=rng.random() < 0.5)
        for _ in range(rng.choice([0, 1, 1, 2])):
            at = rng.randrange(len(text) + 1)
            text = (
                text[:at]
                + rng.choice(["", *'",:[]{}\\-+.0eEu \n\f٣'])
                + text[at + rng.randint(0, 1) :]
            )
        cursor = lm.Cursor(lexer.tokenize(text))
        try:
            expected = json.loads(text)
        except json.JSONDecodeError:
            refused += 1
            with pytest.raises(lm.LexError):
                (json_value(cursor), cursor.expect_end())
        else:
            assert repr(json_value(cursor)) == repr(expected)
            cursor.expect_end()
    assert 1000 < refused < 3000


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1 + 2 * 3; (1 + 2) * 3", [7, 9]),
        ("8 - 2 - 1; 8 / 2 / 2; 2 ^ 3 ^ 2; -2 ^ 2; 2 * -3", [5, 2, 512, -4, -6]),
        ("x = 1.5  # a note\n\ny = x * 2\r\nx + y\n", [4.5]),
    ],
)
def test_the_calculator(examples, text, values):
    assert list(runpy.run_path(examples / "calculator.py")["run"](text)) == values


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("2 * y", "5: y has no value"),
        ("1 / 0", "3: .*division by zero"),
        ("(1", "3: expected CLOSE"),
    ],
)
def test_the_calculator_points_at_mistakes(examples, tmp_path, line, message):
    (tmp_path / "sums.txt").write_text(f"6 * 7\n{line}\n")
    command = [sys.executable, examples / "calculator.py", "sums.txt"]
    result = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (1, "42\n")
    assert re.match(f"sums.txt: line 2, column {message}", result.stderr)


class Sums(sly.Parser):
    tokens = ("NUM", "PLUS")
    precedence = (("left", "PLUS"), ("left", "*"))

    @_("sum PLUS sum")  # noqa: F821
    def sum(self, p):
        return p[0] + p[2]

    @_("sum '*' sum")  # noqa: F821
    def sum(self, p):  # noqa: F811
        return p[0] * p[2]

    @_("NUM")  # noqa: F821
    def sum(self, p):  # noqa: F811
        return p.NUM

    def error(self, token):
        raise token.error("a number was expected")


def test_sly_takes_the_tokens_as_they_are():
    rules = {"NUM": lm.Rule("[0-9]+", convert=int), "PLUS": ["+"], "*": ["*"], "WS": r"\s+"}
    lexer = lm.Lexer(rules, skip=["WS"])
    parser = Sums()
    value = parser.parse(lexer.tokenize("\n 1000 + 0 + 2 * 3"))
    assert (value, parser.line_position(value), parser.index_position(value)) == (1006, 2, (2, 18))
    with pytest.raises(lm.LexError, match="column 5: a number was expected"):
        parser.parse(lexer.tokenize("1 + * 2"))
