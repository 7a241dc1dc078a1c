"""Remembers the tokens of each word in the word table, and asks the model about new words."""

import cython
import numpy as np
from cython.cimports.lexmill.scanner.kernels.buffer import Buffer
from cython.cimports.lexmill.scanner.kernels.layout import SLACK, prefetch
from cython.cimports.lexmill.subword.kernels.layout import (
    FEW_WORDS,
    INLINE_VALUES,
    LONGEST_PIECE,
    NO_ID,
    PLACED_VALUES,
    QUEUED_TOKENS,
    QUEUED_WORDS,
    VALUE_COUNT,
    Piece,
    Stored,
    Waiting,
)
from cython.cimports.lexmill.subword.kernels.model import Model, Tokens
from cython.cimports.lexmill.subword.kernels.steps import Pieces, Step
from cython.cimports.lexmill.subword.kernels.waiting import hold
from cython.cimports.lexmill.vocabulary.kernels.layout import Slot
from cython.cimports.lexmill.vocabulary.kernels.table import WordTable
from cython.cimports.libc.stdint import int32_t, int64_t, uint32_t
from cython.cimports.libc.string import memcpy

# Past any of these the cache starts afresh. They come to 64 MB of slots and 32 MB of each other.
MOST_WORDS = cython.declare(cython.int, 1_000_000)
MOST_LONG_BYTES = cython.declare(cython.int, 30_000_000)
MOST_OVERFLOW = cython.declare(cython.int, 7_500_000)
# A text of n bytes has about n to this power different words.
HEAPS_EXPONENT = 0.72


class WordCache:
    """The slots of words wait in `queue` until `fill` has the model encode all the new ones.

    A new word goes through the steps from `back`, which end in `words`, and then the model.
    One whose kind is `refined_kinds` or more needs only the steps from `shortcut` on.
    """

    def __init__(
        self,
        model: Model,
        back: Step,
        shortcut: Step,
        refined_kinds: int,
        words: Pieces,
        keeps_places: bool,
    ) -> None:
        self.table = WordTable()
        self.overflow = Buffer(np.uint32)
        self.keeps_places = keeps_places
        self.model = model
        self.back = back
        self.shortcut = shortcut
        self.refined_kinds = refined_kinds
        self.words = words
        self.tokens = Tokens(keeps_places)
        self.positions = Buffer(np.uint32)
        self.placed = Buffer(np.uint32)
        self.encoded = self.placed if keeps_places else self.tokens.ids

    def expect(self, size: int) -> None:
        """Make room for the words of this much text, since growing by steps takes longer."""
        self.table.reserve(min(int(size**HEAPS_EXPONENT), MOST_WORDS))

    def is_full(self, count: cython.Py_ssize_t) -> cython.bint:
        """Whether the queue must be emptied before this many words, or a token, are added."""
        words: cython.Py_ssize_t = self.table.count + self.waiting.count + count
        would_move: cython.bint = 2 * words > self.table.capacity
        return would_move or self.queued >= QUEUED_WORDS or self.token_count == QUEUED_TOKENS

    def add_words(
        self,
        piece: cython.pointer[cython.const[Piece]],
        starts: cython.pointer[cython.const[int64_t]],
        ends: cython.pointer[cython.const[int64_t]],
        kinds: cython.pointer[cython.const[int32_t]],
        count: cython.Py_ssize_t,
    ) -> cython.int:
        if count == 0:
            return 0
        place: cython.Py_ssize_t = self.queued
        self.queued += count
        if count < FEW_WORDS:
            if hold(cython.address(self.waiting), piece.data, starts, ends, kinds, count, place):
                return 0
            _look_up_waiting(self)
        return _look_up(
            self, piece.data, piece.length, starts, ends, kinds, count, self.queue + place
        )

    def add_token(self, token: uint32_t) -> cython.void:
        slot: cython.pointer[Slot] = self.tokens_as_words + self.token_count
        slot.payload[0] = token
        slot.payload[VALUE_COUNT] = 1
        self.token_count += 1
        self.queue[self.queued] = slot
        self.queued += 1

    def fill(self) -> cython.int:
        """Give the new words in the queue their tokens."""
        _look_up_waiting(self)
        if self.unfilled_count:
            _run_model(self)
            _store(self)
            self.words.clear()
            self.unfilled_count = 0
        return 0

    def release(self) -> cython.void:
        """Empty the queue, once it is read, and the cache too if it is over its bounds."""
        self.queued = 0
        self.token_count = 0
        if (
            self.table.count > MOST_WORDS
            or self.table.long_words.size > MOST_LONG_BYTES
            or self.overflow.size > MOST_OVERFLOW
        ):
            self.table.clear()
            self.overflow.size = 0

    def copy_ids(
        self, first: cython.Py_ssize_t, last: cython.Py_ssize_t, out: Buffer
    ) -> cython.int:
        """Write a whole payload for every word, but advance only by as many ids as it has."""
        found: cython.pointer[cython.pointer[Slot]] = self.queue + first
        count: cython.Py_ssize_t = last - first
        overflow = cython.cast(cython.pointer[uint32_t], self.overflow.data)
        index: cython.Py_ssize_t
        if self.overflow.size > self.table.count:
            for index in range(count):
                spills: uint32_t = found[index].payload[VALUE_COUNT] > INLINE_VALUES
                prefetch(overflow + found[index].payload[0] * spills)
        index = 0
        while index < count:
            size: cython.Py_ssize_t = found[index].payload[VALUE_COUNT]
            room: cython.Py_ssize_t = size + 2 * INLINE_VALUES * (count - index)
            start = cython.cast(cython.pointer[uint32_t], out.reserve(room))
            cursor: cython.pointer[uint32_t] = start
            # While there is this much to spare, the words to come will fit if they are inline.
            spare: cython.Py_ssize_t = room - INLINE_VALUES * (count - index)
            while index < count:
                payload: cython.pointer[uint32_t] = found[index].payload
                size = payload[VALUE_COUNT]
                memcpy(cursor, payload, cython.sizeof(found[index].payload))
                if size > INLINE_VALUES:
                    spare -= size
                    if spare < 0:
                        break
                    _copy_overflow(cursor, overflow + payload[0], size)
                cursor += size
                index += 1
            out.size += cursor - start
        return 0

    def encode_once(
        self, piece: cython.pointer[cython.const[Piece]], length: int64_t
    ) -> cython.Py_ssize_t:
        """Put the values for a piece's first bytes in `encoded`, uncached; return their number."""
        _send(self, self.back, piece.data, length, piece.opening)
        _run_model(self)
        self.words.clear()
        return self.encoded.size


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _look_up(
    cache: WordCache,
    data: cython.p_const_uchar,
    length: cython.Py_ssize_t,
    starts: cython.pointer[cython.const[int64_t]],
    ends: cython.pointer[cython.const[int64_t]],
    kinds: cython.pointer[cython.const[int32_t]],
    count: cython.Py_ssize_t,
    found: cython.pointer[cython.pointer[Slot]],
) -> cython.int:
    """Find each word's slot, and send the new words towards the model."""
    index: cython.Py_ssize_t
    for index in range(cache.table.lookup(data, length, starts, ends, count, found, cache.fresh)):
        span: cython.int = cache.fresh[index]
        if kinds[span] < cache.refined_kinds:
            _send(cache, cache.back, data + starts[span], ends[span] - starts[span], 0)
        else:
            _send(cache, cache.shortcut, data + starts[span], ends[span] - starts[span], 0)
        cache.unfilled[cache.unfilled_count] = found[span]
        cache.word_counts[cache.unfilled_count] = cache.words.stored.size
        cache.unfilled_count += 1
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _look_up_waiting(cache: WordCache) -> cython.int:
    waiting: cython.pointer[Waiting] = cython.address(cache.waiting)
    found: cython.pointer[cython.pointer[Slot]] = cache.waiting_slots
    count: cython.Py_ssize_t = waiting.count
    index: cython.Py_ssize_t
    if count:
        length: cython.Py_ssize_t = waiting.size + SLACK
        _look_up(
            cache, waiting.data, length, waiting.starts, waiting.ends, waiting.kinds, count, found
        )
        for index in range(count):
            cache.queue[waiting.places[index]] = found[index]
        waiting.size = waiting.count = 0
    return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _copy_overflow(
    target: cython.pointer[uint32_t], source: cython.pointer[uint32_t], size: cython.Py_ssize_t
) -> cython.void:
    """A copy of fixed size needs no call, and a buffer's slack takes what is too much."""
    memcpy(target, source, SLACK)
    if size * cython.sizeof(uint32_t) > SLACK:
        memcpy(target, source, size * cython.sizeof(uint32_t))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(-1, check=False)
def _send(
    cache: WordCache,
    step: Step,
    data: cython.p_const_uchar,
    length: cython.Py_ssize_t,
    opening: cython.Py_ssize_t,
) -> cython.int:
    """Send a word on its way; if places are kept, the origin of each byte is its place in it."""
    word: Piece = Piece(data, length, cython.NULL, NO_ID, opening)
    if length > LONGEST_PIECE // 4:
        with cython.gil:
            raise ValueError("the text has a word of more than 512 MiB; cut it up")
    if cache.keeps_places:
        while cache.positions.size < length:
            position: uint32_t = cache.positions.size
            cache.positions.append(cython.address(position), 1)
        word.origins = cython.cast(cython.pointer[uint32_t], cache.positions.data)
    return step.feed(cython.address(word))


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _run_model(cache: WordCache) -> cython.int:
    cache.tokens.clear()
    cache.model.encode(cache.words, cache.tokens)
    if not cache.keeps_places:
        return 0
    cache.placed.size = 0
    size: cython.Py_ssize_t = PLACED_VALUES * cache.tokens.ids.size
    placed = cython.cast(cython.pointer[uint32_t], cache.placed.reserve(size))
    cache.placed.size = size
    stored = cython.cast(cython.pointer[Stored], cache.words.stored.data)
    ids = cython.cast(cython.pointer[uint32_t], cache.tokens.ids.data)
    bounds = cython.cast(cython.pointer[uint32_t], cache.tokens.bounds.data)
    word_ends = cython.cast(cython.pointer[int64_t], cache.tokens.word_ends.data)
    token: cython.Py_ssize_t = 0
    index: cython.Py_ssize_t
    for index in range(cache.words.stored.size):
        origins = cython.cast(cython.pointer[uint32_t], cache.words.origins.data)
        origins += stored[index].start
        while token < word_ends[index]:
            placed[0] = ids[token]
            placed[1] = origins[bounds[2 * token]]
            placed[2] = origins[bounds[2 * token + 1] - 1]
            placed += PLACED_VALUES
            token += 1
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _store(cache: WordCache) -> cython.int:
    values = cython.cast(cython.pointer[uint32_t], cache.encoded.data)
    word_ends = cython.cast(cython.pointer[int64_t], cache.tokens.word_ends.data)
    stride: cython.Py_ssize_t = PLACED_VALUES if cache.keeps_places else 1
    start: int64_t = 0
    index: cython.Py_ssize_t
    for index in range(cache.unfilled_count):
        words: int64_t = cache.word_counts[index]
        end: int64_t = stride * word_ends[words - 1] if words else 0
        payload: cython.pointer[uint32_t] = cache.unfilled[index].payload
        memcpy(payload, values + start, INLINE_VALUES * cython.sizeof(uint32_t))
        payload[VALUE_COUNT] = end - start
        if end - start > INLINE_VALUES:
            payload[0] = cache.overflow.size
            cache.overflow.append(values + start, end - start)
        start = end
    return 0
