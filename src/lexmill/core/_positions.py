"""For eight flags, the places of those that are set: a way to list places with no branch."""

import cython
from cython import declare, pointer, void
from cython.cimports.lexmill.core.structs import Eighth
from cython.cimports.lexmill.core.typedefs import *

_table = declare(Eighth[256])


def eighths() -> pointer[Eighth]:
    """Indexed by the flags, as the bits of a byte."""
    return _table


@cython.cfunc
def _fill() -> void:
    flags: int_t
    place: int_t
    for flags in range(256):
        for place in range(8):
            if flags >> place & 1:
                _table[flags].places[_table[flags].count] = place
                _table[flags].count += 1


_fill()
