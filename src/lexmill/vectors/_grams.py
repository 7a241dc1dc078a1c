"""Counts n-grams without a hash table.

The occurrences of a word are sorted by the word that follows; each run is then a 2-gram, whose
occurrences are sorted by the third word, and so on. Terms come out in sorted order, each with its
rows in order. A run that is too rare is not followed, since what extends it can only be rarer.
"""

from typing import Any

import cython
from cython import address, bint, cast, declare, pointer, sizeof
from cython.cimports.lexmill.core._buffer import Buffer, address_of, bytes_buffer, int64_buffer
from cython.cimports.lexmill.core._signals import check_signals
from cython.cimports.lexmill.core.structs import Text
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.vectors._corpus import Corpus
from cython.cimports.lexmill.vectors.structs import BARRIER, HEED_EVERY, Entry, Occurrence
from cython.cimports.lexmill.wordtable._sorting import sort_records
from cython.cimports.lexmill.wordtable._words import WordList
from cython.cimports.lexmill.wordtable.structs import Record

FETCH_AHEAD = declare(intp_t, 24)


def entry_space(corpus: Corpus, lengths: intp_t) -> int:
    """How many entries n-grams of that many different lengths can make at most."""
    return corpus.occurrences.size * lengths


@cython.final
@cython.cclass
class GramCounter:
    """Counts the n-grams that begin with a range of words. One thread's work, used once."""

    corpus: Corpus
    shortest: int_t
    longest: int_t
    least_count: int64_t
    least_rows: int64_t
    spaced: bint
    spare: pointer[Record]
    entries: pointer[Entry]
    entry_count: int64_t
    work: intp_t
    spelling: Buffer
    terms: WordList
    figures: Buffer

    def __init__(
        self,
        corpus: Corpus,
        lengths: tuple[int, int],
        spaced: bint,
        least_count: int64_t,
        least_rows: int64_t,
    ) -> None:
        self.corpus = corpus
        self.shortest, self.longest = lengths
        self.spaced = spaced
        self.least_count = least_count
        self.least_rows = least_rows

    def count(self, first: intp_t, last: intp_t, entries: Any) -> Any:
        """The terms, and a row of figures for each: its count, its rows, and its first entry.

        `entries` is an int64 array of `entry_space`, shared by all ranges, or None.
        """
        starts = self.corpus.group_starts.int64s
        occurrences = cast(pointer[Occurrence], self.corpus.occurrences.data)
        largest: int64_t = 0
        rank: intp_t
        index: intp_t
        for rank in range(first, last):
            largest = max(largest, starts[rank + 1] - starts[rank])
        memory: Buffer = bytes_buffer(2 * largest * sizeof(Record))
        records = cast(pointer[Record], memory.data)
        self.spare = records + largest
        expected = (last - first) * self.longest
        self.terms = WordList(expected, 12 * expected)
        self.figures = int64_buffer(3 * expected)
        self.spelling = bytes_buffer(64)
        if entries is not None:
            self.entries = cast(pointer[Entry], address_of(entries))
        self.entry_count = starts[first] * (self.longest - self.shortest + 1)
        with cython.nogil:
            for rank in range(first, last):
                size: intp_t = starts[rank + 1] - starts[rank]
                for index in range(size):
                    if (index + 1) % HEED_EVERY == 0:
                        check_signals(address(self.work), 4 * HEED_EVERY)
                    records[index].row = occurrences[starts[rank] + index].row
                    records[index].position = occurrences[starts[rank] + index].position
                if size:
                    self._visit(records, size, rank, 1)
        return self.terms, self.figures.finish().reshape(-1, 3)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _visit(self, run: pointer[Record], size: intp_t, rank: int64_t, n: int_t) -> int_t:
        """Take the occurrences of one n-gram, which ends in the word of this rank."""
        check_signals(address(self.work), size + self.spelling.size)
        wanted: bint = n >= self.shortest
        rows: int64_t = size
        if wanted and self.entries:
            rows = _write_entries(run, size, self.entries + self.entry_count)
        elif wanted or self.least_rows > 1:
            rows = _count_rows(run, size)
        if rows < self.least_rows:
            return 0

        prefix = self.spelling.size
        word: Text = self.corpus.words.word(rank)
        if n > 1 and self.spaced:
            self.spelling.append(b" ", 1)
        self.spelling.append(word.data, word.length)
        if wanted:
            self.terms.append(self.spelling.data, self.spelling.size)
            figures = declare(int64_t[3], [size, rows, self.entry_count])
            self.figures.append(figures, 3)
            self.entry_count += rows
        if n < self.longest:
            self._extend(run, size, n)
        self.spelling.size = prefix
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _extend(self, run: pointer[Record], size: intp_t, n: int_t) -> int_t:
        following = self.corpus.stream.int32s + n
        kept: intp_t = 0
        index: intp_t
        for index in range(size):
            prefetch(following + run[min(index + FETCH_AHEAD, size - 1)].position)
            rank = following[run[index].position]
            run[kept] = Record(rank, run[index].row, run[index].position)
            kept += rank != BARRIER
        if kept > 1:
            sort_records(run, self.spare, kept)
        start: intp_t = 0
        for index in range(1, kept + 1):
            if index == kept or run[index].key != run[start].key:
                if index - start >= self.least_count:
                    self._visit(run + start, index - start, run[start].key, n + 1)
                start = index
        return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _count_rows(run: pointer[Record], size: intp_t) -> int64_t:
    rows: int64_t = 1
    index: intp_t
    for index in range(1, size):
        rows += run[index].row != run[index - 1].row
    return rows


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _write_entries(run: pointer[Record], size: intp_t, entries: pointer[Entry]) -> int64_t:
    last: int64_t = 0
    count: uint32_t = 0
    row: uint32_t = run[0].row
    index: intp_t
    for index in range(size):
        same: uint32_t = run[index].row == row
        row = run[index].row
        count = (count & -same) + 1
        last += 1 - same
        entries[last] = Entry(row, count)
    return last + 1
