"""Counts that grow a part of the documents at a time, so that memory follows the terms."""

import threading
from collections.abc import Iterable
from functools import partial
from typing import Any

from lexmill.core.threads import PerThread
from lexmill.jobs.counting import Count, run_count
from lexmill.vectors._lexicon import Stream
from lexmill.vectors.analyzer import Analyzer, Batch
from lexmill.vectors.counting import FIRST_ENTRY, TOTAL, Counts
from lexmill.vectors.grams import count_grams
from lexmill.wordtable._counter import WordCounter, joined

# How many tokens a thread holds before it counts their n-grams.
CHUNK_TOKENS = 1 << 21


class Tally:
    """Every term, in no order, with its TOTAL and ROWS."""

    def __init__(self, counter: WordCounter | None = None, rows: int = 0, tokens: int = 0) -> None:
        self._counter = counter or WordCounter(FIRST_ENTRY)
        self._row_count = rows
        self._token_count = tokens

    def add(self, counts: Counts) -> None:
        self._counter.add(counts.terms, counts.figures[:, :FIRST_ENTRY])
        self._row_count += counts.row_count
        self._token_count += counts.token_count

    def counts(self) -> Counts:
        """A view that is good until the next `add`."""
        counter = self._counter
        return Counts(counter.index.words, counter.counts(), self._row_count, self._token_count)


def tally_of(
    analyzer: Analyzer, documents: Iterable[Any], threads: int | None, scheduler: Any = None
) -> Tally:
    new_count = partial(_TermCount, analyzer, threads if scheduler is None else 1)
    return run_count(new_count, documents, analyzer.threads(threads), scheduler)


class _Chunk:
    """What one thread has read. Only n-grams need the `streams`."""

    def __init__(self, analyzer: Analyzer) -> None:
        self.lexicon = analyzer.new_lexicon()
        self.streams: list[Stream] = []
        self.row_count = 0


class _TermCount(Count[Tally]):
    def __init__(self, analyzer: Analyzer, threads: int | None) -> None:
        self._analyzer = analyzer
        self._threads = threads
        self._chunks = PerThread(partial(_Chunk, analyzer))
        self._tally = Tally()
        self._lock = threading.Lock()

    def batches(self, documents: Any) -> Iterable[Batch]:
        return self._analyzer.batches(documents)

    def add_partition(self, share: Any) -> None:
        tokenizer = self._analyzer.tokenizer
        # A row's number within a share would mean nothing to the user.
        with share.naming_origin(getattr(tokenizer, "scan", tokenizer)):
            super().add_partition(share)

    def add(self, batch: Batch) -> None:
        chunk = self._chunks.own()
        stream = self._analyzer.stream(chunk.lexicon, batch)
        chunk.row_count += len(stream.count())
        if self._analyzer.settings.has_grams:
            chunk.streams.append(stream)
            if sum(map(len, chunk.streams)) >= CHUNK_TOKENS:
                self._chunks.drop_own()
                self._add_grams(chunk.streams, threads=1)

    def merge(self, result: Tally) -> None:
        self._tally.add(result.counts())

    def result(self) -> Tally:
        chunks = self._chunks.take_all()
        if self._analyzer.settings.has_grams:
            self._add_grams([stream for chunk in chunks for stream in chunk.streams], self._threads)
            return self._tally
        counter = joined(chunk.lexicon.counter for chunk in chunks)
        row_count = sum(chunk.row_count for chunk in chunks)
        tally = Tally(counter, row_count, int(counter.counts()[:, TOTAL].sum()))
        tally.add(self._tally.counts())
        return tally

    def _add_grams(self, streams: list[Stream], threads: int | None) -> None:
        counts = count_grams(
            self._analyzer, streams, with_entries=False, prune=False, threads=threads
        )
        with self._lock:
            self._tally.add(counts)
