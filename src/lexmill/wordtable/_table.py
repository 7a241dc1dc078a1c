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
"""

import cython
from cython import address, bint, cast, declare, p_char, p_void, pointer, sizeof, void
from cython.cimports.lexmill.core._buffer import Buffer, address_of, bytes_buffer
from cython.cimports.lexmill.core._keys import find_homes, home_of
from cython.cimports.lexmill.core.structs import KEY_BYTES, LONG_TAG, TAG_SHIFT, Key, SlotArray
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.wordtable.structs import *
from cython.cimports.libc.string import memcmp, memset

from lexmill.core.huge_pages import on_huge_pages

FEW_SLOTS = declare(intp_t, 512)
SMALL_TABLE = declare(intp_t, 1 << 15)


class WordTable:
    """Holds `count` words, with room for `words` before it first grows. To bound it, `clear` it."""

    def __init__(self, words: intp_t = 0) -> None:
        self.long_words = bytes_buffer(256)
        _grow(self, words)

    def lookup(
        self,
        data: bytes_t,
        length: intp_t,
        starts: pointer[int64_t],
        ends: pointer[int64_t],
        count: intp_t,
        found: pointer[pointer[Slot]],
        added: pointer[int_t],
    ) -> intp_t:
        """Put the slot of each span of `data` in `found`; slots stay put until the next call.

        New words are added, `added` lists the first span of each, and their number is returned.
        If `added` is NULL, nothing is written to the table, and a new word gets an empty slot.
        """
        if added and 2 * (self.count + count) > self.capacity:
            with cython.gil:
                # A small table grows faster, since rehashing it is mostly fixed costs.
                _grow(self, max(self.count + count, 2 * min(self.capacity, SMALL_TABLE)))
        block = declare(KeyBlock)
        places: SlotArray = SlotArray(cast(p_char, self.slots), self.capacity)
        added_count: intp_t = 0
        first: intp_t = 0
        index: intp_t
        while first < count:
            taken = min(count - first, BLOCK_WORDS)
            homes = cast(pointer[p_void], found + first)
            find_homes(data, length, starts + first, ends + first, taken, places, block.keys, homes)
            for index in range(_list_displaced(address(block), found + first, taken)):
                key: Key = block.keys[block.displaced[index]]
                span = first + block.displaced[index]
                word = data + starts[span]
                size = ends[span] - starts[span]
                found[span] = _probe(self, found[span], key, word, size)
                if added and found[span].key.high == 0:
                    _insert(self, found[span], key, word, size)
                    added[added_count] = span
                    added_count += 1
            first += taken
        return added_count

    def reserve(self, words: intp_t) -> None:
        if 2 * words > self.capacity:
            _grow(self, words)

    def clear(self) -> void:
        memset(self.slots, 0, self.capacity * sizeof(Slot))
        self.count = 0
        self.long_words.size = 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _list_displaced(
    block: pointer[KeyBlock], homes: pointer[pointer[Slot]], size: intp_t
) -> intp_t:
    """Returns how many there are. New words and long ones count as displaced too."""
    displaced: intp_t = 0
    index: intp_t
    for index in range(size):
        home = homes[index]
        key: Key = block.keys[index]
        block.displaced[displaced] = index
        displaced += (home.key.low ^ key.low) | (home.key.high ^ key.high) != 0
    for index in range(displaced):
        prefetch(homes[block.displaced[index]] + 1)
    return displaced


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _probe(
    table: WordTable, slot: pointer[Slot], key: Key, word: bytes_t, size: int64_t
) -> pointer[Slot]:
    """The word's slot, or the empty one where it belongs."""
    while slot.key.high:
        if slot.key.low == key.low and (
            slot.key.high == key.high or _holds_long_word(table, slot, word, size)
        ):
            break
        slot += 1
        if slot == table.slots + table.capacity:
            slot = table.slots
    return slot


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _holds_long_word(table: WordTable, slot: pointer[Slot], word: bytes_t, size: int64_t) -> bint:
    if size <= KEY_BYTES or slot.key.high >> TAG_SHIFT != LONG_TAG:
        return False
    stored: bytes_t = table.long_words.data + (slot.key.high << 8 >> 8)
    return memcmp(stored - 8, address(size), 8) == 0 and memcmp(stored, word, size) == 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def _insert(table: WordTable, slot: pointer[Slot], key: Key, word: bytes_t, size: int64_t) -> int_t:
    if size > KEY_BYTES:
        table.long_words.append(address(size), sizeof(size))
        key.high |= table.long_words.size
        table.long_words.append(word, size)
    slot.key = key
    table.count += 1
    return 0


@cython.cfunc
def _grow(table: WordTable, words: intp_t) -> void:
    """Rehash into slots that `words` would fill by half at most."""
    capacity: intp_t = 16
    while capacity < 2 * words:
        capacity *= 2
    memory: object
    slots: pointer[Slot]
    if capacity <= FEW_SLOTS:
        # Aligning would take longer than all that a short text does with its table.
        memory = bytes_buffer(capacity * sizeof(Slot))
        slots = cast(pointer[Slot], cast(Buffer, memory).data)
    else:
        memory = on_huge_pages(capacity * sizeof(Slot), "u1")
        slots = cast(pointer[Slot], address_of(memory))
    places: SlotArray = SlotArray(cast(p_char, slots), capacity)
    index: intp_t
    with cython.nogil:
        memset(slots, 0, capacity * sizeof(Slot))
        for index in range(table.capacity):
            key: Key = table.slots[index].key
            if key.high == 0:
                continue
            if key.high >> TAG_SHIFT == LONG_TAG:
                key.high = key.high >> TAG_SHIFT << TAG_SHIFT
            place: intp_t = cast(pointer[Slot], home_of(key, places)) - slots
            while slots[place].key.high:
                place = (place + 1) & (capacity - 1)
            slots[place] = table.slots[index]
    table.memory = memory
    table.slots = slots
    table.capacity = capacity
