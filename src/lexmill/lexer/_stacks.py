"""Stacks of open modes, brackets and blocks."""

from cython import cast, pointer, sizeof
from cython.cimports.lexmill.core._memory import resize
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.lexer.structs import *


def reserve_levels(stack: pointer[Stack], count: intp_t) -> int_t:
    """Make room for `count` more levels and a spare one."""
    capacity = stack.depth + count + 2
    if capacity > stack.capacity:
        memory = resize(stack.levels, capacity * sizeof(Level))
        stack.levels = cast(pointer[Level], memory)
        stack.levels[0] = Level(position=0, value=0, length=0)
        stack.capacity = capacity
    return 0
