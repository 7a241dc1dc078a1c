"""The last step: splits pieces into words, and writes out the cache's tokens for them."""

from typing import Any

import cython
import numpy as np
from cython import address, declare, pointer
from cython.cimports.lexmill.core._buffer import Buffer
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.subword._steps import Step
from cython.cimports.lexmill.subword.encode._cache import WordCache
from cython.cimports.lexmill.subword.encode.structs import *
from cython.cimports.lexmill.subword.structs import *


class Words(Step):
    """Adds to `ids` by the next `flush`, and to `starts` and `ends` if pieces have origins.

    Without a `split`, each piece is a word. With `start_matters`, a text's first word may differ
    from the same word elsewhere, so it is not cached.
    """

    def __init__(self, split: Any, cache: WordCache, start_matters: bool) -> None:
        self.split = split
        self.cache = cache
        self.start_matters = start_matters
        self.ids = Buffer(np.uint32)
        self.starts = Buffer(np.int64)
        self.ends = Buffer(np.int64)
        self.row_ends = Buffer(np.int64)

    def feed(self, piece: pointer[Piece]) -> int_t:
        if piece.length == 0:
            return 0
        if piece.token != NO_ID or self.split is None:
            return _add_uncached(self, piece, piece.length)
        self.split.open(piece)
        count = self.split.read()
        while count:
            first: intp_t = 0
            if self.start_matters and piece.opening and self.split.reader.starts[0] == 0:
                _add_uncached(self, piece, self.split.reader.ends[0])
                first = 1
            _add_cached(self, piece, first, count - first)
            count = self.split.read()
        # The origins last only as long as the piece.
        return self.flush() if piece.origins else 0

    def add_token(self, token: uint32_t) -> int_t:
        if self.cache.is_full(0):
            self.flush()
        self.cache.add_token(token)
        return 0

    def end_row(self) -> int_t:
        """Note the size of `ids` here in `row_ends`; until the flush, as a place in the queue."""
        self.row_ends.reserve_int64s(1)[0] = self.cache.queued
        self.row_ends.size += 1
        return 0

    def flush(self) -> int_t:
        self.cache.fill()
        row_ends = self.row_ends.int64s
        done: intp_t = 0
        row: intp_t
        for row in range(self.rows_written, self.row_ends.size):
            self.cache.copy_ids(done, row_ends[row], self.ids)
            done = row_ends[row]
            row_ends[row] = self.ids.size
        self.rows_written = self.row_ends.size
        if self.cache.with_offsets:
            _copy_with_offsets(self)
        else:
            self.cache.copy_ids(done, self.cache.queued, self.ids)
        self.cache.queued = 0
        return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _add_cached(words: Words, piece: pointer[Piece], first: intp_t, count: intp_t) -> int_t:
    starts = words.split.reader.starts + first
    ends = words.split.reader.ends + first
    if words.cache.is_full(count):
        words.flush()
        words.cache.make_room(count)
    index: intp_t
    if piece.origins:
        for index in range(count):
            words.word_origins[words.cache.queued + index] = piece.origins + starts[index]
    kinds = words.split.reader.kinds + first
    words.cache.add_words(WordSpans(piece.data, piece.length, starts, ends, kinds, count))
    # With nothing to wait for, the payloads are read while the processor still has them at hand.
    return words.flush() if count >= FEW_WORDS and not words.cache.pending_count else 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _copy_with_offsets(words: Words) -> int_t:
    out = declare(TokenCursor)
    found = words.cache.list_values(words.values)
    _make_room(words, found, address(out))
    index: intp_t
    for index in range(words.cache.queued):
        size: intp_t = words.cache.queue[index].values[VALUE_COUNT]
        out = _write_with_offsets(out, words.values[index], size, words.word_origins[index])
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _add_uncached(words: Words, piece: pointer[Piece], length: int64_t) -> int_t:
    """Add an added token, or the word with which a piece begins."""
    if piece.token != NO_ID and not piece.origins:
        return words.add_token(piece.token)
    words.flush()
    added = declare(uint32_t[3], [piece.token, 0, piece.length - 1])
    values = added
    size = TRIPLE
    if piece.token == NO_ID:
        size = words.cache.encode_once(piece, length)
        values = words.cache.encoded.uint32s
    if not piece.origins:
        return words.ids.append(values, size)
    out = declare(TokenCursor)
    _make_room(words, size, address(out))
    _write_with_offsets(out, values, size, piece.origins)
    return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(-1, check=False)
def _make_room(words: Words, size: intp_t, out: pointer[TokenCursor]) -> int_t:
    """Add as many tokens as `size` values stand for, and say where to write them."""
    count = size // TRIPLE
    out[0] = TokenCursor(
        words.ids.reserve_uint32s(count),
        words.starts.reserve_int64s(count),
        words.ends.reserve_int64s(count),
    )
    words.ids.size += count
    words.starts.size += count
    words.ends.size += count
    return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _write_with_offsets(
    out: TokenCursor, values: pointer[uint32_t], size: intp_t, origins: pointer[uint32_t]
) -> TokenCursor:
    end = values + size
    while values < end:
        out.ids[0] = values[0]
        out.starts[0] = origins[values[1]]
        out.ends[0] = origins[values[2]] + 1
        values += TRIPLE
        out = TokenCursor(out.ids + 1, out.starts + 1, out.ends + 1)
    return out
