import io
import itertools
import random
import tracemalloc

import pytest
import regex
from reference import random_pattern, random_text

import lexmill as lm
from lexmill.scanner import Scanner
from lexmill.scanner.compile.tree import UNLIMITED

pytestmark = pytest.mark.usefixtures("each_path")

WORDS = lm.Lexer({"ID": "[a-z]+", "WS": r"\s+"}, skip=["WS"])


def described(tokens):
    return [(*token, token.start, token.end, token.line, token.column) for token in tokens]


class Pieces:
    def __init__(self, pieces):
        self.pieces = iter(pieces)

    def read(self, size):
        return next(self.pieces, "")


def test_a_token_may_come_in_pieces():
    assert list(WORDS.tokenize(Pieces(["al", "pha"]))) == [("ID", "alpha")]
    assert list(WORDS.tokenize(Pieces([]))) == []


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_file_gives_the_tokens_and_places_of_its_text(python, examples, trickle, line_end):
    code = (examples / "calculator.py").read_text(encoding="utf-8")
    text = (code * 30).replace("\n", line_end) + "x = '😀' + é"
    expected = described(python.tokenize(text))
    assert described(python.tokenize(io.StringIO(text, newline=""))) == expected
    assert described(python.tokenize(trickle(text, [1, 333, 50]))) == expected


@pytest.mark.parametrize(
    "string",
    [
        r'"""[^"]*"""|""',
        r'("""|")[^"]*\1',
        r'(?x) ("""|") [^"]* \1  # the same quote',
        r'"""(?=[^"]*""")|"',
        r'"(?:[^"]++|(?R))*"',
    ],
)
def test_a_long_match_is_not_cut_short_at_a_window(string):
    lexer = lm.Lexer({"STRING": string, "OTHER": '[^"]+'}, errors="token")
    text = 'a """' + "b" * 300_000 + '""" c'
    assert described(lexer.tokenize(io.StringIO(text))) == described(lexer.tokenize(text))


def test_anchors_see_past_a_window(trickle):
    rules = {"FIRST": r"\Aa", "LAST": "a$", "AFTER": "(?<=a\n)a", "A": "a", "N": "\n"}
    lexer = lm.Lexer(rules)
    text = "aa\n" * 900
    assert list(lexer.tokenize(trickle(text, [3]))) == list(lexer.tokenize(text))


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        (r"(?<=<a{3000})b", "<" + "a" * 3000 + "b"),
        (r"(?<=(?<=<a{900})a{900})b", "<" + "a" * 1800 + "b"),
        (r"(?<=<a*)b", "<" + "a" * 3000 + "b"),
        (r"(?<!<a*)b", "<" + "a" * 3000 + "b"),
        (r"(?<=\Aa*)b", "<" + "a" * 3000 + "b"),
        (r"(?x)(?< =<a*)b", "<" + "a" * 3000 + "b"),
        (r"(a)(?<=<\1*)b", "<" + "a" * 3000 + "b"),
        (r"\Ga(?=a*b)", "a" * 3000 + "b"),
        (r"\X(?=!)", "🇳" * 3002 + "!"),
        (r"<(?=a{999}\Z)", "<" + "a" * 3000),
        (r"<(?=a{999}\b)", "<" + "a" * 3000),
        (r"<(?=a{998}$)", "<" + "a" * 998 + "\n" + "a" * 2000),
        (r"<(?=(a)+(?!\Zb^))(?!\1*+b)", "<" + "a" * 3000 + "b"),
        (r"<(?=(?:(a)+(?<!^b))\b)", "<" + "a" * 3000 + "b"),
    ],
    ids=lambda value: value[:30],
)
def test_a_slow_rule_sees_as_far_in_a_file_as_in_its_text(pattern, text, trickle):
    lexer = lm.Lexer({"SLOW": pattern, "OTHER": "(?s:.)"})
    for size in (1000, 333):
        assert described(lexer.tokenize(trickle(text, [size]))) == described(lexer.tokenize(text))


def test_a_slow_rule_that_says_it_has_seen_enough_has():
    rng = random.Random(0)
    checked = 0
    for _ in range(600):
        first, *rest = (random_pattern(rng, rng.randint(0, 2)) for _ in range(4))
        anchor = rng.choice(["", "$", r"\b", r"\B", r"\Z", "^"])
        opener = rng.choice(["(?=", "(?!", "(?<=", "(?<!", "(?>"])
        pattern = f"(?s:.){first}{opener}{rest[0]}{anchor}{rest[1]}){rest[2]}"
        scanner = Scanner([pattern])
        if not scanner.fallbacks or (behind := scanner.reaches[0].behind) == UNLIMITED:
            continue
        match, text = regex.compile(pattern).match, random_text(rng, 16)
        for start, end in itertools.combinations(range(len(text)), 2):
            origin = max(start - behind, 0)
            window, whole = text[origin:end], match(text, start)
            if not scanner.reads_to_end(0, window, start - origin):
                part = match(window, start - origin)
                assert (part and part[0]) == (whole and whole[0]), (pattern, text, start, end)
                checked += 1
    assert checked > 10_000


def test_a_rule_that_looks_back_a_known_way_keeps_the_file_streaming():
    lexer = lm.Lexer({"AFTER": r"(?<=a.{2000})b\b", "OTHER": "."})
    endless = Pieces(itertools.repeat("a" + " " * 2000 + "b "))
    types = [token.type for token in itertools.islice(lexer.tokenize(endless), 2003 * 20)]
    assert types.count("AFTER") == 20


def test_errors_name_the_file_and_read_as_on_the_whole_text(script, tmp_path):
    path = tmp_path / "long.txt"
    text = "a b\n" * 50_000 + "x = ?; { y\n" + "c " * 100_000 + "? d"
    path.write_text(text)
    with path.open() as file:
        errors = list(map(str, script.find_errors(file)))
    assert errors == list(map(str, script.find_errors(text, file=path)))
    assert errors[2].splitlines() == [
        f"{path}: line 50001, column 8: the text ends inside mode main, which began here; close it",
        "    x = ?; { y",
        "           ^",
    ]
    with pytest.raises(lm.LexError, match=r"^a\.txt: line 1, column 2"):
        WORDS.scan("a?", file="a.txt")


def test_memory_is_bounded(python):
    piece = "if x:\n    y = (1,\n 'two')  # three\n" * 1000
    tracemalloc.start()
    count = sum(1 for _ in python.tokenize(Pieces(itertools.repeat(piece, 150))))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 150 * 1000 * 14
    assert peak < 1_000_000


def test_a_huge_token_in_small_pieces_takes_linear_time():
    (token,) = WORDS.tokenize(Pieces(itertools.repeat("a" * 100, 100_000)))
    assert token.end == 10_000_000


def test_what_is_no_text_file_is_refused(tmp_path):
    path = tmp_path / "latin.txt"
    path.write_bytes(b"caf\xe9 noir")
    with pytest.raises(TypeError, match="open it first"):
        WORDS.tokenize(path)
    with path.open("rb") as file, pytest.raises(TypeError, match="open it in text mode"):
        list(WORDS.tokenize(file))
    with path.open(encoding="utf-8") as file, pytest.raises(ValueError, match=r"latin\.txt is not"):
        list(WORDS.tokenize(file))


def test_more_rules_than_the_machine_can_name():
    lexer = lm.Lexer({f"K{number}": [f"k{number};"] for number in range(8300)})
    tokens = lexer.tokenize(io.StringIO("k8299;k7;" * 100))
    assert [token.type for token in tokens] == ["K8299", "K7"] * 100
