import copy
import inspect
import pickle
import random
import re
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest
import regex
from reference import random_text, reference_spans, triples

import lexmill as lm

ARITHMETIC = {
    "NAME": r"[a-zA-Z_]\w*",
    "NUM": r"\d+",
    "ADD": r"\+",
    "MUL": r"\*",
    "EQ": "=",
    "WS": r"\s+",
}
WORDS = {"ID": "[a-z]+", "STRING": r'"[^"\n]*"', "WS": r"\s+"}


def types(rules, text, **options):
    return " ".join(token.type for token in lm.Lexer(rules, **options).tokenize(text))


def test_arithmetic():
    assert types(ARITHMETIC, "total = 1 + 2 * 3") == "NAME WS EQ WS NUM WS ADD WS NUM WS MUL WS NUM"
    assert types(ARITHMETIC, "val=1+2") == "NAME EQ NUM ADD NUM"
    assert types(ARITHMETIC, "") == ""


@pytest.mark.parametrize(
    ("rules", "text", "expected"),
    [
        ({"INT": r"\d+", "FLOAT": r"\d+\.\d+", "DOT": r"\."}, "2.75", "FLOAT"),
        ({"INT": r"\d+", "FLOAT": r"\d+\.\d+", "DOT": r"\."}, "2..7", "INT DOT DOT INT"),
        ({"ON": "on", "ID": "[a-z]+"}, "on online", "ON ID"),
        ({"EQ": "=", "EQEQ": "=="}, "==", "EQEQ"),
        ({"K": "(?i)from", "LOW": "[a-z]+", "UP": "[A-Z]+"}, "FROM from TO", "K K UP"),
        ({"K": re.compile("from", re.I), "R": regex.compile("t o", regex.X)}, "FROM to", "K R"),
        ({"OB": "order by", "ID": "[a-z]+"}, "order by order", "OB ID"),
        ({"ID": r"\w+"}, "re\u0301sume\u0301", "ID"),
    ],
)
def test_longest_match_then_earliest_rule(rules, text, expected):
    assert types({**rules, "WS": " "}, text, skip=["WS"]) == expected


def test_match_first():
    assert types({"ON": "on", "ID": "[a-z]+"}, "online", match="first") == "ON ID"


def test_a_token_is_a_pair_with_a_place():
    token = list(lm.Lexer(ARITHMETIC, skip="WS").tokenize("x\n  total"))[1]
    kind, value = token
    assert repr(token) == "Token(type='NAME', value='total')"
    assert token == (kind, value) == ("NAME", "total") == lm.Token("NAME", "total")
    assert token != ("NAME", "x")
    assert (token[0], token[-1], len(token), hash(token)) == (kind, value, 2, hash((kind, value)))
    for same in (token, pickle.loads(pickle.dumps(token)), copy.copy(token)):
        assert (same.start, same.end, same.line, same.column) == (4, 9, 2, 3)
    with pytest.raises(AttributeError):
        token.value = "other"


def test_tokens_and_places_agree_with_a_plain_loop_in_any_order():
    rng = random.Random(0)
    rules = {"WORD": r"\w+", "CR": r"\r", "LF": r"\n", "WS": " +"}
    lexer = lm.Lexer(rules, skip=["WS"], errors="token")
    for length in [0, 1, 7, 40, 9000] * 8:
        text = random_text(rng, length)
        expected = [span for span in reference_spans(rules.values(), text) if span[0] != 3]
        assert triples(lexer.scan(text)) == expected
        line_starts = [0, *(found.end() for found in re.finditer(r"\r\n|\r|\n", text))]
        pairs = list(zip(lexer.tokenize(text), expected, strict=True))
        for token, (kind, start, end) in pairs[:50] + rng.sample(pairs, min(len(pairs), 50)):
            passed = [offset for offset in line_starts if offset <= start]
            assert (*token, token.start, token.end) == (
                lexer.types[kind],
                text[start:end],
                start,
                end,
            )
            assert (token.line, token.column) == (len(passed), start - passed[-1] + 1)


@pytest.mark.parametrize("run", [lambda lexer, text: list(lexer.tokenize(text)), lm.Lexer.scan])
def test_unmatched_text_is_shown_with_a_caret(run):
    with pytest.raises(lm.LexError) as caught:
        run(lm.Lexer(WORDS), "a\n  bb   $\nc")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.line, error.column, error.offset) == (2, 8, 9)
    assert str(error).splitlines() == [
        "line 2, column 8: no rule matches '$'; remove it, or add a rule for it",
        "      bb   $",
        "           ^",
    ]


def test_tokens_before_an_error_are_delivered():
    tokens = lm.Lexer(WORDS).tokenize("a$")
    assert next(tokens) == ("ID", "a")
    with pytest.raises(lm.LexError):
        next(tokens)


def test_the_excerpt_is_short_harmless_and_aligned():
    with pytest.raises(lm.LexError) as caught:
        lm.Lexer(WORDS).scan("a" * 9000 + '"中"\t\x1b[2J' + "b" * 9000)
    _, line, caret = str(caught.value).split("\n")
    assert "\x1b" not in str(caught.value)
    assert len(line) < 140
    assert caret.index("^") == line.index(r"\x1b") + 1


@pytest.mark.parametrize("string", [r'"[^"\n]*"', r"""(["']).*?\1"""])
def test_an_unfinished_string_is_blamed_on_its_quote(string):
    with pytest.raises(lm.LexError, match=r"column 5: rule STRING began .* did not finish"):
        lm.Lexer({**WORDS, "STRING": string, "EQ": "="}).scan('x = "abc')


def test_error_tokens():
    assert types(WORDS, "a $ b ? c", skip=["WS"], errors="token") == "ID ERROR ID ERROR ID"
    text = "a" + '$"' + "$" * 9000
    assert list(lm.Lexer(WORDS, errors="token").tokenize(text))[1:] == [("ERROR", text[1:])]


@pytest.mark.parametrize(
    ("rules", "options", "message"),
    [
        (
            {"ID": "[a-z]+", "IF": "if"},
            {},
            "rule IF can never win against rule ID.*'if'.*put it first",
        ),
        ({"EQ": "=", "EQEQ": "=="}, {"match": "first"}, "EQEQ can never win against rule EQ"),
        ({"A": "a", "B": "b", "AB": "[ab]"}, {}, "AB can never win"),
        ({"A": r"a\bb"}, {}, "A can never win: it matches no text"),
        ({"A": "a(?=b)", "AB": "ab"}, {}, "A can never win"),
        ({"N": r"\d*"}, {}, "N can match empty text"),
        ({"N": "(?=a)"}, {}, "N can match empty text"),
        ({"N": "(?=ab)"}, {}, "N can match empty text"),
        ({"N": r"\X*"}, {}, "N can match empty text"),
        ({"N": ""}, {}, "N can match empty text"),
        ({"P": "("}, {}, "P is malformed.*backslash"),
        ({"P": "+"}, {}, "P is malformed"),
        ({"P": r"\p{Nonesuch}"}, {}, "P is malformed"),
        ({"P": "a{999999999}"}, {}, "P repeats itself to more than"),
        ({"P": "(" * 5000 + "a" + ")" * 5000}, {}, "P nests its groups too deeply"),
        ({"P": b"a"}, {}, "P must be a regular expression"),
        ({}, {}, "dict of names and patterns"),
        ({"A": "a"}, {"skip": ["WS"]}, "'WS', which is no rule; the rules are A"),
    ],
)
def test_bad_rules_are_refused(rules, options, message):
    with pytest.raises(lm.RuleError, match=message):
        lm.Lexer(rules, **options)


@pytest.mark.parametrize("option", ["errors", "match"])
def test_bad_options_are_refused(option):
    with pytest.raises(ValueError, match=f"{option} must be"):
        lm.Lexer(WORDS, **{option: "ignore"})


def test_bytes_are_refused():
    with pytest.raises(TypeError, match="decode it first"):
        lm.Lexer(WORDS).tokenize(b"a")


def test_slow_rules_are_named():
    assert lm.Lexer(WORDS).slow_rules == {}
    assert lm.Lexer({"TWICE": r"(.)\1", **WORDS}).slow_rules == {"TWICE": "a back-reference"}


def test_a_huge_string_takes_memory_near_its_size():
    text = '"' + "some text " * 1_000_000 + '"'
    lexer = lm.Lexer(WORDS)
    tracemalloc.start()
    tokens = list(lexer.tokenize(text + " a"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert tokens[0] == ("STRING", text)
    assert peak < 2.1 * len(text)


def test_a_lexer_pickles_and_is_shared_by_threads():
    lexer = pickle.loads(pickle.dumps(lm.Lexer(ARITHMETIC, skip=["WS"], errors="token")))
    texts = [f"x{n} = {n} $ " * 3000 for n in range(16)]

    def both(text):
        return list(lexer.tokenize(text)), triples(lexer.scan(text))

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(both, texts)) == list(map(both, texts))
    assert both(texts[0])[0][:4] == [("NAME", "x0"), ("EQ", "="), ("NUM", "0"), ("ERROR", "$")]


def test_a_tokens_type_and_value_are_read_only_slots():
    """If not, Cython has moved the fields, and a loop over tokens has become slower."""
    for name in ("type", "value"):
        assert inspect.ismemberdescriptor(vars(lm.Token)[name])
        with pytest.raises(AttributeError):
            setattr(lm.Token("A", "a"), name, "b")


def test_a_small_lexer_imports_nothing_heavy():
    program = (
        "import sys, lexmill; next(lexmill.Lexer({'A': 'a'}).tokenize('a'));"
        "print({'numpy', 'scipy', 'pyarrow', 'wcwidth', 'huggingface_hub'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
