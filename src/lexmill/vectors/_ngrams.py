"""Counts n-grams without a hash table.

As in a suffix sort, the occurrences of a word are sorted by the word that follows; each run is then
a bigram, whose occurrences are sorted by the third word, and so on. In "a b a c a b":

    a, at 0 2 4, is followed by b c b;  sorted, the runs are "a b" at 0 4, and "a c" at 2

Terms come out in sorted order, each with its postings in order. As in Apriori, a run that is too
rare is not followed, since what extends it can only be rarer.
"""

from typing import Any

import cython
from cython import address, bint, cast, declare, pointer, sizeof
from cython.cimports.lexmill.core._buffer import (
    Buffer,
    address_of,
    bytes_buffer,
    int32_buffer,
    int64_buffer,
)
from cython.cimports.lexmill.core._signals import check_signals
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.vectors._dictionary import TermIds
from cython.cimports.lexmill.vectors.structs import *
from cython.cimports.lexmill.wordtable._sorting import sort_records
from cython.cimports.lexmill.wordtable._words import WordList
from cython.cimports.lexmill.wordtable.structs import Record

from lexmill.core.errors import InputError
from lexmill.vectors._dictionary import MAX_TOKENS

SCATTER_AHEAD = declare(intp_t, 16)
FETCH_AHEAD = declare(intp_t, 24)


@cython.final
@cython.cclass
class PositionalIndex:
    """All the documents, and where each word occurs. A word's rank is its place in `words`."""

    words: WordList  # Sorted.
    tokens: Buffer  # Each token's int32 rank, with a BARRIER at the end of each row.
    row_ends: Buffer
    occurrences: Buffer  # Word after word, each in the order of the text.
    word_starts: Buffer  # Where each rank's occurrences begin.

    def __init__(self, words: WordList, size: intp_t) -> None:
        """`size` is the length of all the batches to come."""
        if size > MAX_TOKENS:
            raise InputError(
                f"there are more than {MAX_TOKENS:,} tokens; use partial_fit, and then transform"
            )
        self.words = words
        self.tokens = int32_buffer(size)
        self.row_ends = int64_buffer(0)

    def extend(self, batch: TermIds, rank_array: Any) -> None:
        """The int32 `rank_array` has -1, and then a rank or -1 for each word of the dictionary."""
        ranks = cast(pointer[int32_t], address_of(rank_array)) + 1
        ids = batch.ids.int32s
        their_ends = batch.row_ends.int64s
        tokens = self.tokens.reserve_int32s(batch.ids.size)
        ends = self.row_ends.reserve_int64s(batch.row_ends.size)
        index: intp_t
        with cython.nogil:
            for index in range(batch.ids.size):
                tokens[index] = ranks[ids[index]]
            for index in range(batch.row_ends.size):
                ends[index] = self.tokens.size + their_ends[index]
        self.tokens.size += batch.ids.size
        self.row_ends.size += batch.row_ends.size

    def invert(self, counts: cython.const[int64_t][:]) -> None:
        """Fill `occurrences` by a counting sort. `counts` has each rank's count."""
        self.word_starts = int64_buffer(self.words.count + 1)
        starts = cast(pointer[int64_t], self.word_starts.zeros(self.words.count + 1))
        place_buffer = int64_buffer(self.words.count + 1)
        places = place_buffer.int64s + 1
        rank: intp_t
        for rank in range(self.words.count):
            places[rank] = starts[rank]
            starts[rank + 1] = starts[rank] + counts[rank]
        self.occurrences = int64_buffer(starts[self.words.count])
        self.occurrences.size = places[BARRIER] = starts[self.words.count]
        with cython.nogil:
            self._scatter(places)

    def partitions(self, size: intp_t) -> list[tuple[int, int]]:
        """Ranges of ranks, with about `size` occurrences in each."""
        starts = self.word_starts.int64s
        ranges = []
        first: intp_t = 0
        rank: intp_t
        for rank in range(1, self.words.count):
            if starts[rank] - starts[first] >= size:
                ranges.append((first, rank))
                first = rank
        return [*ranges, (first, self.words.count)]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _scatter(self, places: pointer[int64_t]) -> int_t:
        """Barriers are written to the buffer's slack, which saves a branch."""
        tokens = self.tokens.int32s
        ends = self.row_ends.int64s
        occurrences = cast(pointer[Occurrence], self.occurrences.data)
        last = self.tokens.size - 1
        work: intp_t = 0
        row: intp_t
        position: intp_t
        for row in range(self.row_ends.size):
            start: int64_t = ends[row - 1] if row else 0
            check_signals(address(work), ends[row] - start)
            for position in range(start, ends[row]):
                prefetch(occurrences + places[tokens[min(position + SCATTER_AHEAD, last)]])
                rank = tokens[position]
                occurrences[places[rank]] = Occurrence(row, position)
                places[rank] += rank != BARRIER
        return 0


@cython.final
@cython.cclass
class NgramCounter:
    """Counts the n-grams that begin with a range of words. One thread's work, used once."""

    source: PositionalIndex
    shortest: int_t
    longest: int_t
    min_count: int64_t
    min_df: int64_t
    spaced: bint  # Whether a space stands between an n-gram's words.
    spare: pointer[Record]  # Scratch for sorting.
    postings: pointer[Posting]  # NULL if none are wanted.
    next_posting: int64_t
    work: intp_t  # Since signals were checked.
    spelling: Buffer  # Of the n-gram being visited.
    terms: WordList
    counts: Buffer

    def __init__(self, source: PositionalIndex, lengths: Any, spaced: bint, least: Any) -> None:
        """`lengths` is the range of n, and `least` is `min_count` and `min_df`."""
        self.source = source
        self.shortest, self.longest = lengths
        self.spaced = spaced
        self.min_count, self.min_df = least

    def count(self, first: intp_t, last: intp_t, postings: Any) -> Any:
        """The terms that begin with these ranks, and a row of `TermCounts` for each.

        `postings` is None, or an int64 array that all ranges share, with an item for each
        occurrence and length of n-gram.
        """
        starts = self.source.word_starts.int64s
        occurrences = cast(pointer[Occurrence], self.source.occurrences.data)
        largest: int64_t = 0
        rank: intp_t
        index: intp_t
        for rank in range(first, last):
            largest = max(largest, starts[rank + 1] - starts[rank])
        memory = bytes_buffer(2 * largest * sizeof(Record))
        records = cast(pointer[Record], memory.data)
        self.spare = records + largest
        expected = (last - first) * self.longest
        self.terms = WordList(expected, 12 * expected)
        self.counts = int64_buffer(3 * expected)
        self.spelling = bytes_buffer(64)
        if postings is not None:
            self.postings = cast(pointer[Posting], address_of(postings))
        self.next_posting = starts[first] * (self.longest - self.shortest + 1)
        with cython.nogil:
            for rank in range(first, last):
                size: intp_t = starts[rank + 1] - starts[rank]
                for index in range(size):
                    if (index + 1) % CHECK_EVERY == 0:
                        check_signals(address(self.work), 4 * CHECK_EVERY)
                    records[index].row = occurrences[starts[rank] + index].row
                    records[index].position = occurrences[starts[rank] + index].position
                if size:
                    self._visit(records, size, rank, 1)
        return self.terms, self.counts.finish().reshape(-1, 3)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _visit(self, run: pointer[Record], size: intp_t, rank: int64_t, n: int_t) -> int_t:
        """Take the occurrences of one n-gram, which ends in the word of this rank."""
        check_signals(address(self.work), size + self.spelling.size)
        wanted: bint = n >= self.shortest
        df: int64_t = size
        if wanted and self.postings:
            df = _write_postings(run, size, self.postings + self.next_posting)
        elif wanted or self.min_df > 1:
            df = _document_frequency(run, size)
        if df < self.min_df:
            return 0

        prefix = self.spelling.size
        word = self.source.words.word(rank)
        if n > 1 and self.spaced:
            self.spelling.append(b" ", 1)
        self.spelling.append(word.data, word.length)
        if wanted:
            self.terms.append(self.spelling.data, self.spelling.size)
            counts = declare(int64_t[3], [size, df, self.next_posting])
            self.counts.append(counts, 3)
            self.next_posting += df
        if n < self.longest:
            self._extend(run, size, n)
        self.spelling.size = prefix
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _extend(self, run: pointer[Record], size: intp_t, n: int_t) -> int_t:
        following = self.source.tokens.int32s + n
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
                if index - start >= self.min_count:
                    self._visit(run + start, index - start, run[start].key, n + 1)
                start = index
        return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _document_frequency(run: pointer[Record], size: intp_t) -> int64_t:
    df: int64_t = 1
    index: intp_t
    for index in range(1, size):
        df += run[index].row != run[index - 1].row
    return df


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _write_postings(run: pointer[Record], size: intp_t, postings: pointer[Posting]) -> int64_t:
    last: int64_t = 0
    count: uint32_t = 0
    row: uint32_t = run[0].row
    index: intp_t
    for index in range(size):
        same: uint32_t = run[index].row == row
        row = run[index].row
        count = (count & -same) + 1
        last += 1 - same
        postings[last] = Posting(row, count)
    return last + 1
