"""Builds the machine that finds every token in one pass, with no branch and no backtracking.

A machine state is a short list of DFA states: the token in progress, then the token that would
begin where that one last could have ended, and so on. Each entry has a slot in the output, which
holds its latest end. When entry j accepts, the cursor moves to its slot, the entries after it
go, and a fresh one follows. Dead entries at the front are finished tokens.

Thanks to the gap rule, the last entry always accepts, so every move has a slot to write. Where
the list would grow too long, or the states too many, it ends in BLIND instead; states are made
breadth first, so those cut short are the rarer ones. If BLIND reaches the front, the machine
gives up, and the reader starts it again after the last finished token.
"""

from array import array
from typing import Any

import cython
from cython.cimports.lexmill.scanner.kernels.layout import (
    BLIND,
    DEAD,
    GAP_SHIFT,
    GIVE_UP,
    KEPT_SHIFT,
    KIND_SHIFT,
    MAX_DEPTH,
    NO_RULE,
    STEP_SHIFT,
    STOP_SHIFT,
    State,
)
from cython.cimports.libc.stdint import int64_t, uint64_t
from cython.cimports.libc.string import memcmp, memcpy, memset

SPARE_STATES = 4000
NO_ROW = cython.declare(int64_t, -1)


def build_machine(
    dfa: Any, blind_starts: bytes, in_string: bytes, kept: bytes, stops: bytes
) -> Any:
    """The moves, and the row in which to begin after each class.

    A row has a move for each class, and then the state's cursor. Tokens that begin with a class
    in `blind_starts` are left to the reader; DFA states `in_string` and kinds in `stops` are
    followed by BLIND.
    """
    return Builder(dfa, blind_starts, in_string, kept, stops).build()


@cython.final
@cython.cclass
class Builder:
    targets: cython.int[::1]
    accepts: cython.int[::1]
    starts: cython.int[::1]
    sure: bytes
    blind_starts: bytes
    in_string: bytes
    kept: bytes
    stops: bytes
    width: cython.int
    edge: cython.int
    budget: cython.Py_ssize_t
    states: list[bytes]
    rows: dict[bytes, int]
    recent: State
    recent_row: int64_t

    def __init__(
        self, dfa: Any, blind_starts: bytes, in_string: bytes, kept: bytes, stops: bytes
    ) -> None:
        self.targets = dfa.targets
        self.accepts = dfa.accepts
        self.starts = dfa.starts
        self.sure = dfa.sure
        self.blind_starts = blind_starts
        self.in_string = in_string
        self.kept = kept
        self.stops = stops
        self.width = len(dfa.starts)
        self.edge = self.width - 1
        self.budget = SPARE_STATES + len(dfa.sure)
        self.states = []
        self.rows = {}

    def build(self) -> Any:
        state = cython.declare(State)
        column: cython.int
        first_rows = array("I")
        for column in range(self.width):
            state = _beginning(self.starts[column])
            first_rows.append(self._row_of(cython.address(state), True))

        moves = array("q")
        row = array("q", [0]) * (self.width + 1)
        cells: int64_t[::1] = row
        for key in self.states:
            memcpy(cython.address(state), cython.cast(cython.p_char, key), cython.sizeof(State))
            for column in range(self.width):
                cells[column] = self._move(state, column)
            cells[self.width] = state.cursor
            moves += row
        return moves, first_rows

    @cython.cfunc
    def _row_of(self, state: cython.pointer[State], required: cython.bint) -> int64_t:
        """The state's row, or NO_ROW if it is new, not required, and the budget is spent."""
        # Most classes lead where the class before them did, and a look-up is the slow part.
        if self.states and not memcmp(state, cython.address(self.recent), cython.sizeof(State)):
            return self.recent_row
        key: bytes = cython.cast(cython.p_char, state)[: cython.sizeof(State)]
        row = self.rows.get(key)
        if row is None:
            if not required and len(self.states) >= self.budget:
                return NO_ROW
            row = self.rows[key] = len(self.states) * (self.width + 1)
            self.states.append(key)
        self.recent = state[0]
        self.recent_row = row
        return row

    @cython.cfunc
    def _move(self, state: State, column: cython.int) -> uint64_t:
        # A lane that began on a wrong guess must go on after giving up, so as to fall in step.
        given_up: cython.bint = state.depth > 0 and state.entries[0] == BLIND
        if given_up:
            state = _beginning(state.start)

        kind: cython.int = NO_RULE
        slot: cython.int = -1
        while kind == NO_RULE and slot + 1 < state.depth:
            slot += 1
            if state.entries[slot] != BLIND:
                kind = self.accepts[state.entries[slot] * self.width + column]
        stops: cython.bint = kind != NO_RULE and self.stops[kind]
        if kind != NO_RULE or state.depth == 0:
            state.entries[slot + 1] = BLIND if stops or self.blind_starts[column] else state.start
            state.depth = slot + 1 if column == self.edge else slot + 2

        following = cython.declare(State)
        short: cython.int
        for short in range(2):
            following = self._advance(state, column, short)
            slot = min(slot, following.depth - 1)
            following.cursor = slot - _drop_finished(cython.address(following))
            row: int64_t = self._row_of(cython.address(following), short)
            if row != NO_ROW:
                break
        step: int64_t = GIVE_UP if given_up else slot - state.cursor
        move: uint64_t = row
        if kind != NO_RULE:
            move |= cython.cast(uint64_t, kind) << KIND_SHIFT
            move |= cython.cast(uint64_t, self.kept[kind]) << KEPT_SHIFT
            move |= cython.cast(uint64_t, kind == len(self.kept) - 1) << GAP_SHIFT
            move |= cython.cast(uint64_t, stops and following.cursor < 0) << STOP_SHIFT
        return move | cython.cast(uint64_t, step) << STEP_SHIFT

    @cython.cfunc
    def _advance(self, state: State, column: cython.int, short: cython.bint) -> State:
        """Read a character with each entry, and cut the list where the rest cannot matter.

        A `short` list has BLIND after its first living entry, so there are few such lists.
        """
        following: State = _beginning(self.starts[column])
        index: cython.int
        earlier: cython.int
        entry: cython.int = DEAD
        for index in range(state.depth):
            if state.entries[index] == BLIND or self.in_string[entry] or (short and entry != DEAD):
                entry = BLIND
            else:
                entry = self.targets[state.entries[index] * self.width + column]
            if entry != BLIND and index == MAX_DEPTH - 1 and not self.sure[entry]:
                entry = BLIND
            for earlier in range(index):
                if following.entries[earlier] == entry:
                    entry = DEAD
            following.entries[index] = entry
            following.depth += 1
            if entry == BLIND or self.sure[entry]:
                break
        return following


@cython.cfunc
def _beginning(start: cython.int) -> State:
    state = cython.declare(State)
    memset(cython.address(state), 0, cython.sizeof(State))
    state.start = start
    state.cursor = -1
    return state


@cython.cfunc
def _drop_finished(state: cython.pointer[State]) -> cython.int:
    """Remove the dead entries at the front, and return their number."""
    finished: cython.int = 0
    index: cython.int
    while finished < state.depth and state.entries[finished] == DEAD:
        finished += 1
    for index in range(state.depth):
        remains: cython.bint = index + finished < state.depth
        state.entries[index] = state.entries[index + finished] if remains else DEAD
    state.depth -= finished
    return finished
