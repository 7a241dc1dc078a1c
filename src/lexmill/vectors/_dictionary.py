"""Batches of documents as the ids of their terms, with no Python object for a token.

Words get ids as they are spelled. Only a new word is folded, and its id is from then on mapped to
that of its folded form. With the stop word "a", and | for BARRIER:

    tokens      Fox  a   fox  |
    word ids    0    1   2    |
    term ids    2        2    |
"""

from __future__ import annotations

from typing import Any

import cython
import numpy as np
from cython import address, bint, cast, declare, pointer, void
from cython.cimports.lexmill.core._buffer import bytes_buffer, int32_buffer, int64_buffer
from cython.cimports.lexmill.core._texts import Texts
from cython.cimports.lexmill.core.structs import Text
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.scanner.run._reader import Reader
from cython.cimports.lexmill.scanner.run._tables import Tables
from cython.cimports.lexmill.vectors._csr import CsrBuilder
from cython.cimports.lexmill.vectors._folding import fold_words, lower_ascii, lower_text
from cython.cimports.lexmill.vectors.structs import *
from cython.cimports.lexmill.wordtable._counter import WordCounter
from cython.cimports.lexmill.wordtable._index import WordIndex
from cython.cimports.lexmill.wordtable._words import WordList

from lexmill.core.errors import InputError

MAX_TOKENS = 2**32 - 1
# No further than a buffer's slack reaches.
FETCH_AHEAD = declare(intp_t, 16)
# A kind of token's role: it stands for itself, a barrier to n-grams, or a single space.
ITSELF, AS_BARRIER, AS_SPACE = range(3)


class TermDictionary:
    """The words that one thread has met. `counter` has each one's count and document frequency.

    Both stay 0 for a stop word, and for a word that folds to another, as `Ä` does to `ä`.
    """

    def __init__(self, lowercase: bint, stop_words: WordIndex | None) -> None:
        self.counter = WordCounter(2)
        self.lowercase = lowercase
        self.stop_words = stop_words
        self.row_counts = int32_buffer(0)
        self.term_ids = int32_buffer(1)
        self.term_ids.int32s[0] = BARRIER
        self.term_ids.size = 1

    @property
    def size(self) -> int:
        """About the bytes that it holds."""
        return 128 * self.term_ids.size + self.counter.index.words.data.size


class TermIds:
    """Each token's id in `dictionary`, row after row. Every row ends with a BARRIER."""

    def __len__(self) -> int:
        return self.ids.size

    @property
    def dictionary(self) -> TermDictionary:
        return self.owner

    @property
    def row_count(self) -> int:
        return self.row_ends.size

    def end_row(self) -> int_t:
        self.ids.reserve_int32s(1)[0] = BARRIER
        self.ids.size += 1
        end: int64_t = self.ids.size
        return self.row_ends.append(address(end), 1)

    def count(self) -> CsrBuilder:
        """Add to the dictionary's counts. The result has the terms' ids in place of columns."""
        counts = self.owner.counter.counts_data()
        row_counts = self.owner.row_counts
        row_counts.zeros(self.owner.counter.index.words.count + 1 - row_counts.size)
        in_row = row_counts.uint32s + 1
        ids = self.ids.int32s
        ends = self.row_ends.int64s
        rows: CsrBuilder = CsrBuilder(self.ids.size, self.row_ends.size)
        row: intp_t
        index: intp_t
        with cython.nogil:
            for row in range(self.row_ends.size):
                entries = rows.entries.reserve_int64s(0)
                size: intp_t = 0
                in_row[BARRIER] = 1  # So that it is never new to a row.
                for index in range(ends[row - 1] if row else 0, ends[row] - 1):
                    prefetch(in_row + ids[index + FETCH_AHEAD])
                    term: int64_t = ids[index]
                    prefetch(counts + 2 * term)
                    entries[size] = term
                    size += in_row[term] == 0
                    in_row[term] += 1
                for index in range(size):
                    term = entries[index]
                    entries[index] = term << COLUMN_SHIFT | in_row[term]
                    counts[2 * term] += in_row[term]
                    counts[2 * term + 1] += 1
                    in_row[term] = 0
                rows.entries.size += size
                rows.end_row()
        return rows


def ids_of_tokens(dictionary: TermDictionary, tokens: WordList, row_ends: Any) -> TermIds:
    ends: cython.const[int64_t][::1] = np.ascontiguousarray(row_ends, np.int64)
    batch = _new_batch(dictionary, tokens.count, len(ends))
    word_ids = int32_buffer(tokens.count)
    dictionary.counter.index.number_words(tokens, True, word_ids.int32s)
    start: intp_t = 0
    row: intp_t
    for row in range(len(ends)):
        end: intp_t = max(start, min(ends[row], tokens.count))
        batch.ids.append(word_ids.int32s + start, end - start)
        batch.end_row()
        start = end
    return _words_to_terms(batch)


def ids_of_texts(
    tables: Tables,
    roles: bytes,
    lower_first: bint,
    stop_at_gap: bint,
    dictionary: TermDictionary,
    texts: Texts,
) -> Any:
    """`TermIds` by a scanner; or with `stop_at_gap`, None if there may be unmatched text.

    `roles` has a byte for each kind of token, or is empty if each stands for itself.
    """
    reader: Reader = Reader(tables)
    index = dictionary.counter.index
    role_of: bytes_t = roles
    has_roles: bint = len(roles) > 0
    scratch, lowered = bytes_buffer(0), bytes_buffer(0)
    batch = _new_batch(dictionary, texts.size // 3, texts.count)
    bounds = declare(int64_t[2], [0, 1])
    space: int32_t = 0
    index.number_spans(b" ", 1, bounds, bounds + 1, 1, True, address(space))
    text = declare(Text)
    row: intp_t
    with cython.nogil:
        for row in range(texts.count):
            texts.utf8(row, scratch, address(text))
            if lower_first:
                lower_text(address(text), scratch)
            spelling: bytes_t = text.data
            if dictionary.lowercase and not lower_first:
                # The dictionary would lower each word, but would then hold both forms.
                copy = cast(pointer[uint8_t], lowered.reserve(text.length))
                lower_ascii(text.data, text.length, copy)
                spelling = copy
            reader.open(text)
            while reader.read():
                if stop_at_gap and reader.may_have_gaps:
                    with cython.gil:
                        return None
                out = batch.ids.reserve_int32s(reader.count)
                index.number_spans(
                    spelling, text.length, reader.starts, reader.ends, reader.count, True, out
                )
                if has_roles:
                    _apply_roles(reader, role_of, space, out)
                batch.ids.size += reader.count
            batch.end_row()
    return _words_to_terms(batch)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _apply_roles(reader: Reader, roles: bytes_t, space: int32_t, ids: pointer[int32_t]) -> void:
    choices = declare(int32_t[3], [0, BARRIER, space])  # By role, which saves a branch.
    kinds = reader.kinds
    index: intp_t
    for index in range(reader.count):
        choices[0] = ids[index]
        ids[index] = choices[roles[kinds[index]]]


@cython.cfunc
def _new_batch(dictionary: TermDictionary, tokens: intp_t, rows: intp_t) -> TermIds:
    batch: TermIds = TermIds.__new__(TermIds)
    batch.owner = dictionary
    batch.ids = int32_buffer(tokens + rows)
    batch.row_ends = int64_buffer(rows)
    return batch


@cython.cfunc
def _words_to_terms(batch: TermIds) -> TermIds:
    """Map the ids of words as they are spelled to those of their terms, in place."""
    if batch.ids.size > MAX_TOKENS:
        raise InputError(f"a document has more than {MAX_TOKENS:,} tokens; split it into parts")
    _fold_new_words(batch.owner)
    term_ids = batch.owner.term_ids.int32s + 1
    ids = batch.ids.int32s
    index: intp_t
    with cython.nogil:
        for index in range(batch.ids.size):
            ids[index] = term_ids[ids[index]]
        if batch.owner.stop_words is not None:
            _drop_stop_words(batch)
    return batch


@cython.cfunc
@cython.exceptval(-1)
def _fold_new_words(dictionary: TermDictionary) -> int_t:
    index = dictionary.counter.index
    known = dictionary.term_ids.size - 1
    if known == index.words.count:
        return 0
    folded = fold_words(index.words.tail(known), dictionary.lowercase)
    terms = dictionary.term_ids.reserve_int32s(2 * folded.count)
    index.number_words(folded, True, terms)
    word: intp_t
    if dictionary.stop_words is not None:
        stops = terms + folded.count
        dictionary.stop_words.number_words(folded, False, stops)
        for word in range(folded.count):
            terms[word] = terms[word] if stops[word] < 0 else STOP_WORD
    dictionary.term_ids.size += folded.count
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _drop_stop_words(batch: TermIds) -> void:
    terms = batch.ids.int32s
    ends = batch.row_ends.int64s
    size: intp_t = 0
    start: int64_t = 0
    row: intp_t
    index: intp_t
    for row in range(batch.row_ends.size):
        for index in range(start, ends[row]):
            term = terms[index]
            terms[size] = term
            size += term != STOP_WORD
        start = ends[row]
        ends[row] = size
    batch.ids.size = size
