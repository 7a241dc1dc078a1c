"""Makes matrix rows from a batch of ids, for terms that are already known."""

from typing import Any

import cython
from cython import NULL, address, bint, declare, pointer
from cython.cimports.lexmill.core._buffer import Buffer, bytes_buffer, int32_buffer, int64_buffer
from cython.cimports.lexmill.core._signals import check_signals
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.vectors._csr import CsrBuilder
from cython.cimports.lexmill.vectors._dictionary import TermDictionary, TermIds
from cython.cimports.lexmill.vectors.structs import *
from cython.cimports.lexmill.wordtable._index import WordIndex
from cython.cimports.lexmill.wordtable._words import WordList


@cython.final
@cython.cclass
class TermLookup:
    """A term's number in `terms` is its column. Threads may share that, but not the rest."""

    dictionary = declare(TermDictionary, visibility="readonly")
    terms: WordIndex
    shortest: int_t
    longest: int_t
    spaced: bint
    columns: Buffer  # -1 for BARRIER, and then the column of each word in the dictionary, or -1.
    found: Buffer  # The columns of a row's n-grams of one length.
    # A row's words are joined in `text`, so that each n-gram is a span of it.
    text: Buffer
    starts: Buffer
    ends: Buffer

    def __init__(
        self, dictionary: TermDictionary, terms: WordIndex, lengths: Any, spaced: bint
    ) -> None:
        self.dictionary = dictionary
        self.terms = terms
        self.shortest, self.longest = lengths
        self.spaced = spaced
        self.found, self.columns = int32_buffer(0), int32_buffer(1)
        self.columns.int32s[0] = -1
        self.columns.size = 1
        self.text, self.starts, self.ends = bytes_buffer(256), int64_buffer(64), int64_buffer(64)

    def rows(self, batch: TermIds) -> CsrBuilder:
        """The sorted and compacted rows for a batch of this dictionary."""
        words = self.dictionary.counter.index.words
        known = self.columns.size - 1
        new = words.count - known
        bounds = words.bounds() + known
        out = self.columns.reserve_int32s(new)
        self.terms.number_spans(
            words.data.data, words.data.size, bounds, bounds + 1, new, False, out
        )
        self.columns.size += new
        columns = self.columns.int32s + 1
        if self.longest == 1:
            rows = batch.count()
            rows.sort_range(0, batch.row_ends.size, columns)
        else:
            rows = CsrBuilder(batch.ids.size, batch.row_ends.size)
            with cython.nogil:
                self.add_ngrams(batch, columns, rows)
            rows.sort_range(0, batch.row_ends.size, NULL)
        rows.compact()
        return rows

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_ngrams(self, batch: TermIds, columns: pointer[int32_t], rows: CsrBuilder) -> int_t:
        """An entry for each occurrence of a term."""
        ids = batch.ids.int32s
        row_ends = batch.row_ends.int64s
        work: intp_t = 0
        row: intp_t
        index: intp_t
        n: int_t
        for row in range(batch.row_ends.size):
            start: int64_t = row_ends[row - 1] if row else 0
            size = row_ends[row] - start
            found = self.found.reserve_int32s(size)
            if self.shortest == 1:
                for index in range(size):
                    found[index] = columns[ids[start + index]]
                _add_entries(rows, found, size)
            self.join_words(self.dictionary.counter.index.words, ids + start, size)
            text, starts = self.text.data, self.starts.int64s
            for n in range(max(self.shortest, 2), self.longest + 1):
                check_signals(address(work), n * size)
                count = max(size - n + 1, 0)
                ends = self.ends.int64s + n - 1
                self.terms.number_spans(text, self.text.size, starts, ends, count, False, found)
                _add_entries(rows, found, count)
            rows.end_row()
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def join_words(self, words: WordList, ids: pointer[int32_t], size: intp_t) -> int_t:
        self.text.size = 0
        starts = self.starts.reserve_int64s(size)
        ends = self.ends.reserve_int64s(size)
        bounds = words.bounds()
        work: intp_t = 0
        index: intp_t
        for index in range(size):
            if (index + 1) % CHECK_EVERY == 0:
                check_signals(address(work), 4 * CHECK_EVERY)
            word_id = ids[index]
            starts[index] = self.text.size
            if word_id == BARRIER:
                # No UTF-8 has this byte, so no term does.
                self.text.append(b"\xff", 1)
            else:
                word: bytes_t = words.data.data + bounds[word_id]
                self.text.append(word, bounds[word_id + 1] - bounds[word_id])
            ends[index] = self.text.size
            self.text.data[self.text.size] = ord(" ")
            self.text.size += self.spaced
        return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def _add_entries(rows: CsrBuilder, columns: pointer[int32_t], count: intp_t) -> int_t:
    entries = rows.entries.reserve_int64s(count)
    kept: intp_t = 0
    index: intp_t
    for index in range(count):
        column: int64_t = columns[index]
        entries[kept] = max(column, 0) << COLUMN_SHIFT | 1
        kept += column >= 0
    rows.entries.size += kept
    return 0
