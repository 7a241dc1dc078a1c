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
_UNICODE_SYNTAX = re.compile(r"\\[^\Wabfnrtv]|\[:")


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
    if len(source) == 1 and not flags:
        return ord(source), ord(source) + 1
    # Asking about all of Unicode takes 5 ms, so a set that names only ASCII is spared it.
    plain = source.isascii() and not _UNICODE_SYNTAX.search(source)
    asked = _PAST_ASCII_CASES if plain else CODE_POINTS
    runs = regex.finditer(f"(?V0{flags})(?:{source})+", _code_points(asked))
    return tuple(CODE_POINTS if bound == asked else bound for run in runs for bound in run.span())


_code_points = functools.cache(code_point_range)
