"""Documents as one stream of integers, and then each word's occurrences in it."""

from typing import Any

import cython
from cython.cimports.lexmill.scanner.kernels.buffer import (
    Buffer,
    address_of,
    bytes_buffer,
    int32_buffer,
    int64_buffer,
)
from cython.cimports.lexmill.scanner.kernels.layout import Text, prefetch
from cython.cimports.lexmill.vectors.kernels.builder import RowBuilder
from cython.cimports.lexmill.vectors.kernels.layout import (
    BARRIER,
    DROPPED,
    Cursor,
    Occurrence,
    Usage,
)
from cython.cimports.lexmill.vectors.kernels.streams import Stream
from cython.cimports.lexmill.vocabulary.kernels.index import WordIndex
from cython.cimports.libc.stdint import int32_t, int64_t, uint32_t
from cython.cimports.libc.string import memchr

FETCH_AHEAD = cython.declare(cython.Py_ssize_t, 16)
MAX_TOKENS = 2**32 - 1


class Corpus:
    """`add` batches, then take `words` and `rows`, or for n-grams `group` once.

    `stream` holds word numbers, with a BARRIER after each row. `group` renumbers the words in
    sorted order; rank r is then word `order[r]`, and its `occurrences`, in the order of the text,
    run from `group_starts[r]` to `group_starts[r + 1]`.
    """

    def __init__(self, stop_words: WordIndex | None) -> None:
        self.index = WordIndex(30)
        self.stop_words = stop_words
        self.stream = int32_buffer(0)
        self.row_ends = int64_buffer(0)
        self.usages = bytes_buffer(0)

    def __len__(self) -> int:
        return self.stream.size

    @property
    def row_count(self) -> int:
        return self.row_ends.size

    def add(self, batch: Stream) -> None:
        rows: cython.Py_ssize_t = batch.row_ends.size
        if self.stream.size + batch.numbers.size + rows > MAX_TOKENS:
            raise ValueError(
                f"there are more than {MAX_TOKENS:,} tokens; use partial_fit, and then transform"
            )
        renumbering: Buffer = batch.numbers_in(self.index, True, self.stop_words)
        renumbered = cython.cast(cython.pointer[int32_t], renumbering.data) + 1
        self.usages.zeros((self.index.words.count + 1) * cython.sizeof(Usage) - self.usages.size)
        usages: cython.pointer[Usage] = _usages(self)
        numbers = cython.cast(cython.pointer[int32_t], batch.numbers.data)
        ends = cython.cast(cython.pointer[int64_t], batch.row_ends.data)
        # Room that is never touched costs nothing, and growing costs a copy.
        if self.stream.size + batch.numbers.size + rows > self.stream.capacity:
            self.stream.reserve(4 * (self.stream.size + batch.numbers.size + rows))
        stream = cython.cast(cython.pointer[int32_t], self.stream.data)
        size: int64_t = self.stream.size
        row: cython.Py_ssize_t
        index: cython.Py_ssize_t
        with cython.nogil:
            for row in range(rows):
                row_mark: uint32_t = self.row_ends.size + 1
                for index in range(ends[row - 1] if row else 0, ends[row]):
                    number: int32_t = renumbered[numbers[index]]
                    stream[size] = number
                    size += number != DROPPED
                    usage: cython.pointer[Usage] = usages + max(number, BARRIER)
                    usage.count += 1
                    usage.rows += usage.last_row != row_mark
                    usage.last_row = row_mark
                stream[size] = BARRIER
                size += 1
                self.row_ends.append(cython.address(size), 1)
        self.stream.size = size

    @property
    def token_count(self) -> int:
        count: int64_t = 0
        number: cython.Py_ssize_t
        for number in range(self.index.words.count):
            count += _usages(self)[number].count
        return count

    def has_word_with(self, byte: cython.int) -> bool:
        number: cython.Py_ssize_t
        for number in range(self.index.words.count):
            word: Text = self.index.words.word(number)
            if _usages(self)[number].count and memchr(word.data, byte, word.length):
                return True
        return False

    def words(self) -> Any:
        """The words by number, and for each its count and its number of rows, which may be 0."""
        figures: Buffer = int64_buffer(2 * self.index.words.count)
        figures.size = 2 * self.index.words.count
        out = cython.cast(cython.pointer[int64_t], figures.data)
        number: cython.Py_ssize_t
        for number in range(self.index.words.count):
            out[2 * number] = _usages(self)[number].count
            out[2 * number + 1] = _usages(self)[number].rows
        return self.index.words, figures.finish().reshape(-1, 2)

    def rows(self, column_array: Any, column_count: cython.Py_ssize_t) -> Any:
        """CSR's arrays, given each word's int32 column or -1. This uses the corpus up."""
        columns = cython.cast(cython.pointer[int32_t], address_of(column_array))
        stream = cython.cast(cython.pointer[int32_t], self.stream.data)
        ends = cython.cast(cython.pointer[int64_t], self.row_ends.data)
        builder: RowBuilder = RowBuilder(column_count, self.stream.size)
        row: cython.Py_ssize_t
        index: cython.Py_ssize_t
        with cython.nogil:
            for row in range(self.row_ends.size):
                start: int64_t = ends[row - 1] if row else 0
                for index in range(start, ends[row]):
                    stream[index] = columns[stream[index]] if stream[index] >= 0 else -1
                builder.add_row(stream + start, ends[row] - start)
        return builder.finish()

    def group(self, least_count: int64_t, least_rows: int64_t) -> None:
        """Words rarer than these limits become barriers: no n-gram with them can do better."""
        word_count: cython.Py_ssize_t = self.index.words.count
        self.order = self.index.words.order()
        self.group_starts = int64_buffer(word_count + 1)
        self.group_starts.size = word_count + 1
        cursor_buffer: Buffer = int64_buffer(word_count + 1)
        cursors = cython.cast(cython.pointer[Cursor], cursor_buffer.data) + 1
        order = cython.cast(cython.pointer[int32_t], self.order.data)
        starts = cython.cast(cython.pointer[int64_t], self.group_starts.data)
        rank: cython.Py_ssize_t
        starts[0] = 0
        for rank in range(word_count):
            count: int64_t = _usages(self)[order[rank]].count
            kept: cython.bint = (
                count >= least_count and _usages(self)[order[rank]].rows >= least_rows
            )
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
@cython.inline
def _usages(corpus: Corpus) -> cython.pointer[Usage]:
    """Word -1 is the barrier: counting it too saves a branch."""
    return cython.cast(cython.pointer[Usage], corpus.usages.data) + 1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _scatter(corpus: Corpus, cursors: cython.pointer[Cursor]) -> cython.void:
    stream = cython.cast(cython.pointer[int32_t], corpus.stream.data)
    ends = cython.cast(cython.pointer[int64_t], corpus.row_ends.data)
    occurrences = cython.cast(cython.pointer[Occurrence], corpus.occurrences.data)
    last: cython.Py_ssize_t = corpus.stream.size - 1
    nowhere: uint32_t = corpus.occurrences.size
    row: cython.Py_ssize_t
    position: cython.Py_ssize_t
    for row in range(corpus.row_ends.size):
        for position in range(ends[row - 1] if row else 0, ends[row]):
            prefetch(occurrences + cursors[stream[min(position + FETCH_AHEAD, last)]].place)
            cursor: cython.pointer[Cursor] = cursors + stream[position]
            rank: int32_t = cursor.rank
            occurrences[nowhere if rank < 0 else cursor.place] = Occurrence(row, position)
            cursor.place += 1
            stream[position] = rank
