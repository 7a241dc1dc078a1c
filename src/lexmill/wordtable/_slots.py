"""The memory of a word table. Nothing in it ever moves, so threads can share it without a lock."""

from __future__ import annotations

import cython
from cython import address, bint, cast, declare, p_char, pointer, sizeof, void
from cython.cimports.lexmill.core._buffer import Buffer, address_of, bytes_buffer
from cython.cimports.lexmill.core._keys import home_of
from cython.cimports.lexmill.core.atomics import *
from cython.cimports.lexmill.core.structs import LONG_TAG, SLACK, TAG_SHIFT, Key, SlotArray
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.wordtable.structs import *
from cython.cimports.libc.string import memset

from lexmill.core.huge_pages import on_huge_pages

# Aligning less would take longer than all that a short text does with its table.
WORTH_ALIGNING = declare(intp_t, 1 << 14)
SMALL_TABLE = declare(intp_t, 1 << 15)
LARGEST_CHUNK = declare(intp_t, 1 << 22)
_slots_made = declare(uint64_t, 0)


class Arena:
    """Hands out bytes from chunks that it keeps to the end, `size` in all."""

    def allocate(self, size: uint64_t) -> pointer[uint8_t]:
        """SLACK more bytes may be read."""
        while True:
            newest = atomic_load(address(self.newest), ACQUIRE)
            if newest:
                chunk = cast(pointer[Chunk], newest)
                start = fetch_add(address(chunk.used), size)
                if start + size <= chunk.size:
                    return cast(pointer[uint8_t], chunk + 1) + start
            with cython.gil:
                if self.newest == newest:
                    _add_chunk(self, size)


class Slots:
    """Empty slots that `words` would fill by half at most, and an arena for what they point to."""

    def __cinit__(self, words: intp_t, arena: Arena | None = None) -> None:
        global _slots_made
        _slots_made += 1
        self.number = _slots_made
        self.arena = Arena.__new__(Arena) if arena is None else arena
        self.capacity = 16
        while self.capacity < 2 * words:
            self.capacity *= 2
        self.memory = _memory(self.capacity * sizeof(Slot))
        self.first = cast(pointer[Slot], _start_of(self.memory))
        memset(self.first, 0, self.capacity * sizeof(Slot))

    def reserve(self, count: uint64_t) -> bint:
        """Promise the caller so many empty slots, unless the table would be more than half full."""
        if 2 * (fetch_add(address(self.reserved), count) + count) <= cast(uint64_t, self.capacity):
            return True
        self.release(count)
        return False

    def words_when_grown(self) -> intp_t:
        """A small table grows faster, since rehashing it is mostly fixed costs."""
        return max(self.capacity, 2 * min(self.capacity, SMALL_TABLE))

    def release(self, count: uint64_t) -> void:
        fetch_add(address(self.reserved), -count)

    def copy(self, old: Slots) -> void:
        """Fill these with the finished ones of `old`, which is no larger and has the same arena."""
        slots = self.first
        places: SlotArray = SlotArray(cast(p_char, slots), self.capacity)
        index: intp_t
        for index in range(old.capacity):
            high = atomic_load(address(old.first[index].key.high), ACQUIRE)
            if high == 0 or high >> UNFINISHED_SHIFT:
                continue
            if high >> TAG_SHIFT == LONG_TAG:
                high = high >> TAG_SHIFT << TAG_SHIFT
            key: Key = Key(old.first[index].key.low, high)
            place: intp_t = cast(pointer[Slot], home_of(key, places)) - slots
            while slots[place].key.high:
                place = (place + 1) & (self.capacity - 1)
            slots[place] = old.first[index]
            self.reserved += 1


@cython.cfunc
@cython.exceptval(-1)
def _add_chunk(arena: Arena, least: intp_t) -> int_t:
    size: intp_t = max(least + cast(intp_t, sizeof(Chunk)) + SLACK, min(arena.size, LARGEST_CHUNK))
    memory = _memory(size)
    arena.chunks = arena.chunks or []
    arena.chunks.append(memory)
    arena.size += size
    chunk = cast(pointer[Chunk], _start_of(memory))
    chunk[0] = Chunk(0, size - sizeof(Chunk) - SLACK)
    atomic_store(address(arena.newest), cast(uint64_t, chunk), RELEASE)
    return 0


@cython.cfunc
def _memory(size: intp_t) -> object:
    return bytes_buffer(size) if size <= WORTH_ALIGNING else on_huge_pages(size, "u1")


@cython.cfunc
def _start_of(memory: object) -> cython.p_void:
    return cast(Buffer, memory).data if isinstance(memory, Buffer) else address_of(memory)
