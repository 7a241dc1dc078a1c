"""Sorts the code points into classes: those that no rule tells apart share one."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterable

import regex

from lexmill.scanner.kernels.text import code_point_range
from lexmill.scanner.tree import EDGE, FINAL_NEWLINE, NEWLINE, Chars

CODE_POINTS = 0x110000
# No character past the Kelvin sign is another case of an ASCII letter.
_PAST_ASCII_CASES = 0x2200
_LISTED_RANGES = re.compile(r"\[\^?(?:\\U[0-9A-F]{8}-\\U[0-9A-F]{8})+\]")
_UNICODE_SYNTAX = re.compile(r"\\[^\Wabfnrtv]|\[:")
_LISTED_LETTERS = re.compile(r"\[\w+\]")
# From the fifth plane on, a property changes only at a plane's edges and among the tags.
_FAR_PLANES = 0x40000
_FAR_CHANGES = sorted(
    {*range(0xE0000, 0xE1001)}
    | {plane + edge for plane in range(_FAR_PLANES, CODE_POINTS, 0x10000) for edge in (0, 0xFFFE)}
)
_NAMES_FAR_POINT = re.compile(r"\\[NU]|[\U00040000-\U0010ffff]")


class Alphabet:
    """The classes for some character sets. A set of classes is an int with a bit for each.

    `runs` lists (first code point, class) in order. Two classes follow the real ones:
    `final_newline`, which is "\\n" as the text's last character, and `edge`, for no character.
    """

    def __init__(self, sets: Iterable[Chars]) -> None:
        real = [chars for chars in dict.fromkeys([NEWLINE, *sets]) if chars not in _PSEUDO]
        toggles: defaultdict[int, int] = defaultdict(int, {0: 0})
        for index, chars in enumerate(real):
            for bound in _bounds(chars):
                toggles[bound] ^= 1 << index
        toggles.pop(CODE_POINTS, None)

        classes: dict[int, int] = {}
        self.runs: list[tuple[int, int]] = []
        self.samples: list[str] = []
        members = 0
        for bound in sorted(toggles):
            members ^= toggles[bound]
            number = classes.setdefault(members, len(classes))
            self.runs.append((bound, number))
            if number == len(self.samples):
                self.samples.append(chr(bound))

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


_PSEUDO = (EDGE, FINAL_NEWLINE)


def bits(mask: int) -> list[int]:
    found = []
    while mask:
        lowest = mask & -mask
        found.append(lowest.bit_length() - 1)
        mask ^= lowest
    return found


@functools.lru_cache(maxsize=4096)
def _bounds(chars: Chars) -> tuple[int, ...]:
    """The code points at which the set begins and ceases to hold, by turns."""
    source, flags = chars
    if not flags and (len(source) == 1 or _LISTED_LETTERS.fullmatch(source)):
        points = {ord(character) for character in source[1:-1] or source}
        return tuple(sorted(points ^ {point + 1 for point in points}))
    if not flags and _LISTED_RANGES.fullmatch(source):
        return _range_bounds(source)
    # Asking about all of Unicode takes 5 ms, so a set is asked only where it may change.
    if source.isascii() and not _UNICODE_SYNTAX.search(source):
        count, far = _PAST_ASCII_CASES, False
    elif _NAMES_FAR_POINT.search(source):
        count, far = CODE_POINTS, False
    else:
        count, far = _FAR_PLANES, True
    beyond = (*_FAR_CHANGES, CODE_POINTS) if far else (CODE_POINTS,)
    runs = regex.finditer(f"(?V0{flags})(?:{source})+", _questions(count, far))
    bounds = (bound for run in runs for bound in run.span())
    return tuple(bound if bound < count else beyond[bound - count] for bound in bounds)


def _range_bounds(source: str) -> tuple[int, ...]:
    """`regex` would try a long list of ranges one by one, for every code point."""
    points = [int(digits, 16) for digits in re.findall(r"[0-9A-F]{8}", source)]
    bounds: list[int] = []
    for first, last in sorted(zip(points[::2], points[1::2], strict=True)):
        if bounds and first <= bounds[-1]:
            bounds[-1] = max(bounds[-1], last + 1)
        else:
            bounds += [first, last + 1]
    return tuple(sorted({*bounds} ^ {0, CODE_POINTS}) if source[1] == "^" else bounds)


@functools.cache
def _questions(count: int, far: bool) -> str:
    return code_point_range(count) + "".join(map(chr, _FAR_CHANGES if far else ()))
