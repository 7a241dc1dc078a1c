"""Memoizes the (place, DFA state) pairs from which no token can be finished.

Without this, each `/*` of an unclosed comment would search to the end of the text again. The idea
is from Reps, "Maximal-munch" tokenization in linear time (1998). Only checkpoints are kept.
"""

import cython
from cython import NULL, bint, cast, declare, pointer, sizeof, void
from cython.cimports.lexmill.core._memory import allocate_zeros
from cython.cimports.lexmill.core.structs import GOLDEN_RATIO
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.libc.stdlib import free

STATE_BITS = declare(int_t, 24)
SMALLEST_CAPACITY = declare(int_t, 256)


class Failures:
    def __dealloc__(self) -> None:
        free(self.keys)

    def contains(self, checkpoint: intp_t, state: int_t) -> bint:
        key: uint64_t = checkpoint << STATE_BITS | state
        return self.count > 0 and _slot(self.keys, self.capacity, key)[0] == key

    def add(self, checkpoint: intp_t, state: int_t, passed: intp_t) -> int_t:
        """Record a new pair. Those before the checkpoint `passed` may be forgotten."""
        key: uint64_t = checkpoint << STATE_BITS | state
        if 2 * self.count >= self.capacity:
            _rebuild(self, passed << STATE_BITS | 1)
        _slot(self.keys, self.capacity, key)[0] = key
        self.count += 1
        return 0

    def clear(self) -> void:
        free(self.keys)
        self.keys = NULL
        self.capacity = 0
        self.count = 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _slot(keys: pointer[uint64_t], capacity: intp_t, key: uint64_t) -> pointer[uint64_t]:
    index = ((key ^ key >> STATE_BITS) * GOLDEN_RATIO >> 32) & (capacity - 1)
    while keys[index] and keys[index] != key:
        index = (index + 1) & (capacity - 1)
    return keys + index


@cython.cfunc
@cython.nogil
def _rebuild(failures: Failures, least_key: uint64_t) -> int_t:
    index: intp_t
    count: intp_t = 0
    for index in range(failures.capacity):
        count += failures.keys[index] >= least_key
    capacity: intp_t = SMALLEST_CAPACITY
    while capacity < 4 * count:
        capacity *= 2
    keys = cast(pointer[uint64_t], allocate_zeros(capacity * sizeof(uint64_t)))
    for index in range(failures.capacity):
        if failures.keys[index] >= least_key:
            _slot(keys, capacity, failures.keys[index])[0] = failures.keys[index]
    free(failures.keys)
    failures.keys = keys
    failures.capacity = capacity
    failures.count = count
    return 0
