"""Makes matrix rows from a stream of words, for terms that are already known."""

from __future__ import annotations

from typing import Any

import cython
from cython import NULL, address, bint, declare, pointer
from cython.cimports.lexmill.core._buffer import Buffer, bytes_buffer, int32_buffer, int64_buffer
from cython.cimports.lexmill.core._signals import check_signals
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.vectors._lexicon import Lexicon, Stream
from cython.cimports.lexmill.vectors._rows import Rows
from cython.cimports.lexmill.vectors.structs import BARRIER, COLUMN_SHIFT, HEED_EVERY
from cython.cimports.lexmill.wordtable._index import WordIndex
from cython.cimports.lexmill.wordtable._words import WordList


@cython.final
@cython.cclass
class TermLookup:
    """`terms` numbers the columns, and threads may share it. The rest is one thread's."""

    lexicon = declare(Lexicon, visibility="readonly")
    terms: WordIndex
    shortest: int_t
    longest: int_t
    line: Line
    found: Buffer
    # -1 for BARRIER, and then the column of each word in the lexicon, or -1.
    columns: Buffer

    def __init__(self, lexicon: Lexicon, terms: WordIndex, lengths: Any, spaced: bint) -> None:
        self.lexicon = lexicon
        self.terms = terms
        self.shortest, self.longest = lengths
        self.line = Line(spaced)
        self.found = int32_buffer(0)
        self.columns = int32_buffer(0)
        nowhere: int32_t = -1
        self.columns.append(address(nowhere), 1)

    def rows(self, stream: Stream) -> Rows:
        """The sorted and squeezed rows for a stream of this lexicon."""
        words: WordList = self.lexicon.counter.index.words
        known = self.columns.size - 1
        new = words.count - known
        bounds = words.bounds() + known
        out = self.columns.reserve_int32s(new)
        self.terms.number_spans(
            words.data.data, words.data.size, bounds, bounds + 1, new, False, out
        )
        self.columns.size += new
        columns = self.columns.int32s + 1
        rows: Rows
        if self.longest == 1:
            rows = stream.count()
            rows.sort_range(0, stream.row_ends.size, columns)
        else:
            rows = Rows(stream.numbers.size, stream.row_ends.size)
            with cython.nogil:
                self.add_grams(stream, words, columns, rows)
            rows.sort_range(0, stream.row_ends.size, NULL)
        rows.squeeze()
        return rows

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_grams(
        self, stream: Stream, words: WordList, columns: pointer[int32_t], rows: Rows
    ) -> int_t:
        """An entry for each occurrence of a term."""
        numbers = stream.numbers.int32s
        ends = stream.row_ends.int64s
        work: intp_t = 0
        row: intp_t
        index: intp_t
        n: int_t
        for row in range(stream.row_ends.size):
            start: int64_t = ends[row - 1] if row else 0
            size = ends[row] - start
            found = self.found.reserve_int32s(size)
            if self.shortest == 1:
                for index in range(size):
                    found[index] = columns[numbers[start + index]]
                _add_entries(rows, found, size)
            self.line.spell(words, numbers + start, size)
            for n in range(max(self.shortest, 2), self.longest + 1):
                check_signals(address(work), n * size)
                _add_entries(rows, found, self.line.find(self.terms, n, found))
            rows.end_row()
        return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def _add_entries(rows: Rows, columns: pointer[int32_t], count: intp_t) -> int_t:
    entries = rows.entries.reserve_int64s(count)
    kept: intp_t = 0
    index: intp_t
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
    spaced: bint

    def __init__(self, spaced: bint) -> None:
        self.data = bytes_buffer(256)
        self.starts = int64_buffer(64)
        self.ends = int64_buffer(64)
        self.spaced = spaced

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def spell(self, words: WordList, numbers: pointer[int32_t], size: intp_t) -> int_t:
        self.data.size = self.starts.size = self.ends.size = 0
        starts = self.starts.reserve_int64s(size)
        ends = self.ends.reserve_int64s(size)
        bounds = words.bounds()
        work: intp_t = 0
        index: intp_t
        for index in range(size):
            if (index + 1) % HEED_EVERY == 0:
                check_signals(address(work), 4 * HEED_EVERY)
            number = numbers[index]
            starts[index] = self.data.size
            if number == BARRIER:
                # No UTF-8 has this byte, so no term does.
                self.data.append(b"\xff", 1)
            else:
                word: bytes_t = words.data.data + bounds[number]
                self.data.append(word, bounds[number + 1] - bounds[number])
            ends[index] = self.data.size
            self.data.data[self.data.size] = ord(" ")
            self.data.size += self.spaced
        self.starts.size = size
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def find(self, terms: WordIndex, n: int_t, columns: pointer[int32_t]) -> intp_t:
        """Write the column of each n-gram, or -1, and return how many there are."""
        count = max(self.starts.size - n + 1, 0)
        starts = self.starts.int64s
        ends = self.ends.int64s + n - 1
        terms.number_spans(self.data.data, self.data.size, starts, ends, count, False, columns)
        return count
