"""Pairs in order: the highest count first, and of equal counts the lowest symbols."""

import cython
import numpy as np
from cython.cimports.lexmill.scanner.kernels.buffer import Buffer, new_buffer
from cython.cimports.lexmill.subword.training.kernels.layout import Pair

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
        dtype = np.dtype(f"V{cython.sizeof(Pair)}")
        self.heap = new_buffer(dtype, cython.sizeof(Pair), 0)
        self.bands = [new_buffer(dtype, cython.sizeof(Pair), 0) for _ in range(BANDS)]

    def push(self, pair: Pair) -> cython.int:
        if pair.count < self.floor:
            return 0
        number: cython.Py_ssize_t = (pair.count - self.floor) >> self.band_bits
        if number < len(self.bands):
            band: Buffer = self.bands[number]
            cython.cast(cython.pointer[Pair], band.reserve(1))[0] = pair
            band.size += 1
        else:
            self.heap.reserve(1)
            _rise(cython.cast(cython.pointer[Pair], self.heap.data), self.heap.size, pair)
            self.heap.size += 1
        return 0

    def pop(self) -> Pair:
        """The hole sinks all the way, which takes no branch, and the last pair rises from there."""
        pairs = cython.cast(cython.pointer[Pair], self.heap.data)
        first: Pair = pairs[0]
        self.heap.size -= 1
        size: cython.Py_ssize_t = self.heap.size
        hole: cython.Py_ssize_t = 0
        while 2 * hole + 1 < size:
            child: cython.Py_ssize_t = 2 * hole + 1
            child += (child + 1 < size) & _precedes(pairs[child + 1], pairs[child])
            pairs[hole] = pairs[child]
            hole = child
        _rise(pairs, hole, pairs[size])
        return first


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _rise(pairs: cython.pointer[Pair], hole: cython.Py_ssize_t, pair: Pair) -> cython.void:
    while hole and _precedes(pair, pairs[(hole - 1) >> 1]):
        pairs[hole] = pairs[(hole - 1) >> 1]
        hole = (hole - 1) >> 1
    pairs[hole] = pair


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _precedes(first: Pair, second: Pair) -> cython.int:
    return first.count + (first.symbols < second.symbols) > second.count
