import io
import random
import tokenize
import warnings

import pytest
from public_data import corpus

import lexmill as lm

RULES = {
    "ID": "[a-z0-9=]+",
    "LPAR": r"\(",
    "RPAR": r"\)",
    "LSQB": r"\[",
    "RSQB": r"\]",
    "NEWLINE": r"\r\n?|\n",
    "WS": r"[ \t]+",
    "COMMENT": "#.*",
}
OPTIONS = {
    "skip": ["WS", "COMMENT"],
    "indent": "NEWLINE",
    "brackets": [("LPAR", "RPAR"), ("LSQB", "RSQB")],
}
LEXER = lm.Lexer(RULES, **OPTIONS)
BLOCK = "ID NEWLINE INDENT ID NEWLINE ID NEWLINE DEDENT"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a\n  b\n# note\n  c\n", BLOCK),
        ("a\r\n\tb\r\n\r\n\tc", BLOCK),
        ("\n \na\r  b\r      \r  c\r   ", BLOCK),
        ("a = 1 # end", "ID ID ID NEWLINE"),
        (
            "a\n b\n  c\nd",
            "ID NEWLINE INDENT ID NEWLINE INDENT ID NEWLINE DEDENT DEDENT ID NEWLINE",
        ),
        ("(a\n   [b\n]\n )\nc\n", "LPAR ID LSQB ID RSQB RPAR NEWLINE ID NEWLINE"),
        ("  a", "INDENT ID NEWLINE DEDENT"),
        ("# only\n\n", ""),
        ("", ""),
    ],
)
def test_blocks(types, text, expected):
    assert types(LEXER, text) == expected


@pytest.mark.parametrize(
    "change",
    [{"NEWLINE": r"\n+"}, {"NEWLINE": r"(?:\n[ \t]*)+"}, {"COMMENT": r"#.*\n"}],
)
def test_other_ways_to_write_the_rules(types, change):
    assert types(lm.Lexer(RULES | change, **OPTIONS), "a\n  b\n\n# note\n  c\n") == BLOCK


def test_a_line_end_that_breaks_no_line(types):
    assert types(lm.Lexer(RULES | {"NEWLINE": "[\n;]"}, **OPTIONS), "a\n  b; c;\n") == BLOCK


def test_indentation_with_modes(types):
    rules = {"OPEN": lm.Rule("<", push="note"), **RULES}
    modes = {"note": {"TEXT": "[^>]+", "CLOSE": lm.Rule(">", pop=True)}}
    lexer = lm.Lexer(rules, modes=modes, **OPTIONS | {"skip": ["WS", "OPEN", "TEXT", "CLOSE"]})
    assert types(lexer, "a\n  b <x\ny>\n <\n>\n  <z\n      > c") == BLOCK
    with pytest.raises(lm.LexError, match="line 3, column 2: the text ends inside mode note"):
        types(lexer, "a\n  b\n <")


def test_places():
    tokens = [(*token, token.start, token.line, token.column) for token in LEXER.tokenize("a\n  b")]
    assert tokens[2:] == [
        ("INDENT", "  ", 2, 2, 1),
        ("ID", "b", 4, 2, 3),
        ("NEWLINE", "", 5, 2, 4),
        ("DEDENT", "", 5, 2, 4),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\n    b\n  c\n  d", "line 3, column 3: this indentation is that of no enclosing block"),
        ("a\n\tb\n        c", "line 3, column 9: tabs and spaces"),
        ("a\n    b\n\tc", "line 3, column 2: tabs and spaces"),
        ("a\n\tb\n\t\tc\n        d", "line 4, column 9: tabs and spaces"),
        ("a (b\n" + "[]\n" * 900, "line 1, column 3: this bracket is never closed; add its RPAR"),
        ("a)\nb", "line 1, column 2: '.' does not close"),
        ("(a]\nb", "line 1, column 3: '.' does not close"),
        ("a\n $", "line 2, column 2: no rule matches"),
    ],
    ids=range(8),
)
def test_errors(lex, types, text, message):
    with pytest.raises(lm.LexError, match=message) as caught:
        lex(LEXER, text)
    assert list(map(str, LEXER.find_errors(text))) == [str(caught.value)]
    kinds = types(lm.Lexer(RULES, errors="token", **OPTIONS), text).split()
    assert kinds.count("ERROR") == 1
    assert kinds.count("INDENT") == kinds.count("DEDENT")


def test_nesting_has_a_limit():
    assert len(LEXER.scan("(" * 10_000 + ")" * 10_000)) == 20_001
    with pytest.raises(lm.LexError, match="column 10001: this is nested more than 10,000"):
        LEXER.scan("(" * 10_001)
    stairs = "".join("\t" * (n // 8) + " " * (n % 8) + "a\n" for n in range(0, 80_016, 8))
    with pytest.raises(lm.LexError, match=r"line 10002, .* nested more than 10,000"):
        LEXER.scan(stairs)


@pytest.mark.parametrize(
    ("rules", "options", "message"),
    [
        ({}, {"indent": "NL"}, "indent names 'NL', which is no rule"),
        ({}, {"indent": None}, "give indent too"),
        ({}, {"brackets": ("LPAR", "RPAR")}, "list pairs of rules"),
        ({}, {"brackets": [("(", ")")]}, r"brackets names '\(', which is no rule"),
        ({}, {"brackets": [("LPAR", "LPAR")]}, "LPAR has two parts"),
        ({}, {"skip": ["NEWLINE"]}, "take it out of skip"),
        ({"INDENT": "!"}, {}, "rename that rule"),
        ({"WS": r"\s+"}, {}, "rule WS is skipped .* NEWLINE would miss line ends"),
    ],
)
def test_bad_options_are_refused(rules, options, message):
    with pytest.raises(lm.RuleError, match=message):
        lm.Lexer(RULES | rules, **OPTIONS | options)


def test_tabs_are_ambiguous_where_python_says_so(python):
    rng = random.Random(0)
    verdicts = set()
    for _ in range(2000):
        indents = ["", *("".join(rng.choices([" ", "\t", " " * 8], k=k)) for k in (1, 2, 1))]
        widths = [len(indent.expandtabs()) for indent in indents]
        opens = [
            width < following for width, following in zip(widths, [*widths[1:], 0], strict=True)
        ]
        text = "".join(i + ("if x:\n" if o else "x\n") for i, o in zip(indents, opens, strict=True))
        try:
            compile(text, "", "exec")
            expected = None
        except IndentationError as error:
            expected = (error.lineno, isinstance(error, TabError))
        found = next(python.find_errors(text), None)
        assert (found and (found.line, "tabs" in found.problem)) == expected, text
        verdicts.add(expected and expected[1])
    assert verdicts == {None, True, False}


def pythons_tokens(text):
    """The tokens of `tokenize`, as (type, text, line, column).

    We skip comments, and blank lines yield nothing, so COMMENT and NL are left out, as is
    ENDMARKER. Columns count from 1. We put the last DEDENTs at the end of the text, where
    `tokenize` may name a line that the text lacks. One file has a name that ends in a combining
    mark; the compiler takes it, as we do, but `tokenize` splits the mark off as an ERRORTOKEN.
    """
    tokens = [
        (tokenize.tok_name[token.exact_type], token.string, token.start[0], token.start[1] + 1)
        for token in tokenize.generate_tokens(io.StringIO(text).readline)
        if token.type not in (tokenize.COMMENT, tokenize.NL, tokenize.ENDMARKER)
    ]
    for index in range(len(tokens) - 1, 0, -1):
        kind, name, line, column = tokens[index - 1]
        if (kind, tokens[index][0]) == ("NAME", "ERRORTOKEN"):
            tokens[index - 1 : index + 1] = [(kind, name + tokens[index][1], line, column)]
    end = (text.count("\n") + 1, len(text.rpartition("\n")[2]) + 1)
    for index in range(len(tokens) - 1, -1, -1):
        if tokens[index][0] != "DEDENT":
            break
        tokens[index] = ("DEDENT", "", *end)
    return tokens


def is_valid(text):
    with warnings.catch_warnings(action="ignore"):
        try:
            compile(text, "", "exec", dont_inherit=True)
        except (SyntaxError, ValueError):
            return False
    return True


only_311 = pytest.mark.skipif(hasattr(tokenize, "FSTRING_START"), reason="tokenize changed in 3.12")


@only_311
@pytest.mark.parametrize(
    "text",
    [
        "if x:\n  y # c",
        "if x:\r\n\f  y = 'a\\\r\nb' \\\r\n + 1\r\n",
        "if x:\n  \\\n     y\n  z\n",
        "x = 1if 0x_f else 0_0 + 1_0.e-1_0j + .5 + 1..real + 00.1 + 09j\n",
        "x = '''a''' '' \"\"\"\\\"\"\"\" R'\\'' f'{a}'; é = ...\n",
    ],
)
def test_the_python_rules_on_odd_code(python, text):
    assert is_valid(text)
    assert [(*t, t.line, t.column) for t in python.tokenize(text)] == pythons_tokens(text)


def test_an_unfinished_long_string_is_blamed_on_its_start(python):
    with pytest.raises(lm.LexError, match="line 1, column 5: rule STRING began"):
        python.scan('x = """a "b"\nc')


@only_311
def test_the_python_rules_agree_with_tokenize_on_the_examples(python, examples):
    text = (examples / "calculator.py").read_text(encoding="utf-8")
    assert [(*t, t.line, t.column) for t in python.tokenize(text)] == pythons_tokens(text)


@only_311
def test_the_python_rules_agree_with_tokenize_on_the_corpus(python):
    assert python.slow_rules == {}
    agreed = 0
    for number, text in enumerate(corpus("code")):
        try:
            expected = pythons_tokens(text)
            same = [(t.type, t.value, t.line, t.column) for t in python.tokenize(text)] == expected
        except (lm.LexError, tokenize.TokenError, SyntaxError):
            same = False
        assert same or not is_valid(text), number
        agreed += same
    assert agreed > 1200
