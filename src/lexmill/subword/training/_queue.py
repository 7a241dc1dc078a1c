"""A priority queue of pairs: the highest count first, and of equal counts the lowest symbols."""

import cython
import numpy as np
from cython import cast, pointer, sizeof, void
from cython.cimports.lexmill.core._buffer import Buffer, new_buffer
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.subword.training.structs import Pair

BANDS = 512
# A band is at most this share of the lowest count wide.
BANDS_IN_FLOOR = 4


class Queue:
    """Most pairs never come to the head, so only the frequent are sorted, in a binary `heap`.

    The rest wait in `bands` of counts that rise from `floor`; a count below that is dropped. When
    the heap is empty, the owner takes off the last band and pushes its pairs again.
    """

    def __init__(self, floor: int) -> None:
        self.floor = floor
        self.band_bits = max((floor // BANDS_IN_FLOOR).bit_length() - 1, 0)
        dtype = np.dtype(f"V{sizeof(Pair)}")
        self.heap = new_buffer(dtype, sizeof(Pair), 0)
        self.bands = [new_buffer(dtype, sizeof(Pair), 0) for _ in range(BANDS)]

    def push(self, pair: Pair) -> int_t:
        if pair.count < self.floor:
            return 0
        number: intp_t = (pair.count - self.floor) >> self.band_bits
        if number < len(self.bands):
            band: Buffer = self.bands[number]
            cast(pointer[Pair], band.reserve(1))[0] = pair
            band.size += 1
        else:
            self.heap.reserve(1)
            _rise(cast(pointer[Pair], self.heap.data), self.heap.size, pair)
            self.heap.size += 1
        return 0

    def pop(self) -> Pair:
        """The hole sinks all the way, which takes no branch, and the last pair rises from there."""
        pairs = cast(pointer[Pair], self.heap.data)
        first: Pair = pairs[0]
        self.heap.size -= 1
        size = self.heap.size
        hole: intp_t = 0
        while 2 * hole + 1 < size:
            child: intp_t = 2 * hole + 1
            child += (child + 1 < size) & _precedes(pairs[child + 1], pairs[child])
            pairs[hole] = pairs[child]
            hole = child
        _rise(pairs, hole, pairs[size])
        return first


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _rise(pairs: pointer[Pair], hole: intp_t, pair: Pair) -> void:
    while hole and _precedes(pair, pairs[(hole - 1) >> 1]):
        pairs[hole] = pairs[(hole - 1) >> 1]
        hole = (hole - 1) >> 1
    pairs[hole] = pair


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _precedes(first: Pair, second: Pair) -> int_t:
    return first.count + (first.symbols < second.symbols) > second.count
