"""Stacks of open modes, brackets and blocks."""

import cython
from cython.cimports.lexmill.lexer.kernels.layout import Level, Stack
from cython.cimports.lexmill.scanner.kernels.memory import resize


def reserve_levels(stack: cython.pointer[Stack], count: cython.Py_ssize_t) -> cython.int:
    """Make room for `count` more levels and a spare one."""
    capacity: cython.Py_ssize_t = stack.depth + count + 2
    if capacity > stack.capacity:
        memory: cython.p_void = resize(stack.levels, capacity * cython.sizeof(Level))
        stack.levels = cython.cast(cython.pointer[Level], memory)
        stack.levels[0] = Level(position=0, value=0, length=0)
        stack.capacity = capacity
    return 0
