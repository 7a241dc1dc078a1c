"""Batches of documents as numbered terms. Each word is lowered and normalized only once."""

from __future__ import annotations

from typing import Any

import cython
import numpy as np
from cython import address, bint, declare, void
from cython.cimports.lexmill.core._buffer import Buffer, int32_buffer, int64_buffer
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.vectors._folding import fold_words
from cython.cimports.lexmill.vectors._rows import Rows
from cython.cimports.lexmill.vectors.structs import BARRIER, COLUMN_SHIFT, DROPPED
from cython.cimports.lexmill.wordtable._counter import WordCounter
from cython.cimports.lexmill.wordtable._index import WordIndex
from cython.cimports.lexmill.wordtable._words import WordList

from lexmill.core.errors import InputError

MAX_TOKENS = 2**32 - 1
# No further than a buffer's slack reaches.
FETCH_AHEAD = declare(intp_t, 16)


class Lexicon:
    """The words that one thread has met. `counter` has each one's count and number of rows.

    A word that is spelled otherwise as a term, like `Ä` as `ä`, stands for that one, and its own
    figures stay 0. So do a stop word's.
    """

    def __init__(self, lowercase: bint, stop_words: WordIndex | None) -> None:
        self.counter = WordCounter(2)
        self.lowercase = lowercase
        self.stop_words = stop_words
        # Both have an item for BARRIER, and then one for each word: that saves a branch.
        self.in_row = int32_buffer(0)
        self.terms = int32_buffer(0)
        barrier: int32_t = BARRIER
        self.terms.append(address(barrier), 1)

    @property
    def size(self) -> int:
        """About the bytes that it holds."""
        return 128 * self.terms.size + self.counter.index.words.data.size

    def stream_of_tokens(self, tokens: WordList, row_ends: Any) -> Stream:
        ends: cython.const[int64_t][::1] = np.ascontiguousarray(row_ends, np.int64)
        numbers: Buffer = int32_buffer(tokens.count + len(ends))
        stream_ends: Buffer = int64_buffer(len(ends))
        # They are numbered at the far end, and moved up to make room for the barriers.
        out = numbers.int32s
        found = out + len(ends)
        self.counter.index.number_words(tokens, True, found)
        token: intp_t = 0
        row: intp_t
        for row in range(len(ends)):
            while token < min(ends[row], tokens.count):
                out[token + row] = found[token]
                token += 1
            out[token + row] = BARRIER
            end: int64_t = token + row + 1
            stream_ends.append(address(end), 1)
            numbers.size = end
        return self.settle(numbers, stream_ends)

    def settle(self, numbers: Buffer, row_ends: Buffer) -> Stream:
        """The stream for numbers of words, with a BARRIER at the end of each row."""
        if numbers.size > MAX_TOKENS:
            raise InputError(f"a document has more than {MAX_TOKENS:,} tokens; cut it into parts")
        _learn_new_words(self)
        terms = self.terms.int32s + 1
        items = numbers.int32s
        index: intp_t
        with cython.nogil:
            for index in range(numbers.size):
                items[index] = terms[items[index]]
            if self.stop_words is not None:
                _drop_stop_words(numbers, row_ends)
        stream: Stream = Stream.__new__(Stream)
        stream.owner = self
        stream.numbers = numbers
        stream.row_ends = row_ends
        return stream


@cython.cfunc
@cython.exceptval(-1)
def _learn_new_words(lexicon: Lexicon) -> int_t:
    index: WordIndex = lexicon.counter.index
    known = lexicon.terms.size - 1
    if known == index.words.count:
        return 0
    folded: WordList = fold_words(index.words.tail(known), lexicon.lowercase)
    terms = lexicon.terms.reserve_int32s(2 * folded.count)
    index.number_words(folded, True, terms)
    word: intp_t
    if lexicon.stop_words is not None:
        stops = terms + folded.count
        lexicon.stop_words.number_words(folded, False, stops)
        for word in range(folded.count):
            terms[word] = terms[word] if stops[word] < 0 else DROPPED
    lexicon.terms.size += folded.count
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _drop_stop_words(numbers: Buffer, row_ends: Buffer) -> void:
    terms = numbers.int32s
    ends = row_ends.int64s
    size: intp_t = 0
    start: int64_t = 0
    row: intp_t
    index: intp_t
    for row in range(row_ends.size):
        for index in range(start, ends[row]):
            term = terms[index]
            terms[size] = term
            size += term != DROPPED
        start = ends[row]
        ends[row] = size
    numbers.size = size


class Stream:
    """Each token's int32 number in `lexicon`, and the int64 ends of the rows.

    A number may also be BARRIER, and the last of each row is.
    """

    def __len__(self) -> int:
        return self.numbers.size

    @property
    def lexicon(self) -> Lexicon:
        return self.owner

    @property
    def row_count(self) -> int:
        return self.row_ends.size

    def count(self) -> Rows:
        """Add to the lexicon's figures. The result has each row's terms, in place of columns."""
        lexicon: Lexicon = self.owner
        figures = lexicon.counter.cells()
        lexicon.in_row.zeros(lexicon.counter.index.words.count + 1 - lexicon.in_row.size)
        in_row = lexicon.in_row.uint32s + 1
        numbers = self.numbers.int32s
        ends = self.row_ends.int64s
        rows: Rows = Rows(self.numbers.size, self.row_ends.size)
        row: intp_t
        index: intp_t
        with cython.nogil:
            for row in range(self.row_ends.size):
                entries = rows.entries.reserve_int64s(0)
                size: intp_t = 0
                in_row[BARRIER] = 1  # So that it is never new to a row.
                for index in range(ends[row - 1] if row else 0, ends[row] - 1):
                    prefetch(in_row + numbers[index + FETCH_AHEAD])
                    term = numbers[index]
                    prefetch(figures + 2 * term)
                    entries[size] = term
                    size += in_row[term] == 0
                    in_row[term] += 1
                for index in range(size):
                    term = entries[index]
                    entries[index] = term << COLUMN_SHIFT | in_row[term]
                    figures[2 * term] += in_row[term]
                    figures[2 * term + 1] += 1
                    in_row[term] = 0
                rows.entries.size += size
                rows.end_row()
        return rows
