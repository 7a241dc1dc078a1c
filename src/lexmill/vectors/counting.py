"""Counts of terms, and those of single words."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from lexmill.vectors._lexicon import Lexicon
from lexmill.vectors.analyzer import Analyzer
from lexmill.wordtable._words import WordList

TOTAL, ROWS, FIRST_ENTRY = range(3)


class Counts(NamedTuple):
    """`figures` has a row for each term, with the columns TOTAL and ROWS; 0 means no such term.

    With `entries`, a term has ROWS entries from FIRST_ENTRY on. Each
    packs a row and a count, as two uint32. `is_whole` says that no rare term was left out.
    """

    terms: WordList
    figures: Any
    row_count: int
    token_count: int
    entries: Any = None
    is_sorted: bool = False
    is_whole: bool = True

    def take(self, indices: Any) -> "Counts":
        return self._replace(terms=self.terms.take(indices), figures=self.figures.take(indices, 0))

    def places(self, chosen: Any) -> Any:
        """For each term, its place among the indices `chosen`, or -1."""
        places = np.full(len(self.terms), -1, np.int32)
        places[chosen] = np.arange(len(chosen), dtype=np.int32)
        return places

    def in_order(self, indices: Any) -> Any:
        """The rising indices, sorted by their terms."""
        return indices if self.is_sorted else indices[self.terms.take(indices).argsort()]


def count_words(
    analyzer: Analyzer, lexicons: Iterable[Lexicon], row_count: int
) -> tuple[Counts, dict[Lexicon, Any]]:
    """What the lexicons have counted, and each one's words there, as an index. They are used up."""
    first, *others = dict.fromkeys(lexicons) or [analyzer.new_lexicon()]
    places = {other: first.counter.absorb(other.counter) for other in others}
    places[first] = slice(None)
    figures = first.counter.counts()
    token_count = int(figures[:, TOTAL].sum())
    return Counts(first.counter.index.words, figures, row_count, token_count), places
