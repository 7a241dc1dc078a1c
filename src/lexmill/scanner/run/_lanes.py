"""The hot loop: follows a machine over some units of text, and writes a note for each.

One run waits on the latency of each load, so several run side by side. All but the first lane
guess that a token begins where they do. The true run is then carried into each lane until the
two agree, which takes one leg unless the guess fell inside a string.
"""

import cython
from cython import address, bint, cast, declare, p_char, pointer, sizeof, void
from cython.cimports.lexmill.core.structs import BLOCK, Unit
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.scanner.structs import (
    LANES,
    LEG,
    ROW_SHIFT,
    LaneRows,
    LegRows,
    Machine,
    Note,
)
from cython.cimports.libc.string import memcpy

FEWEST_LEGS = declare(int_t, 2)


def follow(
    machine: pointer[Machine],
    units: cython.p_const_void,
    width: int_t,
    length: intp_t,
    row: uint32_t,
    notes: pointer[uint16_t],
) -> uint32_t:
    """Go from `row` over at most BLOCK units, and return the row reached."""
    if width == 1:
        return _follow(machine[0], cast(pointer[uint8_t], units), length, row, notes)
    if width == 2:
        return _follow(machine[0], cast(pointer[uint16_t], units), length, row, notes)
    return _follow(machine[0], cast(pointer[uint32_t], units), length, row, notes)


def follow_pairs(
    machine: pointer[Machine],
    pairs: cython.p_const_void,
    count: intp_t,
    row: uint32_t,
    notes: pointer[uint16_t],
) -> uint32_t:
    """The same for a machine whose unit is two bytes, and whose note is the two for them."""
    units = cast(pointer[uint16_t], pairs)
    return _follow(machine[0], units, count, row, cast(pointer[uint32_t], notes))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _follow(
    machine: Machine, units: pointer[Unit], length: intp_t, row: uint32_t, notes: pointer[Note]
) -> uint32_t:
    done: intp_t = 0
    stride = length // (LANES * LEG) * LEG
    if stride >= FEWEST_LEGS * LEG:
        row = _follow_lanes(machine, units, stride, row, notes)
        done = LANES * stride
    return _follow_one(machine, units + done, length - done, row, notes + done)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _column(machine: Machine, place: pointer[Unit]) -> cython.size_t:
    unit: Unit = 0
    memcpy(address(unit), cast(p_char, place), sizeof(unit))
    return machine.classes[unit]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _follow_one(
    machine: Machine, units: pointer[Unit], length: intp_t, row: uint64_t, notes: pointer[Note]
) -> uint32_t:
    index: intp_t
    for index in range(length):
        move = (machine.moves + _column(machine, units + index))[row]
        notes[index] = move
        row = move >> ROW_SHIFT
    return row


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _follow_lanes(
    machine: Machine, units: pointer[Unit], stride: intp_t, row: uint32_t, notes: pointer[Note]
) -> uint32_t:
    leg_rows = declare(LegRows)
    after = leg_rows[0]
    legs = stride // LEG
    lane: intp_t
    full: intp_t = BLOCK * sizeof(uint16_t) // sizeof(notes[0]) // LANES
    if stride == full:
        # With a stride that the C compiler knows, no lane needs registers for its addresses.
        _guess(machine, units, full, row, after, notes)
    else:
        _guess(machine, units, stride, row, after, notes)

    row = after[(legs - 1) * LANES]
    for lane in range(1, LANES):
        place = lane * stride
        row = _correct(machine, units + place, legs, row, after + lane, notes + place)
    return row


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _guess(
    machine: Machine,
    units: pointer[Unit],
    stride: intp_t,
    row: uint32_t,
    after: pointer[uint32_t],
    notes: pointer[Note],
) -> void:
    """Run the lanes side by side, and note in `after` the row of each at the end of each leg."""
    rows = declare(LaneRows)
    lane: intp_t
    leg: intp_t
    index: intp_t
    rows[0] = row
    for lane in range(1, LANES):
        rows[lane] = machine.first_rows[_column(machine, units + lane * stride - 1)]
    for leg in range(stride // LEG):
        # The processor does not see that the lanes will go on to the next block.
        ahead = cast(p_char, units + LANES * (stride + leg * LEG))
        for index in range(cast(int_t, sizeof(units[0]))):
            prefetch(ahead + LANES * LEG * index)
        for index in range(leg * LEG, (leg + 1) * LEG):
            for lane in range(LANES):
                place = lane * stride + index
                move = machine.moves[rows[lane] + _column(machine, units + place)]
                notes[place] = move
                rows[lane] = move >> ROW_SHIFT
        for lane in range(LANES):
            after[leg * LANES + lane] = rows[lane]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _correct(
    machine: Machine,
    units: pointer[Unit],
    legs: intp_t,
    row: uint32_t,
    guessed: pointer[uint32_t],
    notes: pointer[Note],
) -> uint32_t:
    """Carry the true run into a lane until it meets the guessed one; return the lane's last row."""
    leg: intp_t
    for leg in range(legs):
        place = leg * LEG
        if leg == 0 or not _stays(machine, units + place, row, notes + place):
            row = _follow_one(machine, units + place, LEG, row, notes + place)
        if row == guessed[leg * LANES]:
            return guessed[(legs - 1) * LANES]
    return row


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _stays(machine: Machine, units: pointer[Unit], row: uint64_t, notes: pointer[Note]) -> bint:
    """Try a leg as if the state never changed, as in a string: then no load waits for another."""
    changes: uint64_t = 0
    index: intp_t
    for index in range(LEG):
        move = (machine.moves + row)[_column(machine, units + index)]
        notes[index] = move
        changes |= move >> ROW_SHIFT ^ row
    return changes == 0
