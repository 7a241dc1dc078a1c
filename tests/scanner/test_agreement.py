"""The scanner against a plain loop over `regex.match`, on `str` and on UTF-8."""

import random

import pyarrow as pa
import pytest
import regex
from generated_texts import documents
from public_data import CORPORA, corpus
from reference import LLM_PATTERNS, Unchecked, random_pattern, random_text, reference_spans, triples

from lexmill.scanner import RuleError, Scanner
from lexmill.scanner.compile import _machine as machine
from lexmill.scanner.compile import _pairing as pairing
from lexmill.splitters.columns import split_column

pytestmark = pytest.mark.usefixtures("each_path")

LONGER_THAN_A_BLOCK = 5000


def assert_agrees(patterns, texts, match="longest"):
    scanner = Scanner(patterns, match=match, keep_gaps=True)
    for text in texts:
        expected = reference_spans(patterns, text, match)
        assert triples(scanner.scan(text)) == expected, (patterns, match, text)
        pieces = [text[start:end] for _, start, end in expected]
        assert split_column(scanner, [text], 1).to_pylist() == [pieces], (patterns, match, text)
    return scanner


def random_rules(rng, count, beyond):
    patterns = []
    while len(patterns) < count:
        pattern = random_pattern(rng, beyond=beyond)
        try:
            Scanner([pattern])
            # The oracle backtracks, and takes for ever over some nested repeats.
            regex.findall(pattern, "".join(c * 400 for c in 'ab1 é"\n') + "ab" * 400, timeout=0.1)
        except (RuleError, TimeoutError):
            continue
        patterns.append(pattern)
    return patterns


@pytest.mark.parametrize("seed", range(12))
def test_random_rules_on_random_text(seed, monkeypatch):
    if seed % 3 == 2:
        # So few that most machines have states cut short.
        monkeypatch.setattr(machine, "SPARE_STATES", 0)
    if seed % 2:
        monkeypatch.setattr(pairing, "MOST_CELLS", 0)
    rng = random.Random(seed)
    for _ in range(25):
        patterns = random_rules(rng, rng.randint(1, 5), beyond=seed % 4 == 0)
        lengths = [0, 1, 2, 3, 5, 8, 20, 20, 150, LONGER_THAN_A_BLOCK]
        texts = [random_text(rng, length) for length in lengths]
        assert_agrees(patterns, texts, rng.choice(["longest", "first"]))


@pytest.mark.parametrize("seed", range(4))
def test_strings_and_comments_of_any_length_closed_or_not(seed):
    rng = random.Random(seed)
    rules = [r'"(?:[^"\\\n]|\\.)*"', r"(?s)/\*.*?\*/", r"(?s)'''.*?'''", r"\w+", r"[/*']", r"\s+"]
    pieces = ['"', "/*", "*/", "'''", "\\", "\n", " ", "a", "é" * 70, "word " * 40, "x" * 3000]
    texts = ["".join(rng.choices(pieces, k=60)) for _ in range(8)]
    assert not assert_agrees(rules, texts).fallbacks


@pytest.mark.parametrize("name", ["generated", *CORPORA])
@pytest.mark.parametrize("model", LLM_PATTERNS)
def test_language_model_patterns_on_the_corpora(model, name):
    scanner = Scanner([LLM_PATTERNS[model]])
    oracle = regex.compile(LLM_PATTERNS[model])
    texts = documents(24) if name == "generated" else corpus(name)[::12]
    assert not scanner.fallbacks
    for text, pieces in zip(texts, split_column(scanner, texts, None).to_pylist(), strict=True):
        assert pieces == oracle.findall(text)
        assert scanner.scan(text).ends.tolist() == [m.end() for m in oracle.finditer(text)]


@pytest.mark.parametrize(
    "pattern",
    [
        r"(?x) a \  b+  # a comment",
        r"(?x)[ #]+ | a{1,2} ?",
        r"a(?#note)+b",
        r"a(?i)b|c",
        r"(?i)a(?-i:b)",
        r"(?i)[k-s]+",
        r"(?ai)[k-s]+",
        r"(?a)\w+(?:\b)",
        r"(?P<name>a)(?<other>b)",
        r"a{|b{1|{}|c{,}d",
        r"[]a]+|[^]b]",
        r"[[:alpha:]]+|[\]\\]",
        r"\141\x62\u0063\U00000064|\N{DIGIT ONE}|\0|\pL",
        r"(?s).\.",
        r"a$",
        r"(?m)^a+$",
        r"\Aa|b\Z",
        r"\Ba|a\b",
        r"(?<![ab])c(?=\s+|$)",
        r"(|a)+b?.",
        r"(a*)*b",
        r"a{1,2}+a|b*+.",
        r"(?>a+)b",
    ],
)
def test_syntax_that_the_automaton_holds(pattern):
    rng = random.Random(0)
    pieces = [*"aaabbcdABCkKsK\u017f #{}1]\\.\n\0é", "abcd", "a b", "b{1"]
    texts = ["".join(rng.choices(pieces, k=rng.randrange(12))) for _ in range(300)]
    assert not assert_agrees([pattern], texts).fallbacks


@pytest.mark.parametrize(
    ("pattern", "reason"),
    [
        (r"""(["']).*?\1""", "back-reference"),
        (r"a(?=bc)", "look-around"),
        (r"(?<!ab)c", "look-around"),
        (r"(?>a|ab)c", "atomic"),
        (r"(a)?(?(1)b|c)", "only the regex package"),
        (r"\((?:[^()]|(?R))*\)", "only the regex package"),
        (r"(?:abc){s<=1}", "only the regex package"),
        (r"(?i)\p{Lu}|1", "only the regex package"),
        (r"[ab]*a[ab]{20}", "too many states"),
    ],
)
def test_syntax_beyond_it_still_works_and_is_named(pattern, reason):
    rng = random.Random(0)
    texts = ["".join(rng.choices("aaabbbc\"'()é", k=rng.randrange(40))) for _ in range(100)]
    scanner = assert_agrees(["[a-c]", pattern, "é+"], [*texts, "ab" * 40])
    assert list(scanner.fallbacks) == [1]
    assert reason in scanner.fallbacks[1]


@pytest.mark.parametrize(
    ("patterns", "text", "count"),
    [
        ([r"(?s)/\*.*?\*/", "/", r"\*", " "], "/* " * 300_000, 900_000),
        ([r"(?s)/\*.*?\*/", r"(?s)\{-.*?-\}", "(?s)."], "/*a{-é" * 150_000, 900_000),
        (["(a+)+b", "a"], "a" * 1_000_000, 1_000_000),
        (["(aaaaaaa)+b", "a"], "a" * 1_000_000, 1_000_000),
    ],
    ids=["unclosed comments", "two kinds of them", "nested repeat", "seven phases"],
)
def test_failing_tokens_do_not_make_time_quadratic(patterns, text, count):
    # A quadratic scan of any of these would take the best part of an hour.
    scanner = Scanner(patterns)
    assert not scanner.fallbacks
    assert len(scanner.scan(text)) == count


@pytest.mark.parametrize("count", [2000, 8191, 8192], ids=["many", "most", "past the machine"])
def test_hundreds_of_classes_and_thousands_of_rules(count):
    words = [chr(0x4E00 + n % 500) + chr(0x4E00 + n // 17) for n in range(count)]
    scanner = Scanner(words)
    assert not scanner.fallbacks
    assert scanner.scan(" ".join(words)).ids.tolist() == list(range(count))


@pytest.mark.parametrize("paired", [True, False])
def test_invalid_utf8_is_never_read_out_of_bounds(paired, monkeypatch):
    monkeypatch.setattr(pairing, "MOST_CELLS", pairing.MOST_CELLS * paired)
    rng = random.Random(0)
    scanner = Scanner([r"\w+", r'"[^"]*"'], keep_gaps=True)
    rows = [bytes(rng.choices(b'a"\x80\xbf\xc3\xe2\xf0\xff', k=k)) for k in [*range(60), 9000]]
    rows += [b"\x80" * 5000, b"a" + b"\x80" * 5000 + b"a"]
    column = pa.array(rows, pa.binary()).view(pa.string())
    unchecked = Unchecked(column)
    pieces = split_column(scanner, unchecked, 1).view(pa.list_(pa.binary())).to_pylist()
    assert [b"".join(row) for row in pieces] == rows
