"""Takes the spaces off the offsets of tokens, for models such as RoBERTa that ask for it."""

import numpy as np

from lexmill.scanner import Spans
from lexmill.subword.characters import BYTE_CHARACTERS, WHITESPACE
from lexmill.subword.definition import Definition

BLANKS = WHITESPACE + BYTE_CHARACTERS[ord(" ")]


def _blanks_around(token: str) -> tuple[int, int]:
    return len(token) - len(token.lstrip(BLANKS)), len(token) - len(token.rstrip(BLANKS))


class Trimmer:
    def __init__(self, definition: Definition) -> None:
        self._trims = definition.frames.trims
        counts = [_blanks_around(token or "") for token in definition.tokens]
        self._leading, self._trailing = np.array(counts, np.int64).T.copy()
        self._greedy = [token.id for token in definition.added if token.lstrip or token.rstrip]

    def trim(self, spans: Spans) -> None:
        starts, ends = spans.starts, spans.ends
        leading, trailing = self._leading[spans.ids], self._trailing[spans.ids]
        for number in self._greedy:
            for index in np.flatnonzero(spans.ids == number).tolist():
                leading[index], trailing[index] = _blanks_around(
                    spans.text[starts[index] : ends[index]]
                )
        for keeps_first_space in self._trims:
            shifts = leading
            if keeps_first_space:
                first = starts == 0
                first[:1] = True
                shifts = np.where(first & (leading == 1), 0, leading)
            np.minimum(starts + shifts, ends, out=starts)
            np.maximum(ends - trailing, starts, out=ends, where=ends >= trailing)
