"""The word table: a hash table from byte strings to 16 bytes that belong to the caller.

It uses open addressing with linear probing, and is at most half full. A word of up to 15 bytes is
its own key, so a hit reads one 32-byte slot and follows no pointer. A word's home is the slot that
its hash names; it is displaced if it lies further on. Nothing is deleted, so there is no tombstone.

Words are looked up a block at a time, so that their cache misses overlap. With "the" in slot 2 and
"fox" in slot 3, a lookup of "the fox owl" goes:

                                            the    fox          owl
    1. make keys, and prefetch the homes    2      2            6
    2. compare with each home, branchless   hit    displaced    displaced
    3. probe for the displaced only                found in 3   6 is empty: added there

The first two steps are vector primitives (core/simd).

Threads can each have a `WordTable` on the same `Slots`. One claims an empty slot by an atomic
compare-and-swap, and it is unfinished until that thread has written the payload. Nobody waits for
it: another thread probes past, and adds the word a second time. So a thread that fails, or that a
fork leaves behind, blocks no other.
"""

import cython
from cython import address, bint, cast, declare, p_char, p_void, pointer, sizeof, void
from cython.cimports.lexmill.core.atomics import *
from cython.cimports.lexmill.core.simd._primitives import simd
from cython.cimports.lexmill.core.structs import KEY_BYTES, LONG_TAG, TAG_SHIFT, SlotArray
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.wordtable._slots import Slots
from cython.cimports.lexmill.wordtable.structs import *
from cython.cimports.libc.string import memcmp, memcpy, memset

# Taking bytes from the arena is atomic, so a thread takes this many at once.
SPARE_BYTES = declare(intp_t, 2048)
# No finished payload has this bit in the owner's place.
FIRST_OWNER = declare(uint32_t, 1 << 31)
_owners = declare(uint32_t, 0)


class WordTable:
    """One thread's access to some `Slots`."""

    def __cinit__(self) -> None:
        global _owners
        _owners += 1
        self.owner = FIRST_OWNER | _owners

    def use(self, slots: Slots) -> void:
        self.slots = slots
        if self.number != slots.number:
            self.number = slots.number
            self.room = self.spare_size = 0

    def has_room(self, count: intp_t) -> bint:
        """Whether so many words may be added. If not, `use` larger slots."""
        if self.room < count and self.slots.reserve(count - self.room):
            self.room = count
        return self.room >= count

    def lookup(
        self,
        data: bytes_t,
        length: intp_t,
        starts: pointer[int64_t],
        ends: pointer[int64_t],
        count: intp_t,
        payloads: pointer[Payload],
        pending: pointer[Pending],
    ) -> intp_t:
        """Copy the payload of each span of `data`; `payloads` has room for a multiple of eight.

        New words, for which it `has_room`, get unfinished slots. The spans that have such a slot
        are listed in `pending` instead, and counted. If that is NULL, a new word gets zeros.
        """
        block = declare(KeyBlock)
        places: SlotArray = SlotArray(cast(p_char, self.slots.first), self.slots.capacity)
        homes = cast(pointer[p_void], block.homes)
        word = declare(Word)
        waiting: intp_t = 0
        first: intp_t = 0
        index: intp_t
        while first < count:
            taken = min(count - first, BLOCK_WORDS)
            simd.find_homes(
                data, length, starts + first, ends + first, taken, places, block.keys, homes
            )
            displaced = simd.read_homes(
                block.keys, block.homes, taken, payloads + first, block.displaced
            )
            for index in range(displaced):
                _prefetch_beyond(block.homes[block.displaced[index]])
            for index in range(displaced):
                own = block.displaced[index]
                span = first + own
                word.key = block.keys[own]
                word.data, word.size = data + starts[span], ends[span] - starts[span]
                waiting += _settle(self, block.homes[own], word, span, payloads, pending, waiting)
            first += taken
        return waiting

    def finish(self, slot: pointer[Slot], payload: Payload) -> void:
        """The top bit of the payload's last value must be clear."""
        slot.payload = payload
        atomic_store(address(slot.key.high), slot.key.high << 1 >> 1, RELEASE)

    def allocate(self, size: intp_t) -> pointer[uint8_t]:
        """Bytes that last as long as the slots, and any that are grown from them."""
        size = (size + 3) & ~3
        if size > self.spare_size:
            if size > SPARE_BYTES // 8:
                return self.slots.arena.allocate(size)
            self.spare = self.slots.arena.allocate(SPARE_BYTES)
            self.spare_size = SPARE_BYTES
        self.spare += size
        self.spare_size -= size
        return self.spare - size


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _prefetch_beyond(home: pointer[Slot]) -> void:
    """What a probe reads next: the bytes of a long word, or else the next slot."""
    high = home.key.high
    following = cast(uint64_t, home + 1)
    is_long = -cast(uint64_t, high >> TAG_SHIFT == LONG_TAG)
    prefetch(cast(bytes_t, following ^ (following ^ high << 8 >> 8) & is_long))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(-1, check=False)
def _settle(
    table: WordTable,
    slot: pointer[Slot],
    word: Word,
    span: intp_t,
    payloads: pointer[Payload],
    pending: pointer[Pending],
    waiting: intp_t,
) -> bint:
    """Probe from `slot` on for a displaced word, and add it if it is new. True if it is pending."""
    while True:
        high = atomic_load(address(slot.key.high), ACQUIRE)
        if high == 0:
            if not pending:
                memset(payloads + span, 0, sizeof(Payload))
                return False
            if _claim(table, slot, word):
                pending[waiting] = Pending(slot, span, True)
                return True
        elif slot.key.low == word.key.low and _is_word(high << 1 >> 1, word):
            if not high >> UNFINISHED_SHIFT:
                payloads[span] = slot.payload
                return False
            if pending and slot.payload.values[OWNER] == table.owner:
                pending[waiting] = Pending(slot, span, False)
                return True
        slot += 1
        if slot == table.slots.first + table.slots.capacity:
            slot = table.slots.first


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _is_word(high: uint64_t, word: Word) -> bint:
    if word.size <= KEY_BYTES or high >> TAG_SHIFT != LONG_TAG:
        return high == word.key.high
    stored = cast(bytes_t, high << 8 >> 8)
    size = word.size
    return memcmp(stored - 8, address(size), 8) == 0 and memcmp(stored, word.data, size) == 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(-1, check=False)
def _claim(table: WordTable, slot: pointer[Slot], word: Word) -> bint:
    """False if another thread has just taken the slot."""
    high = word.key.high | cast(uint64_t, 1) << UNFINISHED_SHIFT
    size = word.size
    if size > KEY_BYTES:
        stored = table.allocate(8 + size) + 8
        memcpy(stored - 8, address(size), 8)
        memcpy(stored, word.data, size)
        high |= cast(uint64_t, stored)
    if not compare_and_swap(address(slot.key.high), 0, high):
        return False
    slot.key.low = word.key.low
    slot.payload.values[OWNER] = table.owner
    table.room -= 1
    return True
