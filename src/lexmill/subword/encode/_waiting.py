"""Gathers the words of short texts; see `Waiting` in layout.pxd."""

from cython import bint, pointer
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.subword.structs import WAITING_BYTES, WAITING_WORDS, Waiting
from cython.cimports.libc.string import memcpy


def hold(
    waiting: pointer[Waiting],
    data: bytes_t,
    starts: pointer[int64_t],
    ends: pointer[int64_t],
    kinds: pointer[int32_t],
    count: intp_t,
    place: int32_t,
) -> bint:
    """Copy some words, whose places in the queue run from `place` on, if there is room."""
    size: intp_t = ends[count - 1] - starts[0]
    if waiting.count + count > WAITING_WORDS or waiting.size + size > WAITING_BYTES:
        return False
    memcpy(waiting.data + waiting.size, data + starts[0], size)
    shift: int64_t = waiting.size - starts[0]
    first = waiting.count
    index: intp_t
    for index in range(count):
        waiting.starts[first + index] = starts[index] + shift
        waiting.ends[first + index] = ends[index] + shift
        waiting.kinds[first + index] = kinds[index]
        waiting.places[first + index] = place + index
    waiting.size += size
    waiting.count += count
    return True
