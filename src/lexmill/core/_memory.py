"""Scratch memory. It is no `Buffer`, so that building and splitting need not import NumPy."""

import cython
from cython import NULL, p_void
from cython.cimports.libc.stdlib import calloc, realloc


def resize(memory: p_void, size: cython.size_t) -> p_void:
    memory = realloc(memory, size)
    if memory == NULL:
        raise MemoryError
    return memory


def allocate_zeros(size: cython.size_t) -> p_void:
    memory = calloc(size, 1)
    if memory == NULL:
        raise MemoryError
    return memory
