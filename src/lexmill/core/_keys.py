"""Gives words their keys, and the home slots at which open addressing begins to probe for them."""

import os

import cython
from cython import address, cast, declare, p_void, pointer, sizeof, void
from cython.cimports.lexmill.core.structs import *
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.libc.string import memcpy, memset

# They differ by process, so that no fixed text can make every word collide.
SEEDS = declare(Key, Key(int.from_bytes(os.urandom(8)) | 1, int.from_bytes(os.urandom(8)) | 1))
_masks = declare(KeyMask[16])


def find_homes(
    data: bytes_t,
    length: intp_t,
    starts: pointer[int64_t],
    ends: pointer[int64_t],
    count: intp_t,
    slots: SlotArray,
    keys: pointer[Key],
    homes: pointer[p_void],
) -> void:
    """Make the key of each span of `data`, and start to fetch its slot."""
    seeds: Key = SEEDS
    shift = leading_zeros(slots.count - 1)
    last_whole: int64_t = length - cast(int64_t, sizeof(Key))
    key = declare(Key)
    index: intp_t
    for index in range(count):
        start = starts[index]
        size: uint64_t = ends[index] - start
        if size <= KEY_BYTES and start <= last_whole:
            key = _short_key(data + start, size)
        else:
            key = _rare_key(data + start, size)
        home = slots.first + (_mix(key, seeds) >> shift) * SLOT_BYTES
        prefetch(home)
        keys[index] = key
        homes[index] = home


def home_of(key: Key, slots: SlotArray) -> p_void:
    return slots.first + (_mix(key, SEEDS) >> leading_zeros(slots.count - 1)) * SLOT_BYTES


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _mix(key: Key, seeds: Key) -> uint64_t:
    """A product's top bits are its best, so they are the ones to use, and the swap reuses them."""
    return (swap_bytes(key.low * seeds.low) ^ key.high) * seeds.high


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _short_key(word: bytes_t, size: uint64_t) -> Key:
    """Reads a whole key's bytes, however short the word."""
    low: uint64_t = 0
    high: uint64_t = 0
    memcpy(address(low), word, 8)
    memcpy(address(high), word + 8, 8)
    entry = _masks + size
    return Key(low & entry.mask.low, high & entry.mask.high | entry.tag)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _rare_key(word: bytes_t, size: uint64_t) -> Key:
    """The key of a long word, or of one too near the end of the text."""
    part: Key = Key(0, 0)
    if size <= KEY_BYTES:
        memcpy(address(part), word, size)
        part.high |= _masks[size].tag
        return part
    digest = size
    offset: uint64_t = 0
    while offset < size:
        last = size - sizeof(Key)
        memcpy(address(part), word + min(offset, last), sizeof(Key))
        part.low ^= swap_bytes(digest)
        digest = _mix(part, SEEDS)
        offset += sizeof(Key)
    return Key(digest, cast(uint64_t, LONG_TAG) << TAG_SHIFT)


@cython.cfunc
def _fill_masks() -> void:
    size: int64_t
    for size in range(KEY_BYTES + 1):
        memset(address(_masks[size].mask), 0xFF, size)
        _masks[size].tag = size + 1 << TAG_SHIFT


_fill_masks()
