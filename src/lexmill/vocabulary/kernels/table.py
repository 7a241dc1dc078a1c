"""The word table: a hash table from byte strings to 16 bytes that belong to the caller."""

import os

import cython
from cython.cimports.lexmill.scanner.kernels.buffer import Buffer, address_of, bytes_buffer
from cython.cimports.lexmill.scanner.kernels.layout import prefetch
from cython.cimports.lexmill.vocabulary.kernels.layout import (
    KEY_BYTES,
    LONG_TAG,
    STAGE,
    TAG_SHIFT,
    Slot,
    Stage,
)
from cython.cimports.libc.stdint import int64_t, uint8_t, uint64_t
from cython.cimports.libc.string import memcmp, memcpy, memset

from lexmill.vocabulary.memory import on_huge_pages

MULTIPLIER = cython.declare(uint64_t, 0x9E3779B97F4A7C15)
# Differs by process, so that no fixed text can make every word collide.
SEED = cython.declare(uint64_t, int.from_bytes(os.urandom(8)))
FEW_SLOTS = cython.declare(cython.Py_ssize_t, 512)
_masks = cython.declare(uint8_t[32])
memset(_masks, 0xFF, 16)


class WordTable:
    """Holds `count` words, with room for `words` before it first grows. To bound it, `clear` it."""

    def __init__(self, words: cython.Py_ssize_t = 0) -> None:
        self.long_words = bytes_buffer(256)
        _grow(self, words)

    def lookup(
        self,
        data: cython.p_const_uchar,
        length: cython.Py_ssize_t,
        starts: cython.pointer[cython.const[int64_t]],
        ends: cython.pointer[cython.const[int64_t]],
        count: cython.Py_ssize_t,
        found: cython.pointer[cython.pointer[Slot]],
        fresh: cython.p_int,
    ) -> cython.Py_ssize_t:
        """Put the slot of each span of `data` in `found`; slots stay put until the next call.

        New words are added, `fresh` lists the first span of each, and their number is returned.
        If `fresh` is NULL, nothing is written to the table, and a new word gets an empty slot.
        """
        if fresh and 2 * (self.count + count) > self.capacity:
            with cython.gil:
                _grow(self, self.count + count)
        stage = cython.declare(Stage)
        fresh_count: cython.Py_ssize_t = 0
        first: cython.Py_ssize_t = 0
        index: cython.Py_ssize_t
        while first < count:
            staged: cython.Py_ssize_t = min(count - first, STAGE)
            _stage(
                self,
                data,
                length,
                starts + first,
                ends + first,
                staged,
                cython.address(stage),
                found + first,
            )
            for index in range(_check_homes(cython.address(stage), found + first, staged)):
                key: cython.Py_ssize_t = stage.astray[index]
                span: cython.Py_ssize_t = first + key
                word: cython.p_const_uchar = data + starts[span]
                size: int64_t = ends[span] - starts[span]
                found[span] = _probe(self, found[span], stage.low[key], stage.high[key], word, size)
                if fresh and found[span].key[1] == 0:
                    _fill(self, found[span], stage.low[key], stage.high[key], word, size)
                    fresh[fresh_count] = span
                    fresh_count += 1
            first += staged
        return fresh_count

    def reserve(self, words: cython.Py_ssize_t) -> None:
        if 2 * words > self.capacity:
            _grow(self, words)

    def clear(self) -> cython.void:
        memset(self.slots, 0, self.capacity * cython.sizeof(Slot))
        self.count = 0
        self.long_words.size = 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _mix(low: uint64_t, high: uint64_t) -> uint64_t:
    mixed: uint64_t = (low ^ SEED) * MULTIPLIER
    return (mixed ^ mixed >> 32 ^ high) * MULTIPLIER


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _stage(
    table: WordTable,
    data: cython.p_const_uchar,
    length: cython.Py_ssize_t,
    starts: cython.pointer[cython.const[int64_t]],
    ends: cython.pointer[cython.const[int64_t]],
    count: cython.Py_ssize_t,
    stage: cython.pointer[Stage],
    homes: cython.pointer[cython.pointer[Slot]],
) -> cython.void:
    """Make the keys, and start to fetch their slots. A long word's key equals no stored one."""
    word = cython.declare(uint64_t[2])
    mask = cython.declare(uint64_t[2])
    slots: cython.pointer[Slot] = table.slots
    shift: cython.int = table.shift
    index: cython.Py_ssize_t
    low: uint64_t
    high: uint64_t
    for index in range(count):
        start: int64_t = starts[index]
        size: uint64_t = ends[index] - start
        if size > KEY_BYTES:
            low = _hash_long(data + start, size)
            high = cython.cast(uint64_t, LONG_TAG) << TAG_SHIFT
        else:
            if start + 16 <= length:
                memcpy(word, data + start, 16)
            else:
                _copy_tail(word, data + start, size)
            memcpy(mask, _masks + 16 - size, 16)
            low = word[0] & mask[0]
            high = word[1] & mask[1] | (size + 1) << TAG_SHIFT
        home: cython.pointer[Slot] = slots + (_mix(low, high) >> shift)
        prefetch(home)
        stage.low[index] = low
        stage.high[index] = high
        homes[index] = home


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _check_homes(
    stage: cython.pointer[Stage],
    homes: cython.pointer[cython.pointer[Slot]],
    count: cython.Py_ssize_t,
) -> cython.Py_ssize_t:
    """List the words that need more than a look at their home slots, without a branch for each."""
    astray: cython.Py_ssize_t = 0
    index: cython.Py_ssize_t
    for index in range(count):
        home: cython.pointer[Slot] = homes[index]
        stage.astray[astray] = index
        astray += (home.key[0] ^ stage.low[index]) | (home.key[1] ^ stage.high[index]) != 0
    for index in range(astray):
        prefetch(homes[stage.astray[index]] + 1)
    return astray


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _probe(
    table: WordTable,
    slot: cython.pointer[Slot],
    low: uint64_t,
    high: uint64_t,
    word: cython.p_const_uchar,
    size: int64_t,
) -> cython.pointer[Slot]:
    """The word's slot, or the empty one where it belongs."""
    while slot.key[1]:
        if slot.key[0] == low and (slot.key[1] == high or _is_long_word(table, slot, word, size)):
            break
        slot += 1
        if slot == table.slots + table.capacity:
            slot = table.slots
    return slot


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _copy_tail(word: cython.p_void, data: cython.p_const_uchar, size: uint64_t) -> cython.void:
    memset(word, 0, 16)
    memcpy(word, data, size)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _hash_long(data: cython.p_const_uchar, size: uint64_t) -> uint64_t:
    pair = cython.declare(uint64_t[2])
    digest: uint64_t = size
    offset: uint64_t = 0
    while offset < size:
        memcpy(pair, data + min(offset, size - 16), 16)
        digest = _mix(pair[0] ^ digest ^ digest >> 32, pair[1])
        offset += 16
    return digest


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _is_long_word(
    table: WordTable, slot: cython.pointer[Slot], word: cython.p_const_uchar, size: int64_t
) -> cython.bint:
    if size <= KEY_BYTES or slot.key[1] >> TAG_SHIFT != LONG_TAG:
        return False
    stored: cython.p_const_uchar = table.long_words.data + (slot.key[1] << 8 >> 8)
    return memcmp(stored - 8, cython.address(size), 8) == 0 and memcmp(stored, word, size) == 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def _fill(
    table: WordTable,
    slot: cython.pointer[Slot],
    low: uint64_t,
    high: uint64_t,
    word: cython.p_const_uchar,
    size: int64_t,
) -> cython.int:
    if size > KEY_BYTES:
        table.long_words.append(cython.address(size), cython.sizeof(size))
        high |= table.long_words.size
        table.long_words.append(word, size)
    slot.key[0] = low
    slot.key[1] = high
    table.count += 1
    return 0


@cython.cfunc
def _grow(table: WordTable, words: cython.Py_ssize_t) -> cython.void:
    """Move to slots that `words` would fill by half at most."""
    bits: cython.int = 4
    while cython.cast(cython.Py_ssize_t, 1) << bits < 2 * words:
        bits += 1
    capacity: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, 1) << bits
    memory: object
    slots: cython.pointer[Slot]
    if capacity <= FEW_SLOTS:
        # Aligning would take longer than all that a short text does with its table.
        memory = bytes_buffer(capacity * cython.sizeof(Slot))
        slots = cython.cast(cython.pointer[Slot], cython.cast(Buffer, memory).data)
    else:
        memory = on_huge_pages(capacity * cython.sizeof(Slot), "u1")
        slots = cython.cast(cython.pointer[Slot], address_of(memory))
    index: cython.Py_ssize_t
    with cython.nogil:
        memset(slots, 0, capacity * cython.sizeof(Slot))
        for index in range(table.capacity):
            high: uint64_t = table.slots[index].key[1]
            if high == 0:
                continue
            if high >> TAG_SHIFT == LONG_TAG:
                high = high >> TAG_SHIFT << TAG_SHIFT
            place: uint64_t = _mix(table.slots[index].key[0], high) >> (64 - bits)
            while slots[place].key[1]:
                place = (place + 1) & (capacity - 1)
            slots[place] = table.slots[index]
    table.memory = memory
    table.slots = slots
    table.capacity = capacity
    table.shift = 64 - bits
