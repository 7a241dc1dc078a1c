"""Gathers the words of short texts; see `Waiting` in layout.pxd."""

import cython
from cython.cimports.lexmill.subword.kernels.layout import WAITING_BYTES, WAITING_WORDS, Waiting
from cython.cimports.libc.stdint import int32_t, int64_t
from cython.cimports.libc.string import memcpy


def hold(
    waiting: cython.pointer[Waiting],
    data: cython.p_const_uchar,
    starts: cython.pointer[cython.const[int64_t]],
    ends: cython.pointer[cython.const[int64_t]],
    kinds: cython.pointer[cython.const[int32_t]],
    count: cython.Py_ssize_t,
    place: int32_t,
) -> cython.bint:
    """Copy some words, whose places in the queue run from `place` on, if there is room."""
    size: cython.Py_ssize_t = ends[count - 1] - starts[0]
    if waiting.count + count > WAITING_WORDS or waiting.size + size > WAITING_BYTES:
        return False
    memcpy(waiting.data + waiting.size, data + starts[0], size)
    shift: int64_t = waiting.size - starts[0]
    first: cython.Py_ssize_t = waiting.count
    index: cython.Py_ssize_t
    for index in range(count):
        waiting.starts[first + index] = starts[index] + shift
        waiting.ends[first + index] = ends[index] + shift
        waiting.kinds[first + index] = kinds[index]
        waiting.places[first + index] = place + index
    waiting.size += size
    waiting.count += count
    return True
