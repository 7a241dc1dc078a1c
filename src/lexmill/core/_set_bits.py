"""For each byte, the positions of its set bits: a SIMD compress by table lookup, with no branch.

A caller adds a base to all eight positions, stores them, and advances by `count`. Each writes
those steps out, because a call from one kernel to another is never inlined.
"""

import cython
from cython import declare, pointer, void
from cython.cimports.lexmill.core.typedefs import *

_table = declare(SetBits[256])


def set_bits_table() -> pointer[SetBits]:
    return _table


@cython.cfunc
def _fill() -> void:
    byte: int_t
    position: int_t
    for byte in range(256):
        for position in range(8):
            if byte >> position & 1:
                _table[byte].positions[_table[byte].count] = position
                _table[byte].count += 1


_fill()
