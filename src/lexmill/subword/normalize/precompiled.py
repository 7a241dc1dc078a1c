"""SentencePiece's precompiled normalizer: a double-array trie from strings to replacements."""

import functools
import re
import sys
from array import array
from collections.abc import Iterator
from typing import Any

import numpy as np
import regex

from lexmill.subword._constants import (
    CLASS_ZERO,
    COMBINES_BACKWARD,
    COMBINES_FORWARD,
    SIMPLE_CLASS,
    STARTER,
)
from lexmill.subword.errors import TokenizerError
from lexmill.subword.normalize.character_rules import Aligned, Rule, aligned

# A unit of the trie has a label, a flag for "a key ends here" and the offset of its children; a
# unit with the top bit set holds the place of a replacement instead.
VALUE_BIT = 1 << 31
LABEL = VALUE_BIT | 0xFF
ENDS_KEY = 1 << 8
SHORT_GRAPHEME = 6
LONGEST_REPLACEMENT = 1000

_GRAPHEMES = regex.compile(r"\X")
_EXTENDS = regex.compile(r"[\p{GCB=Extend}\p{GCB=SpacingMark}\p{GCB=ZWJ}]")
_PREPENDS = regex.compile(r"\p{GCB=Prepend}")


def _damaged() -> TokenizerError:
    return TokenizerError("the precompiled character map is damaged; get the file again")


def _offset(unit: Any) -> Any:
    return unit >> 10 << ((unit & 1 << 9) >> 6)


class _Charsmap(Rule):
    keeps_start = True

    def __init__(self, blob: bytes) -> None:
        super().__init__()
        size = int.from_bytes(blob[:4], "little")
        if size < 1024 or size % 1024 or 4 + size > len(blob):
            raise _damaged()
        self._units = array("I", blob[4 : 4 + size])
        if sys.byteorder == "big":
            self._units.byteswap()
        self._replacements = blob[4 + size :] + b"\0"
        if max(map(len, self._replacements.split(b"\0"))) > LONGEST_REPLACEMENT:
            raise _damaged()
        self._followers = self._later_characters()
        self._replacement = functools.cache(self._looked_up)

    def single(self, character: str) -> str:
        return self._replacement(character)

    def _looked_up(self, character: str) -> str:
        return next(self._matches(character), (0, character))[1]

    def _matches(self, text: str, start: int = 0) -> Iterator[tuple[int, str]]:
        """The end and the replacement of each key that begins at `start`, shortest first."""
        units = self._units
        base = _offset(units[0])
        for end in range(start, len(text)):
            for byte in text[end].encode(errors="replace"):
                if base >= len(units) or units[base ^ byte] & LABEL != byte or not byte:
                    return
                unit = units[base ^ byte]
                base ^= byte ^ _offset(unit)
            if unit & ENDS_KEY and base < len(units):
                place = units[base] & ~VALUE_BIT
                found = self._replacements[place : self._replacements.find(0, place)]
                yield end + 1, found.decode(errors="replace")

    def _later_characters(self) -> set[str]:
        """The characters that some key has after its first."""
        units = np.array(self._units, np.int64)
        places, labels = np.arange(len(units)), units & LABEL
        bases = np.minimum(places ^ _offset(units), len(units) - 1)
        begins = (labels > 0) & (labels < 0x80) | (labels >= 0xC0) & (labels <= 0xFF)
        begins &= (_offset(units) != 0) & (places ^ labels != bases[0])
        spelled, reached = labels[begins], bases[begins]
        found = spelled[spelled < 0x80].tolist()
        continuations = np.arange(0x80, 0xC0)
        for size, longer in [(1, 0xC0), (2, 0xE0), (3, 0xF0)]:
            going_on = spelled >> 8 * (size - 1) >= longer
            spelled, reached = spelled[going_on], reached[going_on]
            if len(spelled) > len(units):
                raise _damaged()
            rows, columns = np.nonzero(labels[reached[:, None] ^ continuations] == continuations)
            spelled = spelled[rows] << 8 | continuations[columns]
            reached = bases[reached[rows] ^ continuations[columns]]
            found += set(spelled.tolist())
        return {value.to_bytes(4).lstrip(b"\0").decode(errors="ignore") for value in found}


class LongestMatch(_Charsmap):
    """As sentencepiece applies the map. It leaves the `protected` strings as they are."""

    def __init__(self, blob: bytes, protected: tuple[str, ...]) -> None:
        super().__init__(blob)
        longest_first = sorted(filter(None, protected), key=len, reverse=True)
        self._protected = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")
        self._inner = {character for word in protected for character in word[1:]}
        for word in protected:
            if any(next(self._matches(word, start), None) for start in range(len(word))):
                self._followers.update(word[1:])

    def single(self, character: str) -> str:
        return character if self._protected.match(character) else super().single(character)

    def apply(self, text: str) -> Aligned:
        results: Aligned = []
        start = 0
        while start < len(text):
            end, replacement = max(self._matches(text, start), default=(start + 1, text[start]))
            if word := self._protected.match(text, start):
                end = word.end()
                results += zip(word[0], range(start, end), strict=True)
            else:
                results += [(character, start) for character in replacement]
            start = end
        return results

    def combining_classes(self, character: str) -> tuple[int, int]:
        if character in self._followers:
            return COMBINES_BACKWARD, CLASS_ZERO
        return CLASS_ZERO if character in self._inner else STARTER, CLASS_ZERO


class ByGrapheme(_Charsmap):
    """As `tokenizers` applies it: a short grapheme is replaced whole, by its shortest match."""

    def apply(self, text: str) -> Aligned:
        results: list[tuple[str, int]] = []
        dropped_first = 0
        for old, new in self._replaced(text):
            results += [(character, int(n < len(old))) for n, character in enumerate(new)]
            surplus = max(len(old) - len(new), 0)
            if results:
                results[-1] = results[-1][0], results[-1][1] + surplus
            else:
                dropped_first += surplus
        return aligned(results, dropped_first)

    def combining_classes(self, character: str) -> tuple[int, int]:
        result = self.single(character)
        trail = CLASS_ZERO if result == character else SIMPLE_CLASS
        if character == "\r":
            trail = SIMPLE_CLASS + 1
        elif character == "\u200d" or _PREPENDS.match(character):
            trail = COMBINES_FORWARD
        if not result or character in self._followers:
            return COMBINES_BACKWARD, trail
        if _EXTENDS.match(character):
            return CLASS_ZERO, trail
        if character == "\n":
            return SIMPLE_CLASS, trail
        # It may be the end of a long grapheme, which only the characters before it can show.
        return STARTER - (result != character and not character.isascii()), trail

    def _replaced(self, text: str) -> Iterator[tuple[str, str]]:
        for grapheme in _GRAPHEMES.findall(text):
            short = len(grapheme.encode()) < SHORT_GRAPHEME
            if short and (match := next(self._matches(grapheme), None)):
                yield grapheme, match[1]
            else:
                yield from ((character, self.single(character)) for character in grapheme)


@functools.lru_cache(maxsize=4)
def charsmap_rule(blob: bytes, protected: tuple[str, ...] | None) -> Rule:
    """sentencepiece's reading of the map if there is a list of `protected` strings."""
    return ByGrapheme(blob) if protected is None else LongestMatch(blob, protected)
