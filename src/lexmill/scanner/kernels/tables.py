"""Everything that a reader needs of a scanner, laid out for C. Never changed once built."""

from typing import Any

import cython
from cython.cimports.lexmill.scanner.kernels.layout import CODE_POINTS, DEAD, NO_RULE
from cython.cimports.lexmill.scanner.kernels.regroup import JoinStep, Piece
from cython.cimports.libc.stdint import uint16_t
from cython.cimports.libc.stdlib import calloc, free

from lexmill.scanner.kernels.machine import build_machine

SPACE = cython.declare(cython.int, ord(" "))
DELETE = cython.declare(cython.int, 0x7F)
MOST_STRING_ENDERS = cython.declare(cython.int, 6)


class Tables:
    """`candidates` lists for each class the (kind, match) of `regex` rules that may begin there."""

    def __init__(
        self,
        alphabet: Any,
        dfa: Any,
        candidates: list[Any],
        kept: bytes,
        stops: bytes,
        first_wins: bool,
        pieces: bytes,
        join_steps: bytes,
    ) -> None:
        needs_regex: bytes = bytes(map(bool, candidates))
        self._owners = (kept, needs_regex, pieces, join_steps)
        if pieces:
            self.pieces = cython.cast(cython.pointer[Piece], cython.cast(cython.p_char, pieces))
        if join_steps:
            steps: cython.p_char = join_steps
            self.join_steps = cython.cast(cython.pointer[JoinStep], steps)
        self.kept = kept
        self.needs_regex = needs_regex
        self.candidates = candidates
        self.first_wins = first_wins
        self.gap = len(kept) - 1
        self.width = alphabet.size
        self.final_newline = alphabet.final_newline
        self.edge = alphabet.edge
        self.classes = class_table(alphabet.runs)
        self.starts = dfa.starts
        self.targets = dfa.targets
        self.accepts = dfa.accepts
        in_string = bytes([_in_string(self, state) for state in range(len(dfa.sure))])
        self.moves, self.first_rows = build_machine(dfa, needs_regex, in_string, kept, stops)

    def __dealloc__(self) -> None:
        free(self.classes)


def class_table(runs: list[Any]) -> cython.pointer[uint16_t]:
    """A class for each code point. Class 0 is left unwritten, so most pages are never touched."""
    classes = cython.cast(cython.pointer[uint16_t], calloc(CODE_POINTS, cython.sizeof(uint16_t)))
    if classes == cython.NULL:
        raise MemoryError
    end: cython.int = CODE_POINTS
    first: cython.int
    number: uint16_t
    point: cython.int
    for first, number in reversed(runs):
        if number:
            for point in range(first, end):
                classes[point] = number
        end = first
    return classes


@cython.cfunc
def _in_string(tables: Tables, state: cython.int) -> cython.bint:
    """Whether a state looks like the inside of a string: it cannot end, and little stops it.

    Such a token nearly always comes to its end, so what would follow its failure is not tracked.
    """
    row: cython.Py_ssize_t = state * tables.width
    enders: cython.int = 0
    point: cython.int
    for point in range(SPACE, DELETE):
        cell: cython.Py_ssize_t = row + tables.classes[point]
        if tables.accepts[cell] != NO_RULE:
            return False
        enders += tables.targets[cell] == DEAD
    return enders <= MOST_STRING_ENDERS and tables.targets[row + tables.classes[SPACE]] != DEAD
