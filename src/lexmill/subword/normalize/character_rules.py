"""Normalizers that work character by character, in plain Python.

The kernel `CharacterMap` runs a rule at speed by remembering its answers. An `Aligned` text is a
list of characters, each with the index of the original one that it stands for.
"""

import functools
import unicodedata
from collections.abc import Iterable
from itertools import accumulate, groupby
from typing import Literal, TypeAlias

from lexmill.subword._constants import CLASS_ZERO, COMBINES_BACKWARD, STARTER
from lexmill.subword.characters import WHITESPACE, entries, members

Aligned: TypeAlias = list[tuple[str, int]]
CLUSTERS_REMEMBERED = 1 << 14
LONGEST_REMEMBERED = 64


class Rule:
    """A subclass defines `single`, and also `apply` and `combining_classes` if context matters."""

    # Whether a text whose first character is dropped still counts as the start of the input.
    keeps_start = False

    def __init__(self) -> None:
        self.character = functools.cache(self._character)
        self._short_cluster = functools.lru_cache(CLUSTERS_REMEMBERED)(self._cluster)

    def single(self, character: str) -> str:
        return "".join(result for result, _ in self.apply(character))

    def apply(self, text: str) -> Aligned:
        return [(new, index) for index, old in enumerate(text) for new in self.single(old)]

    def combining_classes(self, character: str) -> tuple[int, int]:
        """Its leading and its trailing class, like the lccc and tccc of Unicode's FCD check.

        A character is normalized together with the one before, if that one's trailing class is
        higher than its own leading one.
        """
        return STARTER, CLASS_ZERO

    def cluster(self, data: bytes) -> list[tuple[bytes, int]]:
        """The normalized characters, each with the byte offset of the one it stands for."""
        return self._short_cluster(data) if len(data) <= LONGEST_REMEMBERED else self._cluster(data)

    def _character(self, point: int) -> tuple[bytes, int, int]:
        character = chr(point)
        return self.single(character).encode(errors="replace"), *self.combining_classes(character)

    def _cluster(self, data: bytes) -> list[tuple[bytes, int]]:
        text = data.decode(errors="replace")
        offsets = [0, *accumulate(len(character.encode()) for character in text)]
        return [(character.encode(), offsets[index]) for character, index in self.apply(text)]


def aligned(results: Iterable[tuple[str, int]], start: int = 0) -> Aligned:
    """Align characters that each say how many original ones they use up, as `tokenizers` does."""
    text = []
    for character, used in results:
        text.append((character, start if used else max(start - 1, 0)))
        start += used
    return text


class Lowercase(Rule):
    def single(self, character: str) -> str:
        return _newer_cases().get(character) or character.lower()


@functools.cache
def _newer_cases() -> dict[str, str]:
    return {chr(capital): chr(small) for capital, small in entries("lowercase")}


class StripAccents(Rule):
    def single(self, character: str) -> str:
        return "" if members("marks")[ord(character)] else character


class Nmt(Rule):
    DROPPED = frozenset(map(chr, [*range(1, 9), 0xB, *range(0xE, 0x20), 0x7F, 0x8F, 0x9F]))
    SPACES = frozenset("\t\n\f\r\u1680\u200b\u200c\u200d\u200e\u200f\u2028\u2029\u2581\ufeff\ufffd")

    def single(self, character: str) -> str:
        return "" if character in self.DROPPED else " " if character in self.SPACES else character


class NormalForm(Rule):
    """NFC, NFD, NFKC or NFKD. A character newer than the frozen tables is left alone."""

    def __init__(self, form: str) -> None:
        super().__init__()
        self._decomposition: Literal["NFD", "NFKD"] = "NFKD" if "K" in form else "NFD"
        self._composes = form.endswith("C")
        self._known = members("normalizable")

    def single(self, character: str) -> str:
        if not self._known[ord(character)]:
            return character
        return super().single(character) if self._composes else self._decomposed(character)

    def apply(self, text: str) -> Aligned:
        parts = [(part, int(not n)) for old in text for n, part in enumerate(self._decomposed(old))]
        ordered: list[tuple[str, int]] = []
        for _, run in groupby(parts, lambda part: self._class(part[0]) > 0):
            ordered += sorted(run, key=lambda part: self._class(part[0]))
        return aligned(self._composed(ordered) if self._composes else ordered)

    def combining_classes(self, character: str) -> tuple[int, int]:
        parts = self._decomposed(character)
        first, trail = self._class(parts[0]), CLASS_ZERO + self._class(parts[-1])
        if self._composes and members("composing")[ord(parts[0])]:
            return COMBINES_BACKWARD, trail
        return CLASS_ZERO + first if first else STARTER, trail

    def _decomposed(self, character: str) -> str:
        if self._known[ord(character)]:
            return unicodedata.normalize(self._decomposition, character)
        return character

    def _class(self, character: str) -> int:
        return unicodedata.combining(character) if self._known[ord(character)] else 0

    def _composed(self, parts: list[tuple[str, int]]) -> list[tuple[str, int]]:
        results: list[tuple[str, int]] = []
        starter = -1
        for part, used in parts:
            own_class = self._class(part)
            if starter >= 0 and (
                starter == len(results) - 1 or self._class(results[-1][0]) < own_class
            ):
                base, base_used = results[starter]
                joined = unicodedata.normalize("NFC", base + part)
                if len(joined) == 1 and self._known[ord(joined)]:
                    results[starter] = joined, base_used + used
                    continue
            if not own_class:
                starter = len(results)
            results.append((part, used))
        return results


class Bert(Rule):
    def __init__(self, clean: bool, pad_ideographs: bool, strip_accents: bool, lower: bool) -> None:
        super().__init__()
        self._clean = clean
        self._pad_ideographs = pad_ideographs
        self._nfd = NormalForm("NFD") if strip_accents else None
        self._lower = Lowercase() if lower else None

    def single(self, character: str) -> str:
        text = self._prepared(character)
        if self._nfd:
            text = "".join(map(self._nfd.single, text))
        return "".join(map(self._finished, text))

    def apply(self, text: str) -> Aligned:
        results = [(new, index) for index, old in enumerate(text) for new in self._prepared(old)]
        if self._nfd:
            decomposed = self._nfd.apply("".join(character for character, _ in results))
            results = [(character, results[index][1]) for character, index in decomposed]
        return [(new, index) for old, index in results for new in self._finished(old)]

    def combining_classes(self, character: str) -> tuple[int, int]:
        if not self._nfd:
            return super().combining_classes(character)
        if self._prepared(character):
            return self._nfd.combining_classes(character)
        # Marks on the two sides of a dropped character become neighbours.
        return STARTER - 1, STARTER - 1

    def _prepared(self, character: str) -> str:
        if self._clean and members("controls")[ord(character)]:
            return ""
        if self._clean and character in WHITESPACE:
            return " "
        if self._pad_ideographs and members("ideographs")[ord(character)]:
            return f" {character} "
        return character

    def _finished(self, character: str) -> str:
        if self._nfd and members("nonspacing")[ord(character)]:
            return ""
        return self._lower.single(character) if self._lower else character
