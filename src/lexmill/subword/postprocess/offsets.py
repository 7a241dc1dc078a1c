"""Takes the spaces off the offsets of tokens, for models such as RoBERTa that ask for it."""

from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from lexmill.scanner import Spans
from lexmill.subword.characters import BYTE_CHARACTERS, WHITESPACE
from lexmill.subword.definition import Definition

BLANKS = WHITESPACE + BYTE_CHARACTERS[ord(" ")]


def _blanks_around(tokens: list[str]) -> list[NDArray[np.int64]]:
    """How many each token begins with, and how many it ends with."""
    lengths = np.fromiter(map(len, tokens), np.int64)
    stripped = (map(strip, tokens, repeat(BLANKS)) for strip in (str.lstrip, str.rstrip))
    return [lengths - np.fromiter(map(len, rests), np.int64) for rests in stripped]


class Trimmer:
    def __init__(self, definition: Definition) -> None:
        self._trims = definition.templates.trims
        self._leading, self._trailing = _blanks_around([token or "" for token in definition.tokens])
        self._greedy = [token.id for token in definition.added if token.lstrip or token.rstrip]

    def trim(self, spans: Spans) -> None:
        starts, ends = spans.starts, spans.ends
        leading, trailing = self._leading[spans.ids], self._trailing[spans.ids]
        for number in self._greedy:
            if len(found := np.flatnonzero(spans.ids == number)):
                texts = [spans.text[starts[index] : ends[index]] for index in found]
                leading[found], trailing[found] = _blanks_around(texts)
        for keeps_first_space in self._trims:
            shifts = leading
            if keeps_first_space:
                first = starts == 0
                first[:1] = True
                shifts = np.where(first & (leading == 1), 0, leading)
            np.minimum(starts + shifts, ends, out=starts)
            np.maximum(ends - trailing, starts, out=ends, where=ends >= trailing)
