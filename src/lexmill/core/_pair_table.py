"""A cuckoo hash table for BPE's merges: a pair is in one of two slots, so a look-up has no branch.

A pair is a number of 42 bits, and a value is less than NO_VALUE.
"""

import cython
from cython import address, bint, cast, declare, pointer, void
from cython.cimports.lexmill.core.structs import *
from cython.cimports.lexmill.core.typedefs import *

VACANT = declare(uint64_t, 0xFFFFFFFFFFFFFFFF)
FACTOR = declare(uint64_t, GOLDEN_RATIO)
SLOTS_PER_PAIR = declare(float64_t, 2.3)
MOST_EVICTIONS = declare(int_t, 500)


class PairTable:
    def __init__(self, expected: int) -> None:
        _allocate(self, int(expected * SLOTS_PER_PAIR))

    def insert(self, pair: uint64_t, value: uint32_t) -> int_t:
        """In the place of any earlier value."""
        slots = address(self.slots)
        entry = pair << VALUE_BITS | value
        slot = _slot(slots, pair, True)
        if slots.entries[slot] >> VALUE_BITS != pair:
            slot = _slot(slots, pair, False)
        for _ in range(MOST_EVICTIONS):
            evicted = slots.entries[slot]
            slots.entries[slot] = entry
            if evicted == VACANT or (evicted ^ entry) >> VALUE_BITS == 0:
                return 0
            entry = evicted
            pair = entry >> VALUE_BITS
            slot ^= _slot(slots, pair, False) ^ _slot(slots, pair, True)
        old: uint64_t[::1] = self.memory
        _allocate(self, len(old) + len(old) // 8)
        index: intp_t
        for index in range(len(old)):
            if old[index] != VACANT:
                self.insert(old[index] >> VALUE_BITS, old[index] & NO_VALUE)
        return self.insert(pair, entry & NO_VALUE)

    def find(self, pair: uint64_t) -> uint32_t:
        return _find(address(self.slots), pair)


def find_pairs(
    slots: pointer[PairSlots], pairs: pointer[uint64_t], count: intp_t, values: pointer[uint32_t]
) -> void:
    """The value of each of up to MOST_PAIRS pairs, or NO_VALUE."""
    own: PairSlots = slots[0]
    index: intp_t
    for index in range(count):
        prefetch(own.entries + _slot(address(own), pairs[index], False))
        prefetch(own.entries + _slot(address(own), pairs[index], True))
    for index in range(count):
        values[index] = _find(address(own), pairs[index])


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _find(slots: pointer[PairSlots], pair: uint64_t) -> uint32_t:
    """Only the pair's own entry leaves less than NO_VALUE after an XOR."""
    absent: uint64_t = NO_VALUE
    first = slots.entries[_slot(slots, pair, False)] ^ pair << VALUE_BITS
    second = slots.entries[_slot(slots, pair, True)] ^ pair << VALUE_BITS
    return min(first, second, absent)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _slot(slots: pointer[PairSlots], pair: uint64_t, second: bint) -> uint64_t:
    """One product gives both: every bit of a pair has a say in the top of either window."""
    window: uint64_t = cast(uint32_t, pair * slots.factor >> (SECOND_WINDOW if second else 32))
    return window * slots.size >> 32


@cython.cfunc
def _allocate(table: PairTable, size: int) -> int_t:
    # Not imported before, since the scanner loads this module and does without NumPy.
    from lexmill.core.huge_pages import on_huge_pages

    table.memory = on_huge_pages(size + 16, "u8")
    entries: uint64_t[::1] = table.memory
    entries[:] = VACANT
    table.slots.entries = address(entries[0])
    table.slots.size = len(entries)
    table.slots.factor = (table.slots.factor + 1) * FACTOR | 1
    return 0
