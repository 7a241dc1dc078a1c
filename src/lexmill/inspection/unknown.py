"""Counts the texts behind a subword model's unknown token, in bounded time and memory.

Ids do not say what text they stand for, so documents with an unknown token are scanned again, for
offsets. That could double the work. So it has a budget, and what exceeds it is sampled at random.
"""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from lexmill.display.visible import LONGEST_LABEL
from lexmill.scanner import Spans
from lexmill.wordtable._counter import WordCounter
from lexmill.wordtable._words import WordList

if TYPE_CHECKING:
    from lexmill.subword import Tokenizer

# In characters. The budget starts full, and a share of each batch refills it.
FULL_BUDGET = 1 << 22
SHARE = 1 / 16
# A call to `scan` takes about as long as this many characters do.
CALL_COST = 1 << 10
# Long documents are sampled in windows of this size.
WINDOW = 1 << 11
# With more distinct texts than this, the rarer half are forgotten.
MOST_TEXTS = 1 << 17


class UnknownTexts:
    """Takes the batches in order, so that the result does not depend on the threads."""

    def __init__(self, tokenizer: "Tokenizer") -> None:
        self.counter = WordCounter()
        self.is_estimate = False
        self._tokenizer = tokenizer
        self._budget: float = FULL_BUDGET
        self._batches = 0

    def add(self, column: Any, sizes: NDArray[np.int64], rows: NDArray[np.int64]) -> None:
        """`sizes` has the characters of each text, and `rows` those with an unknown token."""
        self._batches += 1
        self._budget = min(self._budget + SHARE * (int(sizes.sum()) + 1), FULL_BUDGET)
        if not len(rows):
            return
        cost = int(sizes[rows].sum()) + CALL_COST * len(rows)
        weight = math.ceil(cost / self._budget)
        self._budget -= cost / weight
        self.is_estimate |= weight > 1
        if weight == 1:
            chosen: Iterator[str] = (text_at(column, row) for row in rows.tolist())
        else:
            chosen = _windows(column, rows, sizes[rows], 1 / weight, self._batches)
        words, found = WordList(), WordCounter()
        unknown_id = self._tokenizer.unknown_id
        for spans in map(self._tokenizer.scan, chosen):
            at = (spans.ids == unknown_id).nonzero()
            starts = spans.starts[at]
            # No more of a text is shown than this.
            ends = np.minimum(spans.ends[at], starts + 2 * LONGEST_LABEL)
            words.add_spans(Spans(spans.text, spans.ids[at], starts, ends))
        found.count_words(words)
        self.counter.add(found.index.words, weight * found.counts())
        if len(self.counter.index.words) > MOST_TEXTS:
            self._forget_rare()

    def _forget_rare(self) -> None:
        counts = self.counter.counts()
        kept = np.argsort(-counts.ravel(), kind="stable")[: MOST_TEXTS // 2]
        self.counter = WordCounter.of(self.counter.index.words.take(kept), counts[kept])
        self.is_estimate = True


def text_at(column: Any, row: int) -> str:
    value = column[row]
    return value if isinstance(value, str) else str(value.as_py())


def _windows(
    column: Any, rows: NDArray[np.int64], sizes: NDArray[np.int64], chance: float, seed: int
) -> Iterator[str]:
    """Each window of those rows, with that chance."""
    counts = -(-sizes // WINDOW)
    firsts = counts.cumsum() - counts
    picked = np.flatnonzero(np.random.default_rng(seed).random(counts.sum()) < chance)
    places = firsts.searchsorted(picked, "right") - 1
    starts = (picked - firsts[places]) * WINDOW
    windows = zip(rows[places].tolist(), starts.tolist(), strict=True)
    for row, group in groupby(windows, lambda window: window[0]):
        text = text_at(column, row)
        yield from (text[start : start + WINDOW] for _, start in group)
