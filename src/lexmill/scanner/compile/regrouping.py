"""Two ways to decide a boundary from more context than the one character that a rule can test.

A match can be cut into several spans, as `don't` is into `do` and `n't`. Or matches can be joined
into longer spans by a small automaton over their kinds, as words are into sentences. Both are
one pass over the spans, so time stays linear. `run/_regroup.pxd` has the tables' layouts.
"""

import enum
from array import array
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

from lexmill.scanner.compile.rules import CheckedRule
from lexmill.scanner.compile.tree import length_bounds
from lexmill.scanner.errors import RuleError

MAX_TAILS = 64


class Cut(NamedTuple):
    """A match becomes a span of `kind`, then one for each (length, kind) of `tails`.

    Lengths count characters; the first span has those that the tails leave.
    """

    kind: int
    tails: tuple[tuple[int, int], ...] = ()


class Action(enum.IntEnum):
    """What a match does to the span being joined. The first one taken must be BEGIN."""

    EXTEND = 0
    BEGIN = 1
    PASS = 2


class Joining(NamedTuple):
    """`step(state, kind)` gives a kept match's action and the next state, of finitely many.

    A joined span is of kind 0, and covers whatever lies between its matches.
    """

    start: Hashable
    step: Callable[[Any, int], tuple[Action, Hashable]]


def cut_table(rules: Sequence[CheckedRule], cuts: Sequence[Cut]) -> bytes:
    gap = len(rules)
    last_pieces: list[int] = []
    other_pieces: list[int] = []
    for rule, (kind, tails) in zip(rules, cuts, strict=True):
        lengths = [length for length, _ in tails]
        if tails and (min(lengths) < 1 or sum(lengths) >= length_bounds(rule.tree)[0]):
            raise RuleError(f"{rule.label} can be cut into an empty piece; shorten its tails")
        if len(tails) > MAX_TAILS:
            raise RuleError(f"{rule.label} is cut in more than {MAX_TAILS} places; use fewer")
        piece = [kind, 0, 0, 0]
        for earlier, (length, tail_kind) in enumerate(tails, 1):
            row = gap + 1 + len(other_pieces) // len(piece)
            other_pieces += piece
            piece = [tail_kind, length, earlier, row]
        last_pieces += piece
    return array("i", [*last_pieces, gap, 0, 0, 0, *other_pieces]).tobytes()


def join_table(joining: Joining, kinds: int) -> bytes:
    states = [joining.start]
    rows = {joining.start: 0}
    table: list[int] = []
    for state in states:
        for action, following in map(joining.step, [state] * kinds, range(kinds)):
            if following not in rows:
                rows[following] = len(states) * kinds
                states.append(following)
            table += rows[following], action
    return array("i", table).tobytes()
