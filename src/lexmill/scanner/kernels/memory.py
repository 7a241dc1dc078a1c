"""Scratch memory. It is no `Buffer`, so that building and splitting need not import NumPy."""

import cython
from cython.cimports.libc.stdlib import realloc


def resize(memory: cython.p_void, size: cython.size_t) -> cython.p_void:
    memory = realloc(memory, size)
    if memory == cython.NULL:
        raise MemoryError
    return memory
