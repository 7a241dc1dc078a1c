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
from cython import address, bint, cast, declare, pointer, sizeof, void
from cython.cimports.cpython.exc import PyErr_CheckSignals
from cython.cimports.lexmill.core._memory import resize
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.scanner.structs import (
    BLIND,
    DEAD,
    GIVE_UP,
    KIND_SHIFT,
    MACHINE_KINDS,
    MAX_DEPTH,
    NO_RULE,
    ROW_SHIFT,
    STOP_SHIFT,
    State,
)
from cython.cimports.libc.stdlib import free

SPARE_STATES = 4000
SPARE_CELLS = 1 << 21
NO_ROW = declare(int64_t, -1)
MULTIPLIER = declare(uint64_t, 0x9E3779B97F4A7C15)


def build_machine(dfa: Any, in_string: bytes, stops: bytes) -> Any:
    """The moves, and the row in which to begin after each class.

    A token that comes to one of the DFA's `alert` states is left to the reader. States `in_string`
    and kinds in `stops` are followed by BLIND.
    """
    return Builder(dfa, in_string, stops).build()


@cython.final
@cython.cclass
class Builder:
    """It borrows its arguments, and so must not outlive them."""

    targets: int_t[::1]
    accepts: int_t[::1]
    starts: int_t[::1]
    sure: bytes_t
    alert: bytes_t
    in_string: bytes_t
    stops: bytes_t
    width: int_t
    edge: int_t
    budget: intp_t
    states: pointer[State]
    count: intp_t
    slots: int_t[::1]  # a hash table of state numbers, at most half full

    def __init__(self, dfa: Any, in_string: bytes, stops: bytes) -> None:
        self.targets = dfa.targets
        self.accepts = dfa.accepts
        self.starts = dfa.starts
        sure: bytes = dfa.sure
        self.sure = sure
        alert: bytes = dfa.alert
        self.alert = alert
        self.in_string = in_string
        self.stops = stops
        self.width = len(dfa.starts)
        self.edge = self.width - 1
        self.budget = min(SPARE_STATES, SPARE_CELLS // self.width) + len(dfa.sure)
        self._make_room(64)

    def __dealloc__(self) -> None:
        free(self.states)

    def build(self) -> Any:
        state = declare(State)
        column: int_t
        first_rows = array("I")
        for column in range(self.width):
            state.start = self.starts[column]
            state.cursor = -1
            state.depth = 0
            first_rows.append(self._row_of(address(state), True))
        first_rows.append(first_rows[0])

        moves = array("Q")
        row = array("Q", [0]) * (self.width + 1)
        cells: uint64_t[::1] = row
        number: intp_t = 0
        while number < self.count:
            PyErr_CheckSignals()
            state = self.states[number]
            for column in range(self.width):
                cells[column] = self._move(address(state), column)
            cells[self.width] = len(moves) << ROW_SHIFT | (state.cursor + 1) << KIND_SHIFT
            moves += row
            number += 1
        return moves, first_rows

    @cython.cfunc
    def _make_room(self, capacity: intp_t) -> void:
        memory = resize(self.states, capacity * sizeof(State))
        self.states = cast(pointer[State], memory)
        self.slots = array("i", [NO_ROW]) * (2 * capacity)
        number: intp_t
        for number in range(self.count):
            self._slot(self.states + number)[0] = number

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def _slot(self, state: pointer[State]) -> pointer[int_t]:
        """Where the state's number is, or would be."""
        mixed = (state.start * (MAX_DEPTH + 2) + state.cursor + 1) * MULTIPLIER
        index: intp_t
        for index in range(state.depth):
            mixed = (mixed + state.entries[index] + 2) * MULTIPLIER
        mask = self.slots.shape[0] - 1
        index = mixed >> 32 & mask
        while self.slots[index] != NO_ROW and not _same(self.states + self.slots[index], state):
            index = (index + 1) & mask
        return address(self.slots[index])

    @cython.cfunc
    @cython.inline
    @cython.exceptval(-2, check=False)
    def _row_of(self, state: pointer[State], required: bint) -> int64_t:
        """The state's row, or NO_ROW if it is new, not required, and the budget is spent."""
        slot = self._slot(state)
        number: int64_t = slot[0]
        if number == NO_ROW:
            if not required and self.count >= self.budget:
                return NO_ROW
            number = self.count
            slot[0] = number
            self.states[number] = state[0]
            self.count += 1
            if 2 * self.count == self.slots.shape[0]:
                self._make_room(2 * self.count)
        return number * (self.width + 1)

    @cython.cfunc
    @cython.exceptval(-1, check=True)
    def _move(self, origin: pointer[State], column: int_t) -> int64_t:
        state: State = origin[0]
        # A lane that began on a wrong guess must go on after giving up, so as to fall in step.
        given_up: bint = state.depth > 0 and state.entries[0] == BLIND
        unfinished: int_t = state.cursor + 1
        if given_up:
            state.depth = 0
            state.cursor = -1

        kind = NO_RULE
        slot: int_t = -1
        while kind == NO_RULE and slot + 1 < state.depth:
            slot += 1
            if state.entries[slot] != BLIND:
                kind = self.accepts[state.entries[slot] * self.width + column]
        stops: bint = kind != NO_RULE and self.stops[kind]
        if kind != NO_RULE or state.depth == 0:
            state.entries[slot + 1] = BLIND if stops else state.start
            state.depth = slot + 1 if column == self.edge else slot + 2

        following = declare(State)
        short: int_t
        for short in range(2):
            self._advance(address(state), column, short, address(following))
            slot = min(slot, following.depth - 1)
            following.cursor = slot - _drop_finished(address(following))
            row = self._row_of(address(following), short)
            if row != NO_ROW:
                break
        move: uint64_t = row << ROW_SHIFT
        if given_up:
            return move | unfinished << KIND_SHIFT | GIVE_UP
        step: int_t = slot - state.cursor
        move |= step if step >= 0 else GIVE_UP - step
        move |= max(kind, 0) % MACHINE_KINDS << KIND_SHIFT
        return move | cast(uint64_t, stops and following.cursor < 0) << STOP_SHIFT

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def _advance(
        self, state: pointer[State], column: int_t, short: bint, following: pointer[State]
    ) -> void:
        """Read a character with each entry, and cut the list where the rest cannot matter.

        A `short` list has BLIND after its first living entry, so there are few such lists.
        """
        following.start = self.starts[column]
        following.depth = 0
        index: int_t
        earlier: int_t
        entry = DEAD
        for index in range(state.depth):
            if state.entries[index] == BLIND or self.in_string[entry] or (short and entry != DEAD):
                entry = BLIND
            else:
                entry = self.targets[state.entries[index] * self.width + column]
            is_last: bint = index == MAX_DEPTH - 1
            if entry != BLIND and (self.alert[entry] or (is_last and not self.sure[entry])):
                entry = BLIND
            for earlier in range(index):
                if following.entries[earlier] == entry:
                    entry = DEAD
            following.entries[index] = entry
            following.depth += 1
            if entry == BLIND or self.sure[entry]:
                break


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _same(first: pointer[State], second: pointer[State]) -> bint:
    if first.start != second.start or first.cursor != second.cursor or first.depth != second.depth:
        return False
    differs: int_t = 0
    index: int_t
    for index in range(first.depth):
        differs |= first.entries[index] ^ second.entries[index]
    return not differs


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _drop_finished(state: pointer[State]) -> int_t:
    """Remove the dead entries at the front, and return their number."""
    kept: int_t = 0
    index: int_t
    for index in range(state.depth):
        state.entries[kept] = state.entries[index]
        kept += kept > 0 or state.entries[index] != DEAD
    finished = state.depth - kept
    state.depth = kept
    return finished
