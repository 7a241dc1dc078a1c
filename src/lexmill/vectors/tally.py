"""Counts that grow a part of the documents at a time, so that memory follows the terms."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from lexmill.threads import map_shares
from lexmill.vectors.analyzer import Analyzer
from lexmill.vectors.counting import FIRST_ENTRY, Counts, corpora, count_terms
from lexmill.vocabulary.kernels.index import WordIndex

CHUNK_TOKENS = 1 << 22


class Tally:
    """Every term, in no order, with its TOTAL and ROWS."""

    def __init__(self) -> None:
        self._index = WordIndex()
        self._figures = np.zeros((0, FIRST_ENTRY), np.int64)
        self._row_count = 0
        self._token_count = 0

    @classmethod
    def of(cls, analyzer: Analyzer, documents: Iterable[Any], threads: int | None) -> "Tally":
        tally = cls()
        for corpus in corpora(analyzer, documents, threads, CHUNK_TOKENS):
            tally.add(
                count_terms(analyzer, corpus, with_entries=False, prune=False, threads=threads)
            )
        return tally

    @classmethod
    def of_shares(
        cls, analyzer: Analyzer, documents: Any, threads: int | None, scheduler: Any
    ) -> "Tally":
        """Each share of what `lexmill.read` gives is counted by a thread, or by a Dask worker."""
        tally = cls()
        work = partial(_count_share, analyzer)
        for counts in map_shares(documents, work, threads=threads, scheduler=scheduler):
            tally.add(counts)
        return tally

    def add(self, counts: Counts) -> None:
        numbers = self._index.add(counts.terms)
        if (needed := len(self._index.words)) > len(self._figures):
            grown = np.zeros((max(needed, 2 * len(self._figures)), FIRST_ENTRY), np.int64)
            grown[: len(self._figures)] = self._figures
            self._figures = grown
        for column in range(FIRST_ENTRY):
            np.add.at(self._figures[:, column], numbers, counts.figures[:, column])
        self._row_count += counts.row_count
        self._token_count += counts.token_count

    def counts(self) -> Counts:
        """A view that is good until the next `add`."""
        terms = self._index.words
        return Counts(terms, self._figures[: len(terms)], None, self._row_count, self._token_count)


def _count_share(analyzer: Analyzer, share: Any) -> Counts:
    # A row's number within a share would mean nothing to the user.
    with share.blaming(getattr(analyzer.tokenizer, "scan", analyzer.tokenizer)):
        return Tally.of(analyzer, share, threads=1).counts()
