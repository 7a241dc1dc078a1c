"""Gives a small machine a stride of two: two characters at a step, which is twice as fast.

With n columns, that of a pair is n times its first character's plus its second's. The offset of a
state's row is n times that in the single machine.
"""

from array import array

from cython import address, cast, pointer
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.scanner.structs import *

# A megabyte of moves. Past that, cache misses take the gain.
MOST_CELLS = 1 << 17


def pair_up(
    single: pointer[Machine], cells: intp_t, columns: intp_t, paired: pointer[Machine]
) -> object:
    """Fill in `paired` if it is small enough, and return what holds its memory."""
    if cells * columns > MOST_CELLS:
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

    paired[0] = Machine(address(moves[0]), address(first_rows[0]))
    return moves, first_rows
