"""Everything that a reader needs of a scanner, laid out for C. Never changed once built."""

from typing import Any

import cython
from cython.cimports.lexmill.scanner.kernels.layout import CODE_POINTS, DEAD, NO_RULE
from cython.cimports.lexmill.scanner.kernels.pairing import pair_up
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
        self.set_alphabet(alphabet)
        self.starts = dfa.starts
        self.targets = dfa.targets
        self.accepts = dfa.accepts
        in_string = bytes([_in_string(self, state) for state in range(len(dfa.sure))])
        moves, first_rows = build_machine(dfa, in_string, stops)
        self.set_machine(moves, first_rows)
        self._paired_memory = pair_up(
            cython.address(self.machine), len(moves), self.width + 1, cython.address(self.paired)
        )
        self.only_kind = _only_kind(self)

    def set_alphabet(self, alphabet: Any) -> cython.int:
        self.width = alphabet.size
        self.final_newline = alphabet.final_newline
        self.edge = alphabet.edge
        self.classes = _class_table(alphabet.runs)
        self.classes[CODE_POINTS] = self.width  # stands for a further byte of UTF-8
        return 0

    def set_machine(self, moves: Any, first_rows: Any) -> cython.int:
        self.moves = moves
        self.first_rows = first_rows
        self.machine.moves = cython.address(self.moves[0])
        self.machine.classes = self.classes
        self.machine.first_rows = cython.address(self.first_rows[0])
        return 0

    def __dealloc__(self) -> None:
        free(self.classes)


@cython.cfunc
def _class_table(runs: list[Any]) -> cython.pointer[uint16_t]:
    """A class for each code point. Class 0 is left unwritten, so most pages are never touched."""
    classes = cython.cast(
        cython.pointer[uint16_t], calloc(CODE_POINTS + 1, cython.sizeof(uint16_t))
    )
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
def _only_kind(tables: Tables) -> cython.int:
    kind: cython.int = NO_RULE
    cell: cython.Py_ssize_t
    for cell in range(len(tables.accepts)):
        if tables.accepts[cell] not in (NO_RULE, kind):
            if kind != NO_RULE:
                return NO_RULE
            kind = tables.accepts[cell]
    return kind if kind != tables.gap and tables.kept[kind] else NO_RULE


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
