"""Gives words their keys, and their home slots in a hash table; see `Key` for the layout."""

import os

import cython
from cython.cimports.lexmill.scanner.kernels.layout import (
    KEY_BYTES,
    LONG_TAG,
    SLOT_BYTES,
    TAG_SHIFT,
    Key,
    KeyShape,
    Places,
    leading_zeros,
    prefetch,
    swap_bytes,
)
from cython.cimports.libc.stdint import int64_t, uint64_t
from cython.cimports.libc.string import memcpy, memset

# They differ by process, so that no fixed text can make every word collide.
SEEDS = cython.declare(
    Key, Key(int.from_bytes(os.urandom(8)) | 1, int.from_bytes(os.urandom(8)) | 1)
)
_shapes = cython.declare(KeyShape[16])


def find_homes(
    data: cython.p_const_uchar,
    length: cython.Py_ssize_t,
    starts: cython.pointer[cython.const[int64_t]],
    ends: cython.pointer[cython.const[int64_t]],
    count: cython.Py_ssize_t,
    places: Places,
    keys: cython.pointer[Key],
    homes: cython.pointer[cython.p_void],
) -> cython.void:
    """Make the key of each span of `data`, and start to fetch its slot."""
    seeds: Key = SEEDS
    shift: cython.int = leading_zeros(places.count - 1)
    last_whole: int64_t = length - cython.cast(int64_t, cython.sizeof(Key))
    key = cython.declare(Key)
    index: cython.Py_ssize_t
    for index in range(count):
        start: int64_t = starts[index]
        size: uint64_t = ends[index] - start
        if size <= KEY_BYTES and start <= last_whole:
            key = _short_key(data + start, size)
        else:
            key = _rare_key(data + start, size)
        home: cython.p_char = places.first + (_mix(key, seeds) >> shift) * SLOT_BYTES
        prefetch(home)
        keys[index] = key
        homes[index] = home


def home_of(key: Key, places: Places) -> cython.p_void:
    return places.first + (_mix(key, SEEDS) >> leading_zeros(places.count - 1)) * SLOT_BYTES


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
def _short_key(word: cython.p_const_uchar, size: uint64_t) -> Key:
    """Reads a whole key's bytes, however short the word."""
    low: uint64_t = 0
    high: uint64_t = 0
    memcpy(cython.address(low), word, 8)
    memcpy(cython.address(high), word + 8, 8)
    shape: cython.pointer[KeyShape] = _shapes + size
    return Key(low & shape.mask.low, high & shape.mask.high | shape.tag)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _rare_key(word: cython.p_const_uchar, size: uint64_t) -> Key:
    """The key of a long word, or of one too near the end of the text."""
    part: Key = Key(0, 0)
    if size <= KEY_BYTES:
        memcpy(cython.address(part), word, size)
        part.high |= _shapes[size].tag
        return part
    digest: uint64_t = size
    offset: uint64_t = 0
    while offset < size:
        last: uint64_t = size - cython.sizeof(Key)
        memcpy(cython.address(part), word + min(offset, last), cython.sizeof(Key))
        part.low ^= swap_bytes(digest)
        digest = _mix(part, SEEDS)
        offset += cython.sizeof(Key)
    return Key(digest, cython.cast(uint64_t, LONG_TAG) << TAG_SHIFT)


@cython.cfunc
def _fill_shapes() -> cython.void:
    size: int64_t
    for size in range(KEY_BYTES + 1):
        memset(cython.address(_shapes[size].mask), 0xFF, size)
        _shapes[size].tag = size + 1 << TAG_SHIFT


_fill_shapes()
