"""Remembers the tokens of each word in the word table, and asks the model about new words."""

import cython
import numpy as np
from cython import NULL, address, bint, cast, declare, pointer, sizeof, void
from cython.cimports.lexmill.core._buffer import Buffer
from cython.cimports.lexmill.core.structs import SLACK
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.subword._steps import Pieces, Step
from cython.cimports.lexmill.subword.encode._waiting import hold
from cython.cimports.lexmill.subword.models._model import Model, Tokens
from cython.cimports.lexmill.subword.structs import (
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
)
from cython.cimports.lexmill.wordtable._table import WordTable
from cython.cimports.lexmill.wordtable.structs import Slot
from cython.cimports.libc.string import memcpy

from lexmill.core.errors import InputError

# Past any of these the cache starts afresh. They come to 64 MB of slots and 32 MB of each other.
MOST_WORDS = declare(int_t, 1_000_000)
MOST_LONG_BYTES = declare(int_t, 30_000_000)
MOST_OVERFLOW = declare(int_t, 7_500_000)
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

    def is_full(self, count: intp_t) -> bint:
        """Whether the queue must be emptied before this many words, or a token, are added."""
        words: intp_t = self.table.count + self.waiting.count + count
        would_move: bint = 2 * words > self.table.capacity
        return would_move or self.queued >= QUEUED_WORDS or self.token_count == QUEUED_TOKENS

    def add_words(
        self,
        piece: pointer[Piece],
        starts: pointer[int64_t],
        ends: pointer[int64_t],
        kinds: pointer[int32_t],
        count: intp_t,
    ) -> int_t:
        if count == 0:
            return 0
        place = self.queued
        self.queued += count
        if count < FEW_WORDS:
            if hold(address(self.waiting), piece.data, starts, ends, kinds, count, place):
                return 0
            _look_up_waiting(self)
        return _look_up(
            self, piece.data, piece.length, starts, ends, kinds, count, self.queue + place
        )

    def add_token(self, token: uint32_t) -> void:
        slot = self.tokens_as_words + self.token_count
        slot.payload[0] = token
        slot.payload[VALUE_COUNT] = 1
        self.token_count += 1
        self.queue[self.queued] = slot
        self.queued += 1

    def fill(self) -> int_t:
        """Give the new words in the queue their tokens."""
        _look_up_waiting(self)
        if self.unfilled_count:
            _run_model(self)
            _store(self)
            self.words.clear()
            self.unfilled_count = 0
        return 0

    def release(self) -> void:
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

    def copy_ids(self, first: intp_t, last: intp_t, out: Buffer) -> int_t:
        """Write a whole payload for every word, but advance only by as many ids as it has."""
        found: pointer[pointer[Slot]] = self.queue + first
        count = last - first
        overflow = self.overflow.uint32s
        index: intp_t
        if self.overflow.size > self.table.count:
            for index in range(count):
                spills: uint32_t = found[index].payload[VALUE_COUNT] > INLINE_VALUES
                prefetch(overflow + found[index].payload[0] * spills)
        index = 0
        while index < count:
            size: intp_t = found[index].payload[VALUE_COUNT]
            room = size + 2 * INLINE_VALUES * (count - index)
            start = out.reserve_uint32s(room)
            cursor = start
            # While there is this much to spare, the words to come will fit if they are inline.
            spare = room - INLINE_VALUES * (count - index)
            while index < count:
                payload = found[index].payload
                size = payload[VALUE_COUNT]
                memcpy(cursor, payload, sizeof(found[index].payload))
                if size > INLINE_VALUES:
                    spare -= size
                    if spare < 0:
                        break
                    _copy_overflow(cursor, overflow + payload[0], size)
                cursor += size
                index += 1
            out.size += cursor - start
        return 0

    def encode_once(self, piece: pointer[Piece], length: int64_t) -> intp_t:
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
    data: bytes_t,
    length: intp_t,
    starts: pointer[int64_t],
    ends: pointer[int64_t],
    kinds: pointer[int32_t],
    count: intp_t,
    found: pointer[pointer[Slot]],
) -> int_t:
    """Find each word's slot, and send the new words towards the model."""
    index: intp_t
    for index in range(cache.table.lookup(data, length, starts, ends, count, found, cache.fresh)):
        span = cache.fresh[index]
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
def _look_up_waiting(cache: WordCache) -> int_t:
    waiting = address(cache.waiting)
    found = cache.waiting_slots
    count = waiting.count
    index: intp_t
    if count:
        length = waiting.size + SLACK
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
def _copy_overflow(target: pointer[uint32_t], source: pointer[uint32_t], size: intp_t) -> void:
    """A copy of fixed size needs no call, and a buffer's slack takes what is too much."""
    memcpy(target, source, SLACK)
    if size * sizeof(uint32_t) > SLACK:
        memcpy(target, source, size * sizeof(uint32_t))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(-1, check=False)
def _send(cache: WordCache, step: Step, data: bytes_t, length: intp_t, opening: intp_t) -> int_t:
    """Send a word on its way; if places are kept, the origin of each byte is its place in it."""
    word: Piece = Piece(data, length, NULL, NO_ID, opening)
    if length > LONGEST_PIECE // 4:
        with cython.gil:
            raise InputError("the text has a word of more than 512 MiB; cut it up")
    if cache.keeps_places:
        while cache.positions.size < length:
            position: uint32_t = cache.positions.size
            cache.positions.append(address(position), 1)
        word.origins = cache.positions.uint32s
    return step.feed(address(word))


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _run_model(cache: WordCache) -> int_t:
    cache.tokens.clear()
    cache.model.encode(cache.words, cache.tokens)
    if not cache.keeps_places:
        return 0
    cache.placed.size = 0
    size = PLACED_VALUES * cache.tokens.ids.size
    placed = cache.placed.reserve_uint32s(size)
    cache.placed.size = size
    stored = cast(pointer[Stored], cache.words.stored.data)
    ids = cache.tokens.ids.uint32s
    bounds = cache.tokens.bounds.uint32s
    word_ends = cache.tokens.word_ends.int64s
    token: intp_t = 0
    index: intp_t
    for index in range(cache.words.stored.size):
        origins = cache.words.origins.uint32s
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
def _store(cache: WordCache) -> int_t:
    values = cache.encoded.uint32s
    word_ends = cache.tokens.word_ends.int64s
    stride: intp_t = PLACED_VALUES if cache.keeps_places else 1
    start: int64_t = 0
    index: intp_t
    for index in range(cache.unfilled_count):
        words = cache.word_counts[index]
        end: int64_t = stride * word_ends[words - 1] if words else 0
        payload = cache.unfilled[index].payload
        memcpy(payload, values + start, INLINE_VALUES * sizeof(uint32_t))
        payload[VALUE_COUNT] = end - start
        if end - start > INLINE_VALUES:
            payload[0] = cache.overflow.size
            cache.overflow.append(values + start, end - start)
        start = end
    return 0
