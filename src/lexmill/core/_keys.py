"""Gives words their keys, and the home slots at which open addressing begins to probe for them."""

import os

import cython
from cython import address, cast, declare, p_void, pointer, sizeof, void
from cython.cimports.lexmill.core.atomics import ACQUIRE, atomic_load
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
    """Make the key of each of up to BLOCK_WORDS spans of `data`, and start to fetch its home."""
    seeds: Key = SEEDS
    index: intp_t
    for index in range(count):
        key = _key(data, length, starts[index], ends[index])
        keys[index] = key
        homes[index] = _home(key, seeds, slots)
        prefetch(homes[index])


def find_rare_homes(
    data: bytes_t,
    length: intp_t,
    starts: pointer[int64_t],
    ends: pointer[int64_t],
    rare: pointer[int_t],
    count: intp_t,
    slots: SlotArray,
    keys: pointer[Key],
    homes: pointer[p_void],
) -> void:
    """The same for the spans that a vector path has left out, and listed in `rare`."""
    seeds: Key = SEEDS
    index: intp_t
    for index in range(count):
        span = rare[index]
        key = _key(data, length, starts[span], ends[span])
        keys[span] = key
        homes[span] = _home(key, seeds, slots)
        prefetch(homes[span])


def read_homes(
    keys: pointer[Key],
    homes: pointer[pointer[Slot]],
    count: intp_t,
    payloads: pointer[Payload],
    displaced: pointer[int_t],
) -> intp_t:
    """Copy the payload of each home. List the words whose key is not there, and count them."""
    listed: intp_t = 0
    index: intp_t
    for index in range(count):
        home = homes[index]
        # Another thread that fills a slot writes this half last.
        high = atomic_load(address(home.key.high), ACQUIRE)
        differences = (home.key.low ^ keys[index].low) | (high ^ keys[index].high)
        payloads[index] = home.payload
        displaced[listed] = index
        listed += differences != 0
    return listed


def home_of(key: Key, slots: SlotArray) -> p_void:
    return _home(key, SEEDS, slots)


def hash_seeds() -> Key:
    return SEEDS


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _home(key: Key, seeds: Key, slots: SlotArray) -> p_void:
    return slots.first + (_mix(key, seeds) >> leading_zeros(slots.count - 1) << SLOT_SHIFT)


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
def _key(data: bytes_t, length: intp_t, start: int64_t, end: int64_t) -> Key:
    """Reads a whole key's bytes, however short the word."""
    word = data + start
    size: uint64_t = end - start
    if size > KEY_BYTES:
        return _long_key(word, size)
    if start > length - cast(int64_t, sizeof(Key)):
        return _last_key(word, size)
    low: uint64_t = 0
    high: uint64_t = 0
    memcpy(address(low), word, 8)
    memcpy(address(high), word + 8, 8)
    entry = _masks + size
    return Key(low & entry.mask.low, high & entry.mask.high | entry.tag)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _last_key(word: bytes_t, size: uint64_t) -> Key:
    """For a word too near the end of the text."""
    key: Key = Key(0, 0)
    memcpy(address(key), word, size)
    key.high |= _masks[size].tag
    return key


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _long_key(word: bytes_t, size: uint64_t) -> Key:
    """Hashes 16 bytes at a time. The last 16 may overlap those before."""
    part = declare(Key)
    digest = size
    offset: uint64_t = 0
    while True:
        memcpy(address(part), word + offset, sizeof(Key))
        digest = _mix(Key(part.low ^ swap_bytes(digest), part.high), SEEDS)
        offset += sizeof(Key)
        if offset + sizeof(Key) >= size:
            break
    memcpy(address(part), word + size - sizeof(Key), sizeof(Key))
    digest = _mix(Key(part.low ^ swap_bytes(digest), part.high), SEEDS)
    return Key(digest, cast(uint64_t, LONG_TAG) << TAG_SHIFT)


@cython.cfunc
def _fill_masks() -> void:
    size: int64_t
    for size in range(KEY_BYTES + 1):
        memset(address(_masks[size].mask), 0xFF, size)
        _masks[size].tag = size + 1 << TAG_SHIFT


_fill_masks()
