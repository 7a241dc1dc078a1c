"""The word cache: a text repeats its words, so the model sees each only once. Plainly:

    for word in words:
        if word not in cache:
            cache[word] = model(word)
        ids += cache[word]

Here each line runs over many words before the next begins, so that look-ups overlap their waits
for memory, and BPE gets many words to merge at once. With GPT-2, " the cat, the cat purred" goes:

    add_words    finds or makes each word's slot in the hash table: A B C A B D. It queues the
                 payload of each, but these are all `pending`. The four new words go to `words`.
    fill         runs the model on those four, and stores the ids and their count in each slot:
                 A [262 _ _ 1]    B [3797 _ _ 1]    C [11 _ _ 1]    D [1308 445 _ 2]
                 Then it completes the queue.
    copy_ids     copies each queued payload whole, and advances by the count, so the next word
                 overwrites the rest: 262 3797 11 262 3797 1308 445.

A call with few words, unless it is the first, gathers them with later ones, for the same reason.
A word of more than three ids overflows: they go in the table's arena, and their address in its
slot. All threads use the same slots, each through a `WordCache` of its own; see _shared_cache.py.
"""

import cython
import numpy as np
from cython import NULL, address, bint, cast, declare, pointer, sizeof, void
from cython.cimports.lexmill.core._buffer import Buffer
from cython.cimports.lexmill.core.simd._primitives import simd
from cython.cimports.lexmill.core.structs import SLACK, Payload
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.subword._steps import PieceEntry, Pieces, Step
from cython.cimports.lexmill.subword.encode._shared_cache import MOST_BYTES, SharedCache
from cython.cimports.lexmill.subword.encode.structs import *
from cython.cimports.lexmill.subword.models._model import ModelKernel, Tokens
from cython.cimports.lexmill.subword.structs import *
from cython.cimports.lexmill.wordtable._table import WordTable
from cython.cimports.lexmill.wordtable.structs import Pending
from cython.cimports.libc.string import memcpy

from lexmill.core.errors import InputError


class WordCache:
    """A new word goes through the steps from `back`, which end in `words`, and then the model.

    One whose kind is `refined_kinds` or more needs only the steps from `after_refining` on.
    """

    def __init__(
        self,
        shared: SharedCache,
        model: ModelKernel,
        back: Step,
        after_refining: Step,
        refined_kinds: int,
        words: Pieces,
        with_offsets: bool,
    ) -> None:
        self.table = WordTable()
        self.shared = shared
        self.with_offsets = with_offsets
        self.model = model
        self.back = back
        self.after_refining = after_refining
        self.refined_kinds = refined_kinds
        self.words = words
        self.tokens = Tokens(with_offsets)
        self.positions = Buffer(np.uint32)
        self.triples = Buffer(np.uint32)
        self.encoded = self.triples if with_offsets else self.tokens.ids

    def __dealloc__(self) -> None:
        if self.table is not None and self.shared is not None:
            self.shared.take_back_room(self.table)

    def open(self) -> void:
        self.table.use(self.shared.slots)

    def close(self) -> int_t:
        """Let go of the slots between calls, since they may be replaced."""
        self.table.slots = None
        return self.shared.limit_bytes()

    def is_full(self, count: intp_t) -> bint:
        """Whether the queue must be emptied before this many words, or a token, are added."""
        return self.queued >= QUEUED_WORDS or not _has_room(self, self.deferred.count + count)

    def make_room(self, count: intp_t) -> int_t:
        """For this many words. The queue must be empty, since the slots may be replaced."""
        if not _has_room(self, count):
            with cython.gil:
                self.shared.make_room(self.table, count)
        return 0

    def add_words(self, words: WordSpans) -> int_t:
        if words.count == 0:
            return 0
        place = self.queued
        self.queued += words.count
        if words.count < FEW_WORDS and place:
            if _defer(address(self.deferred), words, place):
                return 0
            _look_up_deferred(self)
        return _look_up(self, words, self.queue + place, place, NULL)

    def add_token(self, token: uint32_t) -> void:
        self.queue[self.queued].values[0] = token
        self.queue[self.queued].values[VALUE_COUNT] = 1
        self.queued += 1

    def fill(self) -> int_t:
        """Give the new words in the queue their tokens."""
        _look_up_deferred(self)
        if self.pending_count:
            _run_model(self)
            _store(self)
            self.words.clear()
            self.pending_count = 0
        return 0

    def copy_ids(self, first: intp_t, last: intp_t, out: Buffer) -> int_t:
        """A word that overflows leaves a gap of the right size, which is filled afterwards."""
        payload: pointer[Payload] = self.queue + first
        end: pointer[Payload] = self.queue + last
        stretch: intp_t = FEW_PAYLOADS
        written: intp_t = 0
        gap_count: intp_t = 0
        while payload < end:
            room = payload.values[VALUE_COUNT] + INLINE_VALUES * (end - payload)
            if out.size + room > out.capacity:
                _fill_gaps(self.gaps, gap_count)
                gap_count = 0
                out.reserve(room + (end - payload))
            cursor = out.uint32s + out.size
            done = simd.pack_payloads(payload, end - payload, cursor, address(written))
            payload += done
            cursor += written
            # Where words often overflow, the vectors are tried less and less.
            stretch = FEW_PAYLOADS if done > 4 * FEW_PAYLOADS else min(2 * stretch, QUEUED_WORDS)
            stop = payload + min(stretch, end - payload)
            limit = out.uint32s + out.capacity
            while payload < stop:
                size: intp_t = payload.values[VALUE_COUNT]
                if cursor + size > limit:
                    break
                memcpy(cursor, payload, sizeof(Payload))
                self.gaps[gap_count] = cursor
                gap_count += size > INLINE_VALUES
                cursor += size
                payload += 1
            out.size = cursor - out.uint32s
        _fill_gaps(self.gaps, gap_count)
        return 0

    def list_values(self, out: pointer[pointer[uint32_t]]) -> intp_t:
        """Say where the values of each queued word are, and return how many there are in all."""
        size: intp_t = 0
        index: intp_t
        for index in range(self.queued):
            payload = self.queue[index].values
            overflow = _overflow(payload)
            out[index] = overflow if payload[VALUE_COUNT] > INLINE_VALUES else payload
            prefetch(out[index])
            size += payload[VALUE_COUNT]
        return size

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
    words: WordSpans,
    payloads: pointer[Payload],
    first: int32_t,
    places: pointer[int32_t],
) -> int_t:
    """Find payloads, and send the new words towards the model.

    The words' places in the queue are `places`, or if that is NULL, those from `first` on.
    """
    data, starts, ends = words.data, words.starts, words.ends
    pending: pointer[Pending] = cache.pending + cache.pending_count
    count = cache.table.lookup(data, words.length, starts, ends, words.count, payloads, pending)
    index: intp_t
    for index in range(count):
        span = pending[index].span
        pending[index].span = places[span] if places else first + span
        if not pending[index].is_new:
            continue
        if words.kinds[span] < cache.refined_kinds:
            _send(cache, cache.back, data + starts[span], ends[span] - starts[span], 0)
        else:
            _send(cache, cache.after_refining, data + starts[span], ends[span] - starts[span], 0)
        cache.word_counts[cache.pending_count + index] = cache.words.entries.size
    cache.pending_count += count
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _look_up_deferred(cache: WordCache) -> int_t:
    held = address(cache.deferred)
    count = held.count
    index: intp_t
    if count:
        # Field by field, since the constructor would copy the arrays and not point at them.
        words = declare(WordSpans)
        words.data, words.length, words.count = held.data, held.size + SLACK, count
        words.starts, words.ends, words.kinds = held.starts, held.ends, held.kinds
        _look_up(cache, words, held.payloads, 0, held.places)
        for index in range(count):
            cache.queue[held.places[index]] = held.payloads[index]
        held.size = held.count = 0
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _defer(held: pointer[DeferredWords], words: WordSpans, place: int32_t) -> bint:
    """Copy some words, whose places in the queue run from `place` on, if there is room."""
    size: intp_t = words.ends[words.count - 1] - words.starts[0]
    if held.count + words.count > DEFERRED_WORDS or held.size + size > DEFERRED_BYTES:
        return False
    memcpy(held.data + held.size, words.data + words.starts[0], size)
    shift: int64_t = held.size - words.starts[0]
    first = held.count
    index: intp_t
    for index in range(words.count):
        held.starts[first + index] = words.starts[index] + shift
        held.ends[first + index] = words.ends[index] + shift
        held.kinds[first + index] = words.kinds[index]
        held.places[first + index] = place + index
    held.size += size
    held.count += words.count
    return True


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _fill_gaps(gaps: pointer[pointer[uint32_t]], count: intp_t) -> void:
    """Each gap begins with its word's payload."""
    index: intp_t
    for index in range(count):
        prefetch(_overflow(gaps[index]))
    for index in range(count):
        _copy_values(gaps[index], _overflow(gaps[index]), gaps[index][VALUE_COUNT])


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _copy_values(target: pointer[uint32_t], source: pointer[uint32_t], count: intp_t) -> void:
    """Four or more. Copies of a fixed size need no call, and overlap so as not to branch."""
    if count > 16:
        memcpy(target, source, count * sizeof(uint32_t))
        return
    last = count - 4
    first: intp_t
    for first in range(0, 16, 4):
        memcpy(target + min(first, last), source + min(first, last), 4 * sizeof(uint32_t))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _has_room(cache: WordCache, count: intp_t) -> bint:
    return cache.table.slots.arena.size <= MOST_BYTES and (
        cache.table.room >= count or cache.table.has_room(count)
    )


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(-1, check=False)
def _send(cache: WordCache, step: Step, data: bytes_t, length: intp_t, opening: intp_t) -> int_t:
    """Send a word on its way; with offsets, the origin of each byte is its place in it."""
    word: Piece = Piece(data, length, NULL, NO_ID, opening)
    if length > LONGEST_PIECE // 4:
        with cython.gil:
            raise InputError("the text has a word of more than 512 MiB; cut it up")
    if cache.with_offsets:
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
    if not cache.with_offsets:
        return 0
    cache.triples.size = 0
    size = TRIPLE * cache.tokens.ids.size
    triples = cache.triples.reserve_uint32s(size)
    cache.triples.size = size
    entries = cast(pointer[PieceEntry], cache.words.entries.data)
    ids = cache.tokens.ids.uint32s
    bounds = cache.tokens.bounds.uint32s
    word_ends = cache.tokens.word_ends.int64s
    token: intp_t = 0
    index: intp_t
    for index in range(cache.words.entries.size):
        origins = cache.words.origins.uint32s + entries[index].start
        while token < word_ends[index]:
            triples[0] = ids[token]
            triples[1] = origins[bounds[2 * token]]
            triples[2] = origins[bounds[2 * token + 1] - 1]
            triples += TRIPLE
            token += 1
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _store(cache: WordCache) -> int_t:
    values = cache.encoded.uint32s
    word_ends = cache.tokens.word_ends.int64s
    stride: intp_t = TRIPLE if cache.with_offsets else 1
    start: int64_t = 0
    index: intp_t
    payload = declare(Payload)
    for index in range(cache.pending_count):
        pending = cache.pending + index
        if not pending.is_new:
            cache.queue[pending.span] = pending.slot.payload
            continue
        words = cache.word_counts[index]
        end: int64_t = stride * word_ends[words - 1] if words else 0
        memcpy(address(payload), values + start, sizeof(Payload))
        payload.values[VALUE_COUNT] = end - start
        if end - start > INLINE_VALUES:
            overflow = cache.table.allocate((end - start) * sizeof(uint32_t))
            _copy_values(cast(pointer[uint32_t], overflow), values + start, end - start)
            memcpy(address(payload), address(overflow), sizeof(overflow))
        cache.table.finish(pending.slot, payload)
        cache.queue[pending.span] = payload
        start = end
    return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _overflow(payload: pointer[uint32_t]) -> pointer[uint32_t]:
    values: pointer[uint32_t] = NULL
    memcpy(address(values), payload, sizeof(values))
    return values
