"""Sorts the code points into equivalence classes: those that no rule tells apart share one."""

import functools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate

from lexmill.scanner.compile.charsets import CODE_POINTS, Bounds, content
from lexmill.scanner.compile.tree import EDGE, FINAL_NEWLINE, NEWLINE, Chars
from lexmill.scanner.errors import RuleError

# Time and memory grow with the square of either number.
MAX_SETS = 20_000
MAX_CLASSES = 20_000
MAX_OVERLAPS = 1_000_000
_PSEUDO = (EDGE, FINAL_NEWLINE)


class Alphabet:
    """The classes for some character sets. A set of classes is an int with a bit for each.

    `runs` lists (first code point, class) in order. Two classes follow the real ones:
    `final_newline`, which is "\\n" as the text's last character, and `edge`, for no character.
    """

    def __init__(self, sets: Iterable[Chars]) -> None:
        real = [chars for chars in dict.fromkeys([NEWLINE, *sets]) if chars not in _PSEUDO]
        _check_count(len(real), MAX_SETS, "use more than {:,} different characters and sets")
        classes: dict[int, int] = {}
        self.runs: list[tuple[int, int]] = []
        self.samples: list[str] = []
        for bound, members in _memberships(real):
            number = classes.setdefault(members, len(classes))
            self.runs.append((bound, number))
            if number == len(self.samples):
                self.samples.append(chr(bound))
                _check_count(len(classes), MAX_CLASSES, "tell apart more than {:,} characters")

        self.final_newline = len(classes)
        self.edge = len(classes) + 1
        self.size = len(classes) + 2
        self.everything = (1 << self.size) - 1
        self.samples += ["\n", ""]
        self.masks = dict.fromkeys(real, 0)
        newline = next(members for members in classes if members & 1)
        for members, number in [*classes.items(), (newline, self.final_newline)]:
            for index in bits(members):
                self.masks[real[index]] |= 1 << number
        self.masks[EDGE] = 1 << self.edge
        self.masks[FINAL_NEWLINE] = 1 << self.final_newline

    def union(self, sets: Iterable[Chars]) -> int:
        return functools.reduce(int.__or__, map(self.masks.__getitem__, sets), 0)


def bits(mask: int) -> list[int]:
    found = []
    while mask:
        lowest = mask & -mask
        found.append(lowest.bit_length() - 1)
        mask ^= lowest
    return found


def _memberships(sets: list[Chars]) -> Iterator[tuple[int, int]]:
    """Each code point at which something changes, with a bit for each set that holds it."""
    users: defaultdict[Bounds, int] = defaultdict(int)
    negations = 0
    for index, chars in enumerate(sets):
        parts, negated = content(chars)
        negations |= negated << index
        for part in parts:
            users[part] |= 1 << index
    toggles = {0: 0}
    for index, part in enumerate(users):
        bit = 1 << index
        for bound in part:
            toggles[bound] = toggles.get(bound, 0) ^ bit
    toggles.pop(CODE_POINTS, None)

    users_of = list(users.values())

    @functools.cache
    def members(inside: int) -> int:
        return functools.reduce(int.__or__, map(users_of.__getitem__, bits(inside)), 0) ^ negations

    bounds = sorted(toggles)
    insides = list(accumulate(map(toggles.__getitem__, bounds), int.__xor__))
    overlaps = sum(inside.bit_count() + negations.bit_count() for inside in set(insides))
    _check_count(overlaps, MAX_OVERLAPS, "have sets that overlap in more than {:,} ways")
    return zip(bounds, map(members, insides), strict=True)


def _check_count(count: int, limit: int, excess: str) -> None:
    if count > limit:
        raise RuleError(f"the rules {excess.format(limit)}; gather them into fewer sets")
