"""The hot loop: follows a machine over some characters, and writes an output code for each.

    for index, column in enumerate(columns):
        move = moves[row + column]
        codes[index], row = move & 0xFFFF, move >> ROW_SHIFT

`row` is a state, as its offset in `moves`, and a column is a character's class.

In that plain loop each load waits for the one before. So the text is cut into eight lanes, which
run interleaved, by speculation: all but the first guess that a token begins where they do. The
true run is then carried into each lane, a sync interval of eight steps at a time, until it ends
one in the same state as the guess did. From there on the two cannot differ.

Take rules for a Word, a Space, a Newline and a Comment, and two lanes. Under each character is the
token that the machine is in after reading it, and a bar follows each interval:

              lane 0                     lane 1
    text      say it t|wice #to| be sure| that it| is so⏎g|o on now|
    guess     WWWSWWSW|WWWWSCCC|CCCCCCCC|SWWWWSWW|SWWSWWNW|WSWWSWWW|
    true run                            |CCCCCCCC|CCCCCCNW|

Lane 1 begins inside a comment, and guesses wrong. After one interval the true run is in C and the
guess in W, so it goes on; after two they agree. It has overwritten the codes of those two, and the
rest stand. Outside strings and comments, one interval is nearly always enough.
"""

import cython
from cython import bint, cast, declare, pointer, sizeof, void
from cython.cimports.lexmill.core.structs import BLOCK, CACHE_LINE
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.scanner.structs import *


def follow(
    machine: pointer[Machine],
    columns: pointer[uint16_t],
    length: intp_t,
    row: uint32_t,
    codes: pointer[uint16_t],
    upcoming: bytes_t,
) -> uint32_t:
    """Go from `row` over at most BLOCK characters, and return the row reached.

    The lanes seldom wait for memory, so they prefetch `upcoming` text, two bytes a character.
    """
    return _follow(machine[0], columns, length, row, codes, upcoming)


def follow_pairs(
    machine: pointer[Machine],
    pairs: pointer[uint32_t],
    count: intp_t,
    row: uint32_t,
    codes: pointer[uint16_t],
    upcoming: bytes_t,
) -> uint32_t:
    """The same for a machine that takes two characters at a step, and writes both their codes."""
    return _follow(machine[0], pairs, count, row, cast(pointer[uint32_t], codes), upcoming)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _follow(
    machine: Machine,
    columns: pointer[Code],
    length: intp_t,
    row: uint32_t,
    codes: pointer[Code],
    upcoming: bytes_t,
) -> uint32_t:
    intervals = length // (LANES * SYNC_INTERVAL)
    if intervals < MIN_INTERVALS:
        return _follow_one(machine, columns, length, row, codes)
    sync_rows = declare(SyncRows)
    after = sync_rows[0]
    stride = intervals * SYNC_INTERVAL
    full: intp_t = BLOCK * sizeof(uint16_t) // sizeof(codes[0]) // LANES
    if stride == full:
        # With a stride that the C compiler knows, no lane needs registers for its addresses.
        _guess(machine, columns, full, row, after, codes, upcoming)
    else:
        _guess(machine, columns, stride, row, after, codes, upcoming)

    row = after[(intervals - 1) * LANES]
    lane: intp_t
    for lane in range(1, LANES):
        place = lane * stride
        row = _correct(machine, columns + place, intervals, row, after + lane, codes + place)
    done = LANES * stride
    return _follow_one(machine, columns + done, length - done, row, codes + done)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _follow_one(
    machine: Machine, columns: pointer[Code], length: intp_t, row: uint64_t, codes: pointer[Code]
) -> uint32_t:
    index: intp_t
    for index in range(length):
        move = (machine.moves + columns[index])[row]
        codes[index] = move
        row = move >> ROW_SHIFT
    return row


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _guess(
    machine: Machine,
    columns: pointer[Code],
    stride: intp_t,
    row: uint32_t,
    after: pointer[uint32_t],
    codes: pointer[Code],
    upcoming: bytes_t,
) -> void:
    """Run the lanes side by side, and keep in `after` their rows at the end of each interval."""
    rows = declare(LaneRows)
    lane: intp_t
    interval: intp_t
    index: intp_t
    rows[0] = row
    for lane in range(1, LANES):
        rows[lane] = machine.first_rows[columns[lane * stride - 1]]
    for interval in range(stride // SYNC_INTERVAL):
        for index in range(cast(intp_t, sizeof(codes[0]))):
            prefetch(upcoming + CACHE_LINE * (interval * sizeof(codes[0]) + index))
        for index in range(interval * SYNC_INTERVAL, (interval + 1) * SYNC_INTERVAL):
            for lane in range(LANES):
                place = lane * stride + index
                move = machine.moves[rows[lane] + columns[place]]
                codes[place] = move
                rows[lane] = move >> ROW_SHIFT
        for lane in range(LANES):
            after[interval * LANES + lane] = rows[lane]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _correct(
    machine: Machine,
    columns: pointer[Code],
    intervals: intp_t,
    row: uint32_t,
    guessed: pointer[uint32_t],
    codes: pointer[Code],
) -> uint32_t:
    """Carry the true run into a lane until it meets the guessed one; return the lane's last row."""
    interval: intp_t
    for interval in range(intervals):
        place = interval * SYNC_INTERVAL
        if interval == 0 or not _stays(machine, columns + place, row, codes + place):
            row = _follow_one(machine, columns + place, SYNC_INTERVAL, row, codes + place)
        if row == guessed[interval * LANES]:
            return guessed[(intervals - 1) * LANES]
    return row


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _stays(machine: Machine, columns: pointer[Code], row: uint64_t, codes: pointer[Code]) -> bint:
    """Try an interval as if the state never changed, as in a string: then no load waits."""
    changes: uint64_t = 0
    index: intp_t
    for index in range(SYNC_INTERVAL):
        move = (machine.moves + row)[columns[index]]
        codes[index] = move
        changes |= move >> ROW_SHIFT ^ row
    return changes == 0
