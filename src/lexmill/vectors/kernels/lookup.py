"""Makes matrix rows from a stream of words, for terms that are already known."""

from typing import Any

import cython
from cython.cimports.lexmill.scanner.kernels.buffer import (
    Buffer,
    bytes_buffer,
    int32_buffer,
    int64_buffer,
)
from cython.cimports.lexmill.vectors.kernels.builder import RowBuilder
from cython.cimports.lexmill.vectors.kernels.layout import BARRIER, DROPPED
from cython.cimports.lexmill.vectors.kernels.streams import Stream
from cython.cimports.lexmill.vocabulary.kernels.index import WordIndex
from cython.cimports.libc.stdint import int32_t, int64_t


@cython.final
@cython.cclass
class TermLookup:
    """`terms` numbers the columns. Threads may share this."""

    terms: WordIndex
    stop_words: WordIndex
    shortest: cython.int
    longest: cython.int
    spaced: cython.bint

    def __init__(
        self, terms: WordIndex, stop_words: WordIndex | None, lengths: Any, spaced: cython.bint
    ) -> None:
        self.terms = terms
        self.stop_words = stop_words
        self.shortest, self.longest = lengths
        self.spaced = spaced

    def rows(self, stream: Stream) -> Any:
        found_buffer: Buffer = int32_buffer(stream.words.count)
        found = cython.cast(cython.pointer[int32_t], found_buffer.data)
        self.terms.number_words(stream.words, False, found)
        column_buffer: Buffer = stream.renumbering(found, self.stop_words)
        word_columns = cython.cast(cython.pointer[int32_t], column_buffer.data) + 1
        numbers = cython.cast(cython.pointer[int32_t], stream.numbers.data)
        ends = cython.cast(cython.pointer[int64_t], stream.row_ends.data)
        lengths: cython.int = self.longest - self.shortest + 1
        builder: RowBuilder = RowBuilder(self.terms.words.count, stream.numbers.size * lengths)
        columns: Buffer = int32_buffer(64)
        line: Line | None = Line(self.spaced) if self.longest > 1 else None
        row: cython.Py_ssize_t
        index: cython.Py_ssize_t
        n: cython.int
        with cython.nogil:
            for row in range(stream.row_ends.size):
                start: int64_t = ends[row - 1] if row else 0
                size: int64_t = ends[row] - start
                out = cython.cast(cython.pointer[int32_t], columns.reserve(size * lengths))
                count: cython.Py_ssize_t = size if self.shortest == 1 else 0
                for index in range(count):
                    out[index] = word_columns[numbers[start + index]]
                if line is not None:
                    line.spell(stream, numbers + start, size, word_columns)
                    for n in range(max(self.shortest, 2), self.longest + 1):
                        count += line.find(self.terms, n, out + count)
                builder.add_row(out, count)
        return builder.finish()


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
        self,
        stream: Stream,
        numbers: cython.pointer[int32_t],
        size: cython.Py_ssize_t,
        word_columns: cython.pointer[int32_t],
    ) -> cython.int:
        self.data.size = self.starts.size = self.ends.size = 0
        starts = cython.cast(cython.pointer[int64_t], self.starts.reserve(size))
        ends = cython.cast(cython.pointer[int64_t], self.ends.reserve(size))
        bounds: cython.pointer[cython.const[int64_t]] = stream.words.bounds()
        count: cython.Py_ssize_t = 0
        index: cython.Py_ssize_t
        for index in range(size):
            number: int32_t = numbers[index]
            if word_columns[number] == DROPPED:
                continue
            starts[count] = self.data.size
            if number == BARRIER:
                # No UTF-8 has this byte, so no term does.
                self.data.append(b"\xff", 1)
            else:
                word: cython.p_const_uchar = stream.words.data.data + bounds[number]
                self.data.append(word, bounds[number + 1] - bounds[number])
            ends[count] = self.data.size
            self.data.data[self.data.size] = ord(" ")
            self.data.size += self.spaced
            count += 1
        self.starts.size = count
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
