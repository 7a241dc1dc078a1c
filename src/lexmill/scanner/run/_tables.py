"""Everything that a reader needs of a scanner, laid out for C. Never changed once built."""

from typing import Any

import cython
from cython import address, bint, cast, declare, p_char, pointer, sizeof
from cython.cimports.lexmill.core._memory import allocate_zeros
from cython.cimports.lexmill.core.structs import CODE_POINTS
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.scanner.compile._pairing import pair_up
from cython.cimports.lexmill.scanner.run._regroup import JoinStep, Piece
from cython.cimports.lexmill.scanner.structs import *
from cython.cimports.libc.stdlib import free

from lexmill.scanner.compile._machine import build_machine

SPACE = declare(int_t, ord(" "))
DELETE = declare(int_t, 0x7F)
MAX_TERMINATORS = declare(int_t, 6)


class Tables:
    """`candidates` lists for each class the (kind, match) of `regex` rules that may begin there."""

    def __init__(
        self,
        alphabet: Any,
        dfa: Any,
        candidates: list[Any],
        kept: bytes,
        stops: bytes,
        pieces: bytes,
        join_steps: bytes,
    ) -> None:
        needs_regex: bytes = bytes(map(bool, candidates))
        self._owners = (kept, needs_regex, pieces, join_steps)
        if pieces:
            self.pieces = cast(pointer[Piece], cast(p_char, pieces))
        if join_steps:
            self.join_steps = cast(pointer[JoinStep], cast(p_char, join_steps))
        self.kept = kept
        self.needs_regex = needs_regex
        self.candidates = candidates
        self.first_wins = dfa.first_wins
        self.gap = len(kept) - 1
        self.set_alphabet(alphabet)
        self.starts = dfa.starts
        self.targets = dfa.targets
        self.accepts = dfa.accepts
        in_string = bytes([_in_string(self, state) for state in range(len(dfa.always_accepts))])
        moves, first_rows = build_machine(dfa, in_string, stops)
        self.set_machine(moves, first_rows)
        self._paired_memory = pair_up(
            address(self.machine), len(moves), self.width + 1, address(self.paired)
        )
        self.only_kind = _only_kind(self)

    def set_alphabet(self, alphabet: Any) -> int_t:
        self.width = alphabet.size
        self.final_newline = alphabet.final_newline
        self.edge = alphabet.edge
        self.classes = _class_table(alphabet.runs)
        return 0

    def set_machine(self, moves: Any, first_rows: Any) -> int_t:
        self.moves = moves
        self.first_rows = first_rows
        self.machine.moves = address(self.moves[0])
        self.machine.first_rows = address(self.first_rows[0])
        return 0

    def __dealloc__(self) -> None:
        free(self.classes)


@cython.cfunc
def _class_table(runs: list[Any]) -> pointer[uint16_t]:
    """A class for each code point. Class 0 is left unwritten, so most pages are never touched."""
    classes = cast(pointer[uint16_t], allocate_zeros(CODE_POINTS * sizeof(uint16_t)))
    end = CODE_POINTS
    first: int_t
    number: uint16_t
    point: int_t
    for first, number in reversed(runs):
        if number:
            for point in range(first, end):
                classes[point] = number
        end = first
    return classes


@cython.cfunc
def _only_kind(tables: Tables) -> int_t:
    kind = NO_RULE
    cell: intp_t
    for cell in range(len(tables.accepts)):
        if tables.accepts[cell] not in (NO_RULE, kind):
            if kind != NO_RULE:
                return NO_RULE
            kind = tables.accepts[cell]
    return kind if kind != tables.gap and tables.kept[kind] else NO_RULE


@cython.cfunc
def _in_string(tables: Tables, state: int_t) -> bint:
    """Whether a state looks like the inside of a string: it cannot end, and little stops it.

    Such a token nearly always comes to its end, so what would follow its failure is not tracked,
    and the cursor need not step back at its end.
    """
    row: intp_t = state * tables.width
    terminators: int_t = 0
    point: int_t
    for point in range(SPACE, DELETE):
        cell = row + tables.classes[point]
        if tables.accepts[cell] != NO_RULE:
            return False
        terminators += tables.targets[cell] == DEAD
    return terminators <= MAX_TERMINATORS and tables.targets[row + tables.classes[SPACE]] != DEAD
