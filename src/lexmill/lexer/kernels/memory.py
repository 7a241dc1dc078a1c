"""Stacks and batches of spans. They are no `Buffer`s, so that lexing need not import NumPy."""

import cython
from cython.cimports.lexmill.lexer.kernels.layout import Batch, Level, Stack
from cython.cimports.libc.stdint import int32_t, int64_t
from cython.cimports.libc.stdlib import realloc


def reserve_levels(stack: cython.pointer[Stack], count: cython.Py_ssize_t) -> cython.int:
    """Make room for `count` more levels and a spare one."""
    capacity: cython.Py_ssize_t = stack.depth + count + 2
    if capacity > stack.capacity:
        memory: cython.p_void = _resize(stack.levels, capacity * cython.sizeof(Level))
        stack.levels = cython.cast(cython.pointer[Level], memory)
        stack.levels[0] = Level(position=0, value=0, length=0)
        stack.capacity = capacity
    return 0


def reserve_spans(batch: cython.pointer[Batch], count: cython.Py_ssize_t) -> cython.int:
    """Empty a batch, and make room for `count` spans. Its memory is that at `starts`."""
    if count > batch.capacity:
        span_size: cython.size_t = 2 * cython.sizeof(int64_t) + cython.sizeof(int32_t)
        batch.starts = cython.cast(
            cython.pointer[int64_t], _resize(batch.starts, count * span_size)
        )
        batch.ends = batch.starts + count
        batch.kinds = cython.cast(cython.pointer[int32_t], batch.ends + count)
        batch.capacity = count
    batch.count = 0
    batch.may_have_faults = False
    return 0


def add_span(
    batch: cython.pointer[Batch], start: int64_t, end: int64_t, kind: int32_t
) -> cython.void:
    batch.starts[batch.count] = start
    batch.ends[batch.count] = end
    batch.kinds[batch.count] = kind
    batch.count += 1


def _resize(memory: cython.p_void, size: cython.size_t) -> cython.p_void:
    memory = realloc(memory, size)
    if memory == cython.NULL:
        raise MemoryError
    return memory
