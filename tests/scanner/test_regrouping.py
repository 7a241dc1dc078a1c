"""Cutting and joining, against plain loops over the reference's spans."""

import random

import pyarrow as pa
import pytest
from reference import Unchecked, reference_spans, triples

from lexmill.scanner import RuleError, Scanner
from lexmill.scanner.compile.regrouping import Action, Cut, Joining
from lexmill.splitters.columns import split_column

pytestmark = pytest.mark.usefixtures("each_path")

RULES = ["[aé😀]+b😀", "[aé😀]+", "bbb", "b", " +"]
SPACE = 4
CUTS = [
    Cut(1, ((2, 0),)),
    Cut(1),
    Cut(2, ((1, 3), (1, 0))),
    Cut(3),
    Cut(SPACE),
]


def texts():
    rng = random.Random(0)
    pieces = [*"aé😀bbb  ?", "b😀"]
    yield from ("".join(rng.choices(pieces, k=k)) for k in [*range(40), 3000, 9000])
    yield from ("bbb" * 5000, "é" * 5000 + "b😀bbb", "a" + " " * 9000, "a " * 9000)


def assert_gives(scanner, text, expected):
    assert triples(scanner.scan(text)) == expected
    pieces = [text[start:end] for _, start, end in expected]
    assert split_column(scanner, [text, text], 1).to_pylist() == [pieces, pieces]


def test_matches_are_cut_and_renamed():
    scanner = Scanner(RULES, skip=[SPACE], keep_gaps=True, cuts=CUTS)
    for text in texts():
        expected = []
        for rule, start, end in reference_spans(RULES, text):
            if rule != SPACE:
                kind, tails = [*CUTS, Cut(scanner.gap)][rule]
                head = end - start - sum(length for length, _ in tails)
                for length, piece in [(head, kind), *tails]:
                    expected.append((piece, start, start + length))
                    start += length
        assert_gives(scanner, text, expected)


def two_words_and_a_b(words, kind):
    if kind == 2:
        return Action.PASS, None
    if words is None or (words == 2 and kind == 3):
        return Action.BEGIN, 0
    return Action.EXTEND, min(words + (kind == 1), 2)


def test_matches_are_joined_by_an_automaton_over_their_kinds():
    scanner = Scanner(RULES, skip=[SPACE], joining=Joining(None, two_words_and_a_b))
    for text in texts():
        expected, state = [], None
        for kind, start, end in reference_spans(RULES, text):
            if kind < SPACE:
                action, state = two_words_and_a_b(state, kind)
                if action != Action.PASS:
                    first = start if action == Action.BEGIN else expected.pop()[1]
                    expected.append((0, first, end))
        assert_gives(scanner, text, expected)


def test_cutting_invalid_utf8_loses_no_byte():
    rng = random.Random(0)
    scanner = Scanner(["(?s)...", "(?s)."], cuts=[Cut(0, ((1, 0), (1, 0))), Cut(0)])
    rows = [bytes(rng.choices(b"a\x80\xbf\xc3\xe2\xf0\xff", k=k)) for k in [*range(60), 9000]]
    column = pa.array(rows, pa.binary()).view(pa.string())
    unchecked = Unchecked(column)
    pieces = split_column(scanner, unchecked, 1).view(pa.list_(pa.binary())).to_pylist()
    assert [b"".join(row) for row in pieces] == rows


@pytest.mark.parametrize("length", [0, 2])
def test_a_cut_that_can_leave_an_empty_piece_is_refused(length):
    with pytest.raises(RuleError, match="empty piece"):
        Scanner(["ab+"], cuts=[Cut(0, ((length, 0),))])
