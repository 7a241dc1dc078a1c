"""Damaged and outsized patterns: each gives what `regex` does, or a `RuleError`."""

import os
import random
import signal
import threading
import time

import pytest
import regex
from reference import random_pattern, random_text, reference_spans, triples

import lexmill as lm
from lexmill.core.threads import map_in_order
from lexmill.scanner import RuleError, Scanner
from lexmill.scanner.compile import backtracking

pytestmark = pytest.mark.usefixtures("each_path")

PIECES = r"""
    (?: (?= (?! (?<= (?<! (?> (?i) (?x) (?s) (?m) (?a) (?-i: (?i: (?x: (?# (?P<n> (?P=n) (?(1) (?|
    a(?R)? b(?1)? a(?&n) (?V1) (?f) (?w) (?u) (*SKIP) (*FAIL) {e<=1} {2} {1,} {,2}
    \1 \b \B \A \Z \z \G \K \X \R \h \m \N{SPACE} \0 \141 \x4 \u00e9 \pL \p{Lu} \P{^L}
    [^ [] [a- -a] [\w- [\b] [\d-] [[:alpha:]] [a-c] [--] [\]] [\-a] [+--] [\x61-\x63] &&
"""
SCRAPS = [*"()[]{}|\\^$.*+?-,#:<>=!& \n0129abkxPé", *PIECES.split()]


def damaged(rng):
    pattern = random_pattern(rng, rng.randint(0, 3), beyond=True)
    for _ in range(rng.randint(0, 3)):
        place = rng.randint(0, len(pattern))
        scrap = rng.choice(SCRAPS) * (rng.random() < 0.85)
        pattern = pattern[:place] + scrap + pattern[place + (rng.random() < 0.3) :]
    return pattern


def check_damaged_pattern(rng):
    """Returns whether the pattern was taken."""
    pattern = damaged(rng)
    patterns = rng.sample([pattern, "[ab]+", r"\w"], 3) if rng.random() < 0.5 else [pattern]
    match = rng.choice(["longest", "first"])
    try:
        scanner = Scanner(patterns, match=match, keep_gaps=True)
    except RuleError as error:
        if "malformed" in str(error):
            with pytest.raises(Exception):  # noqa: B017, PT011
                regex.compile(pattern)
        return False
    for length in (1, 3, 8, 14):
        own = "".join(rng.choices(pattern, k=length))
        for text in (own, random_text(rng, length)):
            expected = reference_spans(patterns, text, match)
            assert triples(scanner.scan(text)) == expected, (patterns, match, text)
    return True


@pytest.mark.parametrize("seed", range(3))
def test_damaged_patterns(seed):
    rng = random.Random(seed)
    assert sum(check_damaged_pattern(rng) for _ in range(400)) > 100


@pytest.mark.parametrize(
    ("patterns", "message"),
    [
        (["(" * 101 + "a" + ")" * 101], "too deeply"),
        (["(" * 100_000 + "a" + ")" * 100_000], "too deeply"),
        ([r"\K" + "(?:" * 5000 + "a" + ")" * 5000], "too deeply"),
        (["(?:" * 40 + "a" + "b)+" * 40], "repeats itself"),
        (["a{99999999999999999999}"], "repeats itself"),
        ([r"\K(?:(?:a{1000}){1000}){1000}"], "repeats itself"),
        (["(?x)((a{1 000}) {1000} ) { 1000 }"], "repeats itself"),
        (["a{1000}{1000}{1000}"], "repeats itself"),
        (["a{1,99999999999999999999}"], "malformed"),
        (["a" * 10_000_001], "past 10,000,000 characters"),
        (["[a" * 30_000], "malformed"),
    ],
    ids=range(11),
)
def test_outsized_patterns_are_refused(patterns, message):
    with pytest.raises(RuleError, match=message):
        Scanner(patterns)


@pytest.mark.parametrize(
    "pattern",
    [
        *("a(?!)|b", r"[^\p{L(a}]", r"\p{a+}", r"\N{a+}", r"(?x)\x6 1", r"(?x)\0 61"),
        *("[[::alpha:]]", "[[:sc:latin:]]+"),
    ],
)
def test_what_fuzzing_found(pattern):
    text = "ab)p{aa}N{aa}1\x0061"
    assert triples(Scanner([pattern], keep_gaps=True).scan(text)) == reference_spans(
        [pattern], text
    )


def test_the_deepest_nesting_allowed_works():
    assert len(Scanner(["(?:a|c" * 100 + "a" + "b?)??d" * 100]).scan("d ad")) == 2


def test_too_many_different_characters_are_refused():
    with pytest.raises(RuleError, match="more than 20,000 different"):
        lm.Lexer({"WORD": [chr(0x4E00 + n) for n in range(20_001)]})


def test_sets_that_overlap_in_too_many_ways_are_refused():
    with pytest.raises(RuleError, match="overlap in more than"):
        Scanner([f"[{chr(0x4E00 + n)}-\u9fff]x" for n in range(1500)], well_formed=True)


def test_only_the_rule_that_needs_too_many_states_is_slow():
    words = [f"k{n}x" for n in range(3000)]
    lexer = lm.Lexer({"KEY": words, "FAR": "[ab]*a[ab]{30}!", "NAME": r"\w+"})
    assert list(lexer.slow_rules) == ["FAR"]


def test_a_pattern_that_reads_by_a_back_reference_is_not_empty():
    assert lm.Splitter.matching(r"(?=(a+))\1").split("aab a") == ["aa", "a"]


def test_a_slow_rule_is_asked_only_where_its_prefilter_matches(monkeypatch):
    asked = []
    matcher = backtracking.matcher

    def recording(*arguments):
        match = matcher(*arguments)
        return lambda text, position: asked.append(position) or match(text, position)

    monkeypatch.setattr(backtracking, "matcher", recording)
    scanner = Scanner([r"\w+(?= *\()", r"<(?:[^<>]|(?R))*>", r"\w+", "."])
    ids = scanner.scan("one two (three) <a<b>> x").ids.tolist()
    assert ids == [2, 3, 0, 3, 3, 2, 3, 3, 1, 3, 2]
    assert asked == [4, 16]


ENDLESS = r"(a|aa)+\1b"


def test_endless_backtracking_is_an_error(monkeypatch):
    monkeypatch.setattr(backtracking, "PATIENCE", 0.1)
    with pytest.raises(RuleError, match="rule SLOW backtracks for more than"):
        lm.Lexer({"SLOW": ENDLESS}).scan("a" * 200)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(
    ("pattern", "length"), [(ENDLESS, 200), (r"(a)a*\1b", 300_000)], ids=["endless", "quadratic"]
)
def test_backtracking_stops_at_ctrl_c(pattern, length, threads):
    split = lm.Splitter.matching(pattern).split
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
    start = time.process_time()
    with pytest.raises(KeyboardInterrupt):
        list(map_in_order(split, ["a" * length] * 2, threads))
    assert time.process_time() - start < backtracking.PATIENCE / 2
