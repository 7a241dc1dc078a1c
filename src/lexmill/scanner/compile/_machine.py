"""Builds the machine that finds every token in one pass, with no branch and no backtracking.

The plain algorithm, maximal munch, runs the DFA once for each token:

    while start < len(text):
        state, position = START, start
        while state != DEAD:
            if accepts(state):
                end, kind = position, rule_of(state)
            state, position = step(state, text[position]), position + 1
        emit(kind, start, end)
        start = end  # and read again whatever lay past the end

The machine is a finite-state transducer that does the second reading during the first. Its state
is a short list of DFA states: the token in progress, then the token that would begin where that
one last could have ended, and so on. Each entry has a slot in the output, which holds its latest
end. When an entry accepts, the output cursor moves to its slot, the entries after it go, and a
fresh one follows. Dead entries at the front are finished tokens. A last rule, the gap, takes any
character that no other does, so the last entry always accepts, and every move has a slot to write.

Take INT `[0-9]+`, FLOAT `[0-9]+e-[0-9]+`, NAME `[a-z]+` and MINUS `-`, and the text `1e-x`. An
entry is shown as the text that it has read, and a slot as a kind and an end. Our DFA decides
acceptance on the next character, so each row records an end just before the character read.

    reads   entries after   cursor   slots
    1       1
    e       1e, e           +1       INT 1
    -       1e-, dead, -    +1       INT 1, NAME 2
    x       x               +1       INT 1, NAME 2, MINUS 3     FLOAT fails, and three are finished
    (end)                   +1       INT 1, NAME 2, MINUS 3, NAME 4

With `5` for `x`, the first entry will accept whatever follows, so the others go and the cursor
moves by -1, to its slot. At the end it moves by 0, and the one token is FLOAT 4.

Where a list would grow too long, or the states too many, it ends in UNTRACKED instead; states are
made breadth first, so those cut short are the rarer ones. If UNTRACKED reaches the front, the
machine gives up, and the reader starts it again after the last finished token.

Designs that this rejects:

- The plain loop, as a table or as generated code. It leaves its inner loop at each token's end, a
  branch that is hard to predict, and it cannot be run in lanes (`run/_lanes.py`).
- A DFA that restarts at the character on which it dies. That has no branch either, but it is wrong
  for a token that fails after reading past its last end, as FLOAT does above.
- Lists of any length. Their number can grow exponentially with the DFA's states.
"""

from array import array
from typing import Any

import cython
from cython import address, bint, cast, declare, p_char, pointer, sizeof, void
from cython.cimports.cpython.exc import PyErr_CheckSignals
from cython.cimports.lexmill.core._memory import resize
from cython.cimports.lexmill.core.structs import GOLDEN_RATIO
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.scanner.structs import *
from cython.cimports.libc.stdlib import free
from cython.cimports.libc.string import memcmp

SPARE_STATES = 4000
SPARE_CELLS = 1 << 21
NO_ROW = declare(int64_t, -1)


def build_machine(dfa: Any, in_string: bytes, stops: bytes) -> Any:
    """The moves, and the row in which to begin after each class.

    A token is left to the reader if it reaches one of the DFA's `fallback` states, or fails after a
    state `in_string`. What follows a kind in `stops` is UNTRACKED.
    """
    return Builder(dfa, in_string, stops).build()


@cython.final
@cython.cclass
class Builder:
    """It borrows its arguments, and so must not outlive them."""

    targets: int_t[::1]
    accepts: int_t[::1]
    starts: int_t[::1]
    always_accepts: bytes_t
    fallback: bytes_t
    in_string: bytes_t
    stops: bytes_t
    width: int_t
    budget: intp_t  # of states; past it, only lists that are cut short are added
    states: pointer[State]
    count: intp_t
    slots: int_t[::1]  # state numbers, by open addressing; at most half full

    def __init__(self, dfa: Any, in_string: bytes, stops: bytes) -> None:
        self.targets = dfa.targets
        self.accepts = dfa.accepts
        self.starts = dfa.starts
        self.always_accepts = cast(bytes, dfa.always_accepts)
        self.fallback = cast(bytes, dfa.fallback)
        self.in_string = in_string
        self.stops = stops
        self.width = len(dfa.starts)
        self.budget = min(SPARE_STATES, SPARE_CELLS // self.width) + len(dfa.always_accepts)
        self._make_room(64)

    def __dealloc__(self) -> None:
        free(self.states)

    def build(self) -> Any:
        state = declare(State)
        state.cursor = -1
        state.depth = 0
        column: int_t
        first_rows = array("I")
        for column in range(self.width):
            state.start = self.starts[column]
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
        self.states = cast(pointer[State], resize(self.states, capacity * sizeof(State)))
        self.slots = array("i", [NO_ROW]) * (2 * capacity)
        number: intp_t
        for number in range(self.count):
            self._slot(self.states + number)[0] = number

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def _slot(self, state: pointer[State]) -> pointer[int_t]:
        """Where the state's number is, or would be."""
        mixed = (state.start * (MAX_DEPTH + 2) + state.cursor + 1) * GOLDEN_RATIO
        index: intp_t
        for index in range(state.depth):
            mixed = (mixed + state.entries[index] + 2) * GOLDEN_RATIO
        mask = self.slots.shape[0] - 1
        index = mixed >> 32 & mask
        size = cast(p_char, state.entries + state.depth) - cast(p_char, state)
        while self.slots[index] != NO_ROW and memcmp(self.states + self.slots[index], state, size):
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
        # A lane that began on a wrong guess must go on after giving up, so as to synchronize.
        given_up: bint = state.depth > 0 and state.entries[0] == UNTRACKED
        unfinished: int_t = state.cursor + 1
        if given_up:
            state.depth = 0
            state.cursor = -1

        kind = NO_RULE
        slot: int_t = -1
        while kind == NO_RULE and slot + 1 < state.depth:
            slot += 1
            if state.entries[slot] != UNTRACKED:
                kind = self.accepts[state.entries[slot] * self.width + column]
        stops: bint = kind != NO_RULE and self.stops[kind]
        begins: bint = kind != NO_RULE or state.depth == 0
        if begins:
            state.entries[slot + 1] = UNTRACKED if stops else state.start
            # The last column is the end of the text, where no token begins.
            state.depth = slot + 1 if column == self.width - 1 else slot + 2

        following = declare(State)
        short: int_t
        for short in range(2):
            self._advance(address(state), column, short, address(following))
            if not begins and following.entries[following.depth - 1] == DEAD:
                # A string has failed, and no entry was kept for what would follow.
                following.entries[following.depth - 1] = UNTRACKED
            slot = min(slot, following.depth - 1)
            following.cursor = slot - _drop_finished(address(following))
            row = self._row_of(address(following), short)
            if row != NO_ROW:
                break
        move: uint64_t = row << ROW_SHIFT
        if given_up:
            return move | unfinished << KIND_SHIFT | GIVE_UP
        move |= (slot - state.cursor) & STEP_MASK
        move |= max(kind, 0) % MACHINE_KINDS << KIND_SHIFT
        return move | cast(uint64_t, stops and following.cursor < 0) << STOP_SHIFT

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def _advance(
        self, state: pointer[State], column: int_t, short: bint, following: pointer[State]
    ) -> void:
        """Read a character with each entry, and cut the list where the rest cannot matter.

        A `short` list has UNTRACKED after its first living entry, so there are few such lists.
        """
        following.start = self.starts[column]
        following.depth = 0
        index: int_t
        earlier: int_t
        entry = DEAD
        for index in range(state.depth):
            if (short and entry != DEAD) or state.entries[index] == UNTRACKED:
                entry = UNTRACKED
            else:
                entry = self.targets[state.entries[index] * self.width + column]
                overflows: bint = index == MAX_DEPTH - 1 and not self.always_accepts[entry]
                if overflows or self.fallback[entry]:
                    entry = UNTRACKED
            # An earlier entry in the same state would accept first, whatever follows.
            for earlier in range(index):
                if following.entries[earlier] == entry:
                    entry = DEAD
            following.entries[index] = entry
            following.depth += 1
            if entry == UNTRACKED or self.always_accepts[entry] or self.in_string[entry]:
                break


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
