"""Documents as one stream of integers, and then each word's occurrences in it."""

from typing import Any

import cython
from cython.cimports.lexmill.scanner.kernels.buffer import (
    Buffer,
    address_of,
    int32_buffer,
    int64_buffer,
)
from cython.cimports.lexmill.scanner.kernels.layout import Text
from cython.cimports.lexmill.vectors.kernels.layout import BARRIER, Cursor, Occurrence
from cython.cimports.lexmill.vocabulary.kernels.index import WordIndex
from cython.cimports.lexmill.vocabulary.kernels.words import WordList
from cython.cimports.libc.stdint import int32_t, int64_t, uint32_t
from cython.cimports.libc.string import memchr

DROPPED = cython.declare(int32_t, -2)
MAX_TOKENS = 2**32 - 1


class Corpus:
    """`add` batches, then `group` once.

    `stream` holds word numbers, with a BARRIER after each row. `group` renumbers the words in
    sorted order; rank r is then word `order[r]`, and its `occurrences`, in the order of the text,
    run from `group_starts[r]` to `group_starts[r + 1]`.
    """

    def __init__(self, stop_words: WordIndex | None) -> None:
        self.index = WordIndex(30)
        self.token_count = 0
        self.stop_words = stop_words
        self.stream = int32_buffer(0)
        self.row_ends = int64_buffer(0)
        self.counts = int64_buffer(64)
        # Word -1 is the barrier: counting it too saves a branch.
        self.counts.zeros(1)

    def __len__(self) -> int:
        return self.stream.size

    @property
    def row_count(self) -> int:
        return self.row_ends.size

    def add(self, words: WordList, number_array: Any, row_end_array: Any) -> None:
        """Take a batch: its words, its tokens as int32 numbers of them, and int64 ends of rows."""
        rows: cython.Py_ssize_t = len(row_end_array)
        if self.stream.size + len(number_array) + rows > MAX_TOKENS:
            raise ValueError(
                f"there are more than {MAX_TOKENS:,} tokens; use partial_fit, and then transform"
            )
        renumbering: Buffer = _renumbering(self, words)
        renumbered = cython.cast(cython.pointer[int32_t], renumbering.data) + 1
        self.counts.zeros(self.index.words.count + 1 - self.counts.size)
        counts = cython.cast(cython.pointer[int64_t], self.counts.data) + 1
        numbers = cython.cast(cython.pointer[int32_t], address_of(number_array))
        ends = cython.cast(cython.pointer[int64_t], address_of(row_end_array))
        self.stream.reserve(len(number_array) + rows)
        stream = cython.cast(cython.pointer[int32_t], self.stream.data)
        size: int64_t = self.stream.size
        row: cython.Py_ssize_t
        index: cython.Py_ssize_t
        with cython.nogil:
            for row in range(rows):
                for index in range(ends[row - 1] if row else 0, ends[row]):
                    number: int32_t = renumbered[numbers[index]]
                    stream[size] = number
                    size += number != DROPPED
                    counts[max(number, BARRIER)] += 1
                stream[size] = BARRIER
                size += 1
                self.row_ends.append(cython.address(size), 1)
        self.stream.size = size

    def has_word_with(self, byte: cython.int) -> bool:
        counts = cython.cast(cython.pointer[int64_t], self.counts.data) + 1
        number: cython.Py_ssize_t
        for number in range(self.index.words.count):
            word: Text = self.index.words.word(number)
            if counts[number] and memchr(word.data, byte, word.length):
                return True
        return False

    def group(self, least_count: int64_t) -> None:
        """Words rarer than `least_count` become barriers: no n-gram with them can do better."""
        word_count: cython.Py_ssize_t = self.index.words.count
        self.order = self.index.words.order()
        self.group_starts = int64_buffer(word_count + 1)
        self.group_starts.size = word_count + 1
        cursor_buffer: Buffer = int64_buffer(word_count + 1)
        cursors = cython.cast(cython.pointer[Cursor], cursor_buffer.data) + 1
        order = cython.cast(cython.pointer[int32_t], self.order.data)
        starts = cython.cast(cython.pointer[int64_t], self.group_starts.data)
        counts = cython.cast(cython.pointer[int64_t], self.counts.data) + 1
        rank: cython.Py_ssize_t
        starts[0] = 0
        for rank in range(word_count):
            count: int64_t = counts[order[rank]]
            kept: cython.bint = count >= least_count
            self.token_count += count
            cursors[order[rank]] = Cursor(rank if kept else BARRIER, starts[rank])
            starts[rank + 1] = starts[rank] + count * kept
        cursors[BARRIER] = Cursor(BARRIER, 0)
        self.occurrences = int64_buffer(starts[word_count] + 1)
        self.occurrences.size = starts[word_count]
        with cython.nogil:
            _scatter(self, cursors)

    def shares(self, count: cython.Py_ssize_t) -> list[tuple[int, int]]:
        """Up to `count` ranges of ranks, with about as many occurrences in each."""
        starts = cython.cast(cython.pointer[int64_t], self.group_starts.data)
        cuts: list[int] = [0]
        rank: cython.Py_ssize_t
        for rank in range(1, self.order.size):
            if starts[rank] * count > self.occurrences.size * len(cuts):
                cuts.append(rank)
        return list(zip(cuts, [*cuts[1:], self.order.size], strict=True))


@cython.cfunc
def _renumbering(corpus: Corpus, words: WordList) -> Buffer:
    """The corpus's number for BARRIER and then for each of a batch's words."""
    numbers: Buffer = corpus.index.number_words(words, True)
    renumbering: Buffer = int32_buffer(words.count + 1)
    barrier: int32_t = BARRIER
    renumbering.append(cython.address(barrier), 1)
    renumbering.append(numbers.data, numbers.size)
    index: cython.Py_ssize_t
    if corpus.stop_words is not None:
        numbers = corpus.stop_words.number_words(words, False)
        for index in range(words.count):
            if cython.cast(cython.pointer[int32_t], numbers.data)[index] >= 0:
                cython.cast(cython.pointer[int32_t], renumbering.data)[index + 1] = DROPPED
    return renumbering


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _scatter(corpus: Corpus, cursors: cython.pointer[Cursor]) -> cython.void:
    stream = cython.cast(cython.pointer[int32_t], corpus.stream.data)
    ends = cython.cast(cython.pointer[int64_t], corpus.row_ends.data)
    occurrences = cython.cast(cython.pointer[Occurrence], corpus.occurrences.data)
    nowhere: uint32_t = corpus.occurrences.size
    row: cython.Py_ssize_t
    position: cython.Py_ssize_t
    for row in range(corpus.row_ends.size):
        for position in range(ends[row - 1] if row else 0, ends[row]):
            cursor: cython.pointer[Cursor] = cursors + stream[position]
            rank: int32_t = cursor.rank
            occurrences[nowhere if rank < 0 else cursor.place] = Occurrence(row, position)
            cursor.place += 1
            stream[position] = rank
