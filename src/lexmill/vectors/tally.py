"""Counts that grow a part of the documents at a time, so that memory follows the terms."""

import threading
from collections.abc import Iterable
from functools import partial
from typing import Any

from lexmill.core.threads import PerThread
from lexmill.jobs.counting import Count, run_count
from lexmill.vectors._dictionary import TermIds
from lexmill.vectors.analyzer import Analyzer, Batch
from lexmill.vectors.counting import FIRST_POSTING, TOTAL, Counts, count_ngrams
from lexmill.wordtable._counter import WordCounter, joined

# How many tokens a thread holds before it counts their n-grams.
MAX_HELD_TOKENS = 1 << 21


class Tally:
    """Running totals: every term so far, in no order, with its TOTAL and DF."""

    def __init__(self, counter: WordCounter | None = None, rows: int = 0, tokens: int = 0) -> None:
        self._counter = counter or WordCounter(FIRST_POSTING)
        self._row_count = rows
        self._token_count = tokens

    def add(self, counts: Counts) -> None:
        self._counter.add(counts.terms, counts.frequencies[:, :FIRST_POSTING])
        self._row_count += counts.row_count
        self._token_count += counts.token_count

    def counts(self) -> Counts:
        """A view that is good until the next `add`."""
        counter = self._counter
        return Counts(counter.index.words, counter.counts(), self._row_count, self._token_count)


def count_terms(
    analyzer: Analyzer, documents: Iterable[Any], threads: int | None, scheduler: Any = None
) -> Tally:
    new_count = partial(_TermCount, analyzer, threads if scheduler is None else 1)
    return run_count(new_count, documents, analyzer.threads(threads), scheduler)


class _ThreadState:
    """What one thread has read. Only n-grams need the `batches`."""

    def __init__(self, analyzer: Analyzer) -> None:
        self.dictionary = analyzer.new_dictionary()
        self.batches: list[TermIds] = []
        self.row_count = 0


class _TermCount(Count[Tally]):
    def __init__(self, analyzer: Analyzer, threads: int | None) -> None:
        self._analyzer = analyzer
        self._threads = threads
        self._states = PerThread(partial(_ThreadState, analyzer))
        self._tally = Tally()
        self._lock = threading.Lock()

    def batches(self, documents: Any) -> Iterable[Batch]:
        return self._analyzer.batches(documents)

    def add_partition(self, partition: Any) -> None:
        tokenizer = self._analyzer.tokenizer
        # A row's number within a partition would mean nothing to the user.
        with partition.naming_origin(getattr(tokenizer, "scan", tokenizer)):
            super().add_partition(partition)

    def add(self, batch: Batch) -> None:
        state = self._states.own()
        ids = self._analyzer.term_ids(state.dictionary, batch)
        state.row_count += len(ids.count())
        if self._analyzer.settings.has_ngrams:
            state.batches.append(ids)
            if sum(map(len, state.batches)) >= MAX_HELD_TOKENS:
                self._states.drop_own()
                self._add_ngrams(state.batches, threads=1)

    def merge(self, result: Tally) -> None:
        self._tally.add(result.counts())

    def result(self) -> Tally:
        states = self._states.take_all()
        if self._analyzer.settings.has_ngrams:
            self._add_ngrams([ids for own in states for ids in own.batches], self._threads)
            return self._tally
        counter = joined(state.dictionary.counter for state in states)
        row_count = sum(state.row_count for state in states)
        tally = Tally(counter, row_count, int(counter.counts()[:, TOTAL].sum()))
        tally.add(self._tally.counts())
        return tally

    def _add_ngrams(self, batches: list[TermIds], threads: int | None) -> None:
        counts = count_ngrams(self._analyzer, batches, threads, for_matrix=False, prune=False)
        with self._lock:
            self._tally.add(counts)
