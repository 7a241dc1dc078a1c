"""Gives a small machine a stride of two: it takes two bytes at a step, and runs twice as fast.

A byte is ASCII, a continuation byte, or LEAD plus the class of a wider character. The offset
of a state's row is that in the single machine, times the number of its columns.
"""

from array import array

import cython
from cython import address, cast, declare, pointer
from cython.cimports.lexmill.core.structs import CONTINUATION, LEAD
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.scanner.structs import *

# A megabyte of moves. Past that, cache misses take the gain.
MOST_CELLS = 1 << 17


def pair_up(
    single: pointer[Machine], cells: intp_t, columns: intp_t, paired: pointer[Machine]
) -> object:
    """Fill in `paired` if it is small enough, and return what holds its memory."""
    if cells * columns > MOST_CELLS or LEAD + columns > 256:
        return None
    moves: uint64_t[::1] = array("Q", [0]) * (cells * columns)
    cell: intp_t
    column: intp_t
    for cell in range(cells):
        first = single.moves[cell]
        for column in range(columns):
            second = single.moves[(first >> ROW_SHIFT) + column]
            move = (second >> ROW_SHIFT) * columns << ROW_SHIFT
            move |= cast(uint32_t, second << CODE_BITS) | cast(uint16_t, first)
            moves[cell * columns + column] = move

    first_rows: uint32_t[::1] = array("I", [0]) * (columns * columns)
    for cell in range(columns * columns):
        first_rows[cell] = single.first_rows[cell % columns] * columns

    classes: uint16_t[::1] = _pair_classes(single.classes, columns)
    paired[0] = Machine(address(moves[0]), address(classes[0]), address(first_rows[0]))
    return moves, classes, first_rows


@cython.cfunc
def _pair_classes(single: pointer[uint16_t], columns: uint16_t) -> uint16_t[::1]:
    of_byte = declare(uint16_t[256])
    first: intp_t
    second: intp_t
    for first in range(CONTINUATION):
        of_byte[first] = single[first]
    for first in range(CONTINUATION, 256):
        of_byte[first] = first - LEAD if LEAD <= first < LEAD + columns else columns - 1
    classes: uint16_t[::1] = array("H", [0]) * (256 * 256)
    for second in range(256):
        for first in range(256):
            classes[second * 256 + first] = of_byte[first] * columns + of_byte[second]
    return classes
