"""Documents as one stream of integers, and then each word's occurrences in it."""

from typing import Any

import cython
import numpy as np
from cython.cimports.lexmill.scanner.kernels.buffer import (
    Buffer,
    address_of,
    bytes_buffer,
    int32_buffer,
    int64_buffer,
)
from cython.cimports.lexmill.scanner.kernels.layout import Text, prefetch
from cython.cimports.lexmill.vectors.kernels.builder import RowBuilder
from cython.cimports.lexmill.vectors.kernels.layout import BARRIER, DROPPED, Occurrence, Usage
from cython.cimports.lexmill.vectors.kernels.streams import Stream
from cython.cimports.lexmill.vocabulary.kernels.index import WordIndex
from cython.cimports.lexmill.vocabulary.kernels.words import WordList
from cython.cimports.libc.stdint import int32_t, int64_t, uint32_t
from cython.cimports.libc.string import memchr

FETCH_AHEAD = cython.declare(cython.Py_ssize_t, 16)
MAX_TOKENS = 2**32 - 1


class Corpus:
    """`stream` holds ranks in the sorted `words`, with a BARRIER at the end of each row.

    The batches are used up. Words that no token stands for may remain, with a count of 0.
    """

    def __init__(self, batches: list[Stream], stop_words: WordIndex | None) -> None:
        if sum(map(len, batches)) > MAX_TOKENS:
            raise ValueError(
                f"there are more than {MAX_TOKENS:,} tokens; use partial_fit, and then transform"
            )
        batch: Stream
        every_word: WordList = WordList()
        for batch in batches:
            every_word.extend(batch.words)
        rank_buffer: Buffer = int32_buffer(every_word.count)
        ranks = cython.cast(cython.pointer[int32_t], rank_buffer.data)
        self.words = every_word.distinct(ranks)
        self.usages = bytes_buffer(0)
        self.usages.zeros((self.words.count + 1) * cython.sizeof(Usage))
        self.row_ends = int64_buffer(0)
        if len(batches) == 1:
            # The stream is never longer than what has been read, so it can take the same memory.
            self.stream = batch.numbers
            self.stream.size = 0
        else:
            self.stream = int32_buffer(sum(map(len, batches)))
        while batches:
            batch = batches.pop(0)
            _append(self, batch, batch.renumbering(ranks, stop_words))
            ranks += batch.words.count

    def __len__(self) -> int:
        return self.stream.size

    @property
    def row_count(self) -> int:
        return self.row_ends.size

    def figures(self) -> Any:
        """For each word, its count and its number of rows."""
        figures: Buffer = int64_buffer(2 * self.words.count)
        figures.size = 2 * self.words.count
        out = cython.cast(cython.pointer[int64_t], figures.data)
        rank: cython.Py_ssize_t
        for rank in range(self.words.count):
            out[2 * rank] = _usages(self)[rank].count
            out[2 * rank + 1] = _usages(self)[rank].rows
        return figures.finish().reshape(-1, 2)

    def has_word_with(self, byte: cython.int) -> bool:
        rank: cython.Py_ssize_t
        for rank in range(self.words.count):
            word: Text = self.words.word(rank)
            if _usages(self)[rank].count and memchr(word.data, byte, word.length):
                return True
        return False

    def rows(self, column_array: Any, column_count: cython.Py_ssize_t) -> Any:
        """CSR's arrays, given each word's column or -1. This uses the corpus up."""
        column_array = np.concatenate([[BARRIER], column_array], dtype=np.int32)
        columns = cython.cast(cython.pointer[int32_t], address_of(column_array)) + 1
        stream = cython.cast(cython.pointer[int32_t], self.stream.data)
        ends = cython.cast(cython.pointer[int64_t], self.row_ends.data)
        builder: RowBuilder = RowBuilder(column_count, self.stream.size)
        row: cython.Py_ssize_t
        index: cython.Py_ssize_t
        with cython.nogil:
            for row in range(self.row_ends.size):
                start: int64_t = ends[row - 1] if row else 0
                for index in range(start, ends[row]):
                    stream[index] = columns[stream[index]]
                builder.add_row(stream + start, ends[row] - start)
        return builder.finish()

    def group(self, least_count: int64_t, least_rows: int64_t) -> None:
        """List each word's `occurrences`, in the order of the text, from its `group_starts` on.

        Words rarer than the limits become barriers: no n-gram with them can do better.
        """
        self.group_starts = int64_buffer(self.words.count + 1)
        starts = cython.cast(cython.pointer[int64_t], self.group_starts.zeros(self.words.count + 1))
        place_buffer: Buffer = int64_buffer(self.words.count + 1)
        places = cython.cast(cython.pointer[int64_t], place_buffer.data) + 1
        places[BARRIER] = -1
        rank: cython.Py_ssize_t
        for rank in range(self.words.count):
            usage: Usage = _usages(self)[rank]
            kept: cython.bint = usage.count >= least_count and usage.rows >= least_rows
            places[rank] = starts[rank] if kept else -1
            starts[rank + 1] = starts[rank] + usage.count * kept
        self.occurrences = int64_buffer(starts[self.words.count])
        self.occurrences.size = starts[self.words.count]
        with cython.nogil:
            _scatter(self, places)

    def shares(self, count: cython.Py_ssize_t) -> list[tuple[int, int]]:
        """Up to `count` ranges of ranks, with about as many occurrences in each."""
        starts = cython.cast(cython.pointer[int64_t], self.group_starts.data)
        cuts: list[int] = [0]
        rank: cython.Py_ssize_t
        for rank in range(1, self.words.count):
            if starts[rank] * count > self.occurrences.size * len(cuts):
                cuts.append(rank)
        return list(zip(cuts, [*cuts[1:], self.words.count], strict=True))


@cython.cfunc
@cython.inline
def _usages(corpus: Corpus) -> cython.pointer[Usage]:
    """Word -1 is the barrier: counting it too saves a branch."""
    return cython.cast(cython.pointer[Usage], corpus.usages.data) + 1


@cython.cfunc
def _append(corpus: Corpus, batch: Stream, renumbering: Buffer) -> cython.void:
    ranks = cython.cast(cython.pointer[int32_t], renumbering.data) + 1
    numbers = cython.cast(cython.pointer[int32_t], batch.numbers.data)
    ends = cython.cast(cython.pointer[int64_t], batch.row_ends.data)
    stream = cython.cast(cython.pointer[int32_t], corpus.stream.data)
    usages: cython.pointer[Usage] = _usages(corpus)
    size: int64_t = corpus.stream.size
    row: cython.Py_ssize_t
    index: cython.Py_ssize_t
    with cython.nogil:
        for row in range(batch.row_ends.size):
            row_mark: uint32_t = corpus.row_ends.size + 1
            for index in range(ends[row - 1] if row else 0, ends[row]):
                rank: int32_t = ranks[numbers[index]]
                stream[size] = rank
                size += rank != DROPPED
                usage: cython.pointer[Usage] = usages + max(rank, BARRIER)
                usage.count += 1
                usage.rows += usage.last_row != row_mark
                usage.last_row = row_mark
            corpus.row_ends.append(cython.address(size), 1)
    corpus.stream.size = size


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _scatter(corpus: Corpus, places: cython.pointer[int64_t]) -> cython.void:
    """A word whose place is -1 is written to the buffer's slack, and becomes a barrier."""
    stream = cython.cast(cython.pointer[int32_t], corpus.stream.data)
    ends = cython.cast(cython.pointer[int64_t], corpus.row_ends.data)
    occurrences = cython.cast(cython.pointer[Occurrence], corpus.occurrences.data)
    last: cython.Py_ssize_t = corpus.stream.size - 1
    nowhere: int64_t = corpus.occurrences.size + 1
    row: cython.Py_ssize_t
    position: cython.Py_ssize_t
    for row in range(corpus.row_ends.size):
        for position in range(ends[row - 1] if row else 0, ends[row]):
            prefetch(occurrences + places[stream[min(position + FETCH_AHEAD, last)]])
            rank: int32_t = stream[position]
            place: int64_t = places[rank]
            dropped: int64_t = place >> 63
            occurrences[place + (nowhere & dropped)] = Occurrence(row, position)
            places[rank] = (place + 1) | dropped
            stream[position] = rank | dropped
