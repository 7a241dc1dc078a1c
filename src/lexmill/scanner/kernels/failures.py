"""Remembers the (place, DFA state) pairs from which no token can be finished.

Without this, each `/*` of an unclosed comment would search to the end of the text again. The idea
is from Reps, "Maximal-munch" tokenization in linear time (1998). Only checkpoints are kept.
"""

import cython
from cython.cimports.libc.stdint import uint64_t
from cython.cimports.libc.stdlib import calloc, free

MULTIPLIER = cython.declare(uint64_t, 0x9E3779B97F4A7C15)
STATE_BITS = cython.declare(cython.int, 24)
SMALLEST_CAPACITY = cython.declare(cython.int, 256)


class Failures:
    def __dealloc__(self) -> None:
        free(self.keys)

    def contains(self, checkpoint: cython.Py_ssize_t, state: cython.int) -> cython.bint:
        key: uint64_t = checkpoint << STATE_BITS | state
        return self.count > 0 and _slot(self.keys, self.capacity, key)[0] == key

    def add(
        self, checkpoint: cython.Py_ssize_t, state: cython.int, passed: cython.Py_ssize_t
    ) -> cython.int:
        """Record a new pair. Those before the checkpoint `passed` may be forgotten."""
        key: uint64_t = checkpoint << STATE_BITS | state
        if 2 * self.count >= self.capacity:
            _rebuild(self, passed << STATE_BITS | 1)
        _slot(self.keys, self.capacity, key)[0] = key
        self.count += 1
        return 0

    def clear(self) -> cython.void:
        free(self.keys)
        self.keys = cython.NULL
        self.capacity = 0
        self.count = 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _slot(
    keys: cython.pointer[uint64_t], capacity: cython.Py_ssize_t, key: uint64_t
) -> cython.pointer[uint64_t]:
    index: uint64_t = ((key ^ key >> STATE_BITS) * MULTIPLIER >> 32) & (capacity - 1)
    while keys[index] and keys[index] != key:
        index = (index + 1) & (capacity - 1)
    return keys + index


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def _rebuild(failures: Failures, least_key: uint64_t) -> cython.int:
    index: cython.Py_ssize_t
    count: cython.Py_ssize_t = 0
    for index in range(failures.capacity):
        count += failures.keys[index] >= least_key
    capacity: cython.Py_ssize_t = SMALLEST_CAPACITY
    while capacity < 4 * count:
        capacity *= 2
    keys = cython.cast(cython.pointer[uint64_t], calloc(capacity, cython.sizeof(uint64_t)))
    if keys == cython.NULL:
        raise MemoryError
    for index in range(failures.capacity):
        if failures.keys[index] >= least_key:
            _slot(keys, capacity, failures.keys[index])[0] = failures.keys[index]
    free(failures.keys)
    failures.keys = keys
    failures.capacity = capacity
    failures.count = count
    return 0
