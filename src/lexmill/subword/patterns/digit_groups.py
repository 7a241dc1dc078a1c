r"""Recognizes the patterns that group digits from the right, which no automaton holds.

They look ahead to the end of the number, so a backtracking engine takes quadratic time. Here the
scanner matches the whole run of digits, and `pretokenize/_digit_split.py` cuts it.

    pattern                           matches               parts of a123b1234567c
    \d{1,3}(?=(?:\d{3})*(?!\d))       EVERY_GROUP           a 123 b 1 234 567 c
    \d{1,3}(?=(?:\d{3})+(?!\d))       ALL_BUT_LAST_GROUP    a123b 1 234 567c
    (?=(?:\d{3})+(?!\d))              EMPTY_BEFORE_GROUPS   a 123b1 234 567c

Any set can stand for `\d`, and for `(?!\d)` any test of one character that fails within a run.
"""

import re
from typing import NamedTuple

from lexmill.scanner.compile.alphabet import Alphabet, bits
from lexmill.scanner.compile.syntax import parse
from lexmill.scanner.compile.tree import Chain, Chars, Look, Node, Repeat, Survey, children
from lexmill.subword._constants import ALL_BUT_LAST_GROUP, EMPTY_BEFORE_GROUPS, EVERY_GROUP
from lexmill.subword.patterns.alternatives import alternatives_of, needs_regex

# What `head` and `end` mean is checked on their trees.
_FORM = r"""(?sx) (?P<head>[^()]* | \((?:\?:)?[^()]+\)) \(\?= \((?:\?[:>])?
    (?P<digit>\\d | \\p\{[^}]+\} | \[(?:\\.|[^\\\]])+\])
    (?: \{(?P<size>[1-9][0-9]{0,3})\} | (?P<more>(?P=digit)*) )
    \) (?P<repeat>[*+])[?+]? (?P<end>.+) \)"""


class DigitGroups(NamedTuple):
    """`digit` is the set's pattern, `matched` a constant above, and `kind` the rule for runs."""

    digit: str
    size: int
    matched: int
    kind: int = 0


def find_digit_groups(alternatives: list[str]) -> tuple[str, DigitGroups, list[str]] | None:
    """A rule for the runs, how to cut them, and the alternatives that are to follow that rule."""
    for index, alternative in enumerate(alternatives):
        if found := _read(alternative):
            run, groups = found
            earlier, later = alternatives[:index], alternatives[index + 1 :]
            # An earlier alternative has its chance at the start of every group.
            if _first_at_digit(earlier, groups.digit):
                return None
            # A later one has it at each group that this one leaves unmatched.
            if groups.matched != EVERY_GROUP and (rival := _first_at_digit(later, groups.digit)):
                if groups.matched != ALL_BUT_LAST_GROUP or not _takes_group(rival, groups):
                    return None
                groups = groups._replace(matched=EVERY_GROUP)
            return run, groups, earlier + later
    return None


def splits_before_groups(alternative: str) -> bool:
    found = _read(alternative)
    return found is not None and found[1].matched == EMPTY_BEFORE_GROUPS


def is_subset(digit: str, numeral: str) -> bool:
    """Whether every character of the first set is in the second."""
    return _first_at_digit([f"(?!{numeral}){digit}"], digit) is None


def _read(alternative: str) -> tuple[str, DigitGroups] | None:
    if not (form := re.fullmatch(_FORM, alternative)):
        return None
    digit, end = form["digit"], form["end"]
    size = int(form["size"] or 1 + len(form["more"]) // len(digit))
    chars = parse(digit)
    if form["head"] and parse(form["head"]) == Repeat(chars, 1, size):
        matched = EVERY_GROUP if form["repeat"] == "*" else ALL_BUT_LAST_GROUP
    elif not form["head"] and form["repeat"] == "+":
        matched = EMPTY_BEFORE_GROUPS
    else:
        return None
    test = f"(?={end})"
    if not isinstance(chars, Chars) or needs_regex(test):
        return None
    # The look-ahead must neither close nor branch within `end`.
    if needs_regex(end) or alternatives_of(end) != [end]:
        return None

    tree = parse(test)
    alphabet = Alphabet([chars, *Survey(tree).sets])
    digits = alphabet.masks[chars]
    ends = {_step(tree, alphabet, 1 << last, alphabet.everything)[1] for last in bits(digits)}
    if any(following & digits for following in ends):
        return None
    ends_any_run = ends == {alphabet.everything & ~digits}
    return f"{digit}+{'' if ends_any_run else test}", DigitGroups(digit, size, matched)


def _first_at_digit(alternatives: list[str], digit: str) -> Node | None:
    """The first of them whose match may begin with a digit."""
    trees = list(map(parse, alternatives))
    [chars] = Survey(parse(digit)).sets
    alphabet = Alphabet([chars, *Survey(Chain(tuple(trees))).sets])
    digits = alphabet.masks[chars]
    return next((t for t in trees if any(_step(t, alphabet, alphabet.everything, digits))), None)


def _takes_group(tree: Node, groups: DigitGroups) -> bool:
    r"""Whether it matches the last group of a run, whole, as `\d+` does."""
    match tree:
        case Repeat(chars, 1, most, lazy=False):
            return chars == parse(groups.digit) and (most is None or most >= groups.size)
    return False


def _step(node: Node, alphabet: Alphabet, before: int, ahead: int) -> tuple[int, int]:
    """Of the classes `ahead`, those that it may read first, and those before which it may be empty.

    The character before it is of a class in `before`.
    """
    match node:
        case Chars():
            return ahead & alphabet.masks[node], 0
        case Look(chars, behind, negated):
            mask = alphabet.masks[chars] ^ (alphabet.everything * negated)
            return 0, ahead * bool(before & mask) if behind else ahead & mask
    is_chain = isinstance(node, Chain)
    read = 0
    empty = ahead if is_chain or (isinstance(node, Repeat) and not node.least) else 0
    for child in children(node):
        child_read, child_empty = _step(child, alphabet, before, empty if is_chain else ahead)
        read |= child_read
        empty = child_empty if is_chain else empty | child_empty
    return read, empty
