"""For eight flags, the places of those that are set: a way to list places with no branch."""

import cython
from cython.cimports.lexmill.scanner.kernels.layout import Eighth

_table = cython.declare(Eighth[256])


def eighths() -> cython.pointer[Eighth]:
    """Indexed by the flags, as the bits of a byte."""
    return _table


@cython.cfunc
def _fill() -> cython.void:
    flags: cython.int
    place: cython.int
    for flags in range(256):
        for place in range(8):
            if flags >> place & 1:
                _table[flags].places[_table[flags].count] = place
                _table[flags].count += 1


_fill()
