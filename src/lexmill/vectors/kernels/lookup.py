"""Makes matrix rows from a stream of words, for terms that are already known."""

from __future__ import annotations

from typing import Any

import cython
from cython.cimports.lexmill.scanner.kernels.buffer import (
    Buffer,
    bytes_buffer,
    int32_buffer,
    int64_buffer,
)
from cython.cimports.lexmill.scanner.kernels.signals import heed_signals
from cython.cimports.lexmill.vectors.kernels.layout import BARRIER, COLUMN_SHIFT, HEED_EVERY
from cython.cimports.lexmill.vectors.kernels.lexicon import Lexicon, Stream
from cython.cimports.lexmill.vectors.kernels.rows import Rows
from cython.cimports.lexmill.vocabulary.kernels.index import WordIndex
from cython.cimports.lexmill.vocabulary.kernels.words import WordList
from cython.cimports.libc.stdint import int32_t, int64_t


@cython.final
@cython.cclass
class TermLookup:
    """`terms` numbers the columns, and threads may share it. The rest is one thread's."""

    lexicon = cython.declare(Lexicon, visibility="readonly")
    terms: WordIndex
    shortest: cython.int
    longest: cython.int
    line: Line
    found: Buffer
    # -1 for BARRIER, and then the column of each word in the lexicon, or -1.
    columns: Buffer

    def __init__(
        self, lexicon: Lexicon, terms: WordIndex, lengths: Any, spaced: cython.bint
    ) -> None:
        self.lexicon = lexicon
        self.terms = terms
        self.shortest, self.longest = lengths
        self.line = Line(spaced)
        self.found = int32_buffer(0)
        self.columns = int32_buffer(0)
        nowhere: int32_t = -1
        self.columns.append(cython.address(nowhere), 1)

    def rows(self, stream: Stream) -> Rows:
        """The sorted and squeezed rows for a stream of this lexicon."""
        words: WordList = self.lexicon.counter.index.words
        known: cython.Py_ssize_t = self.columns.size - 1
        new: cython.Py_ssize_t = words.count - known
        bounds: cython.pointer[cython.const[int64_t]] = words.bounds() + known
        out = cython.cast(cython.pointer[int32_t], self.columns.reserve(new))
        self.terms.number_spans(
            words.data.data, words.data.size, bounds, bounds + 1, new, False, out
        )
        self.columns.size += new
        columns = cython.cast(cython.pointer[int32_t], self.columns.data) + 1
        rows: Rows
        if self.longest == 1:
            rows = stream.count()
            rows.sort_range(0, stream.row_ends.size, columns)
        else:
            rows = Rows(stream.numbers.size, stream.row_ends.size)
            with cython.nogil:
                self.add_grams(stream, words, columns, rows)
            rows.sort_range(0, stream.row_ends.size, cython.NULL)
        rows.squeeze()
        return rows

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_grams(
        self, stream: Stream, words: WordList, columns: cython.pointer[int32_t], rows: Rows
    ) -> cython.int:
        """An entry for each occurrence of a term."""
        numbers = cython.cast(cython.pointer[int32_t], stream.numbers.data)
        ends = cython.cast(cython.pointer[int64_t], stream.row_ends.data)
        work: cython.Py_ssize_t = 0
        row: cython.Py_ssize_t
        index: cython.Py_ssize_t
        n: cython.int
        for row in range(stream.row_ends.size):
            start: int64_t = ends[row - 1] if row else 0
            size: int64_t = ends[row] - start
            found = cython.cast(cython.pointer[int32_t], self.found.reserve(size))
            if self.shortest == 1:
                for index in range(size):
                    found[index] = columns[numbers[start + index]]
                _add_entries(rows, found, size)
            self.line.spell(words, numbers + start, size)
            for n in range(max(self.shortest, 2), self.longest + 1):
                heed_signals(cython.address(work), n * size)
                _add_entries(rows, found, self.line.find(self.terms, n, found))
            rows.end_row()
        return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def _add_entries(
    rows: Rows, columns: cython.pointer[int32_t], count: cython.Py_ssize_t
) -> cython.int:
    entries = cython.cast(cython.pointer[int64_t], rows.entries.reserve(count))
    kept: cython.Py_ssize_t = 0
    index: cython.Py_ssize_t
    for index in range(count):
        column: int64_t = columns[index]
        entries[kept] = max(column, 0) << COLUMN_SHIFT | 1
        kept += column >= 0
    rows.entries.size += kept
    return 0


@cython.final
@cython.cclass
class Line:
    """A row's words written out one after another, so that each n-gram is a span of it."""

    data: Buffer
    starts: Buffer
    ends: Buffer
    spaced: cython.bint

    def __init__(self, spaced: cython.bint) -> None:
        self.data = bytes_buffer(256)
        self.starts = int64_buffer(64)
        self.ends = int64_buffer(64)
        self.spaced = spaced

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def spell(
        self, words: WordList, numbers: cython.pointer[int32_t], size: cython.Py_ssize_t
    ) -> cython.int:
        self.data.size = self.starts.size = self.ends.size = 0
        starts = cython.cast(cython.pointer[int64_t], self.starts.reserve(size))
        ends = cython.cast(cython.pointer[int64_t], self.ends.reserve(size))
        bounds: cython.pointer[cython.const[int64_t]] = words.bounds()
        work: cython.Py_ssize_t = 0
        index: cython.Py_ssize_t
        for index in range(size):
            if (index + 1) % HEED_EVERY == 0:
                heed_signals(cython.address(work), 4 * HEED_EVERY)
            number: int32_t = numbers[index]
            starts[index] = self.data.size
            if number == BARRIER:
                # No UTF-8 has this byte, so no term does.
                self.data.append(b"\xff", 1)
            else:
                word: cython.p_const_uchar = words.data.data + bounds[number]
                self.data.append(word, bounds[number + 1] - bounds[number])
            ends[index] = self.data.size
            self.data.data[self.data.size] = ord(" ")
            self.data.size += self.spaced
        self.starts.size = size
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def find(
        self, terms: WordIndex, n: cython.int, columns: cython.pointer[int32_t]
    ) -> cython.Py_ssize_t:
        """Write the column of each n-gram, or -1, and return how many there are."""
        count: cython.Py_ssize_t = max(self.starts.size - n + 1, 0)
        starts = cython.cast(cython.pointer[int64_t], self.starts.data)
        ends = cython.cast(cython.pointer[int64_t], self.ends.data) + n - 1
        terms.number_spans(self.data.data, self.data.size, starts, ends, count, False, columns)
        return count
