"""The last step: cuts pieces into words, and writes out the tokens that the cache has for them."""

from typing import Any

import cython
import numpy as np
from cython.cimports.lexmill.scanner.kernels.buffer import Buffer
from cython.cimports.lexmill.scanner.kernels.layout import prefetch
from cython.cimports.lexmill.subword.kernels.cache import WordCache
from cython.cimports.lexmill.subword.kernels.layout import (
    FEW_WORDS,
    INLINE_VALUES,
    NO_ID,
    PLACED_VALUES,
    VALUE_COUNT,
    Piece,
    Placed,
)
from cython.cimports.lexmill.subword.kernels.steps import Step
from cython.cimports.lexmill.vocabulary.kernels.layout import Slot
from cython.cimports.libc.stdint import int64_t, uint32_t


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

    def feed(self, piece: cython.pointer[cython.const[Piece]]) -> cython.int:
        if piece.length == 0:
            return 0
        if piece.token != NO_ID or self.split is None:
            return _add_uncached(self, piece, piece.length)
        self.split.open(piece, 0)
        count: cython.Py_ssize_t = self.split.read()
        while count:
            first: cython.Py_ssize_t = 0
            if self.start_matters and piece.opening and self.split.reader.starts[0] == 0:
                _add_uncached(self, piece, self.split.reader.ends[0])
                first = 1
            _add_cached(self, piece, first, count - first)
            count = self.split.read()
        # The origins last only as long as the piece.
        return self.flush() if piece.origins else 0

    def add_token(self, token: uint32_t) -> cython.int:
        if self.cache.is_full(0):
            self.flush()
        self.cache.add_token(token)
        return 0

    def end_row(self) -> cython.int:
        """Note the size of `ids` here in `row_ends`; until the flush, as a place in the queue."""
        cython.cast(cython.pointer[int64_t], self.row_ends.reserve(1))[0] = self.cache.queued
        self.row_ends.size += 1
        return 0

    def flush(self) -> cython.int:
        self.cache.fill()
        row_ends = cython.cast(cython.pointer[int64_t], self.row_ends.data)
        done: cython.Py_ssize_t = 0
        row: cython.Py_ssize_t
        for row in range(self.rows_written, self.row_ends.size):
            self.cache.copy_ids(done, row_ends[row], self.ids)
            done = row_ends[row]
            row_ends[row] = self.ids.size
        self.rows_written = self.row_ends.size
        if self.cache.keeps_places:
            _copy_placed(self)
        else:
            self.cache.copy_ids(done, self.cache.queued, self.ids)
        self.cache.release()
        return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _add_cached(
    words: Words,
    piece: cython.pointer[cython.const[Piece]],
    first: cython.Py_ssize_t,
    count: cython.Py_ssize_t,
) -> cython.int:
    starts: cython.pointer[int64_t] = words.split.reader.starts + first
    ends: cython.pointer[int64_t] = words.split.reader.ends + first
    if words.cache.queued and words.cache.is_full(count):
        words.flush()
    index: cython.Py_ssize_t
    if piece.origins:
        for index in range(count):
            words.word_origins[words.cache.queued + index] = piece.origins + starts[index]
    words.cache.add_words(piece, starts, ends, words.split.reader.kinds + first, count)
    # With nothing to wait for, the slots are read while the processor still has them at hand.
    return words.flush() if count >= FEW_WORDS and not words.cache.unfilled_count else 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _copy_placed(words: Words) -> cython.int:
    overflow = cython.cast(cython.pointer[uint32_t], words.cache.overflow.data)
    queue: cython.pointer[cython.pointer[Slot]] = words.cache.queue
    size: cython.Py_ssize_t = 0
    index: cython.Py_ssize_t
    for index in range(words.cache.queued):
        payload: cython.pointer[uint32_t] = queue[index].payload
        prefetch(overflow + payload[0] * (payload[VALUE_COUNT] > INLINE_VALUES))
        size += payload[VALUE_COUNT]
    out = cython.declare(Placed)
    _make_room(words, size, cython.address(out))
    for index in range(words.cache.queued):
        payload = queue[index].payload
        size = payload[VALUE_COUNT]
        values: cython.pointer[uint32_t] = (
            overflow + payload[0] if size > INLINE_VALUES else payload
        )
        out = _write_placed(out, values, size, words.word_origins[index])
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _add_uncached(
    words: Words, piece: cython.pointer[cython.const[Piece]], length: int64_t
) -> cython.int:
    """Add an added token, or the word with which a piece begins."""
    if piece.token != NO_ID and not piece.origins:
        return words.add_token(piece.token)
    words.flush()
    added = cython.declare(uint32_t[3], [piece.token, 0, piece.length - 1])
    values: cython.pointer[uint32_t] = added
    size: cython.Py_ssize_t = PLACED_VALUES
    if piece.token == NO_ID:
        size = words.cache.encode_once(piece, length)
        values = cython.cast(cython.pointer[uint32_t], words.cache.encoded.data)
    if not piece.origins:
        return words.ids.append(values, size)
    out = cython.declare(Placed)
    _make_room(words, size, cython.address(out))
    _write_placed(out, values, size, piece.origins)
    return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(-1, check=False)
def _make_room(words: Words, size: cython.Py_ssize_t, out: cython.pointer[Placed]) -> cython.int:
    """Add as many tokens as `size` values stand for, and say where to write them."""
    count: cython.Py_ssize_t = size // PLACED_VALUES
    out[0] = Placed(
        cython.cast(cython.pointer[uint32_t], words.ids.reserve(count)),
        cython.cast(cython.pointer[int64_t], words.starts.reserve(count)),
        cython.cast(cython.pointer[int64_t], words.ends.reserve(count)),
    )
    words.ids.size += count
    words.starts.size += count
    words.ends.size += count
    return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _write_placed(
    out: Placed,
    values: cython.pointer[uint32_t],
    size: cython.Py_ssize_t,
    origins: cython.pointer[cython.const[uint32_t]],
) -> Placed:
    end: cython.pointer[uint32_t] = values + size
    while values < end:
        out.ids[0] = values[0]
        out.starts[0] = origins[values[1]]
        out.ends[0] = origins[values[2]] + 1
        values += PLACED_VALUES
        out = Placed(out.ids + 1, out.starts + 1, out.ends + 1)
    return out
