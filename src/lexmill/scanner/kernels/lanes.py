# distutils: extra_compile_args = -funroll-loops
"""The hot loop: runs the machine over one block of characters.

One run waits on the latency of each load, so several run side by side. All but the first lane
guess that a token begins where they do. The true run is then carried into each lane until the
two agree, which takes a few characters unless the guess fell inside a string.
"""

import cython
from cython.cimports.lexmill.scanner.kernels.layout import (
    BLOCK,
    GIVE_UP,
    LANES,
    NEWLINE,
    SHORTEST_LANE,
    STEP_SHIFT,
    LaneRows,
    Run,
    Unit,
    prefetch,
)
from cython.cimports.lexmill.scanner.kernels.tables import Tables
from cython.cimports.libc.stdint import int64_t, uint8_t, uint16_t, uint32_t


def run_machine(
    tables: Tables,
    units: cython.p_const_void,
    width: cython.int,
    length: cython.Py_ssize_t,
    before: cython.int,
    ends_text: cython.bint,
    run: cython.pointer[Run],
) -> cython.Py_ssize_t:
    """Count the tokens finished in a block that follows a character of class `before`."""
    trace: cython.pointer[int64_t] = run.trace
    marks: cython.pointer[uint16_t] = run.marks
    row: uint32_t = tables.first_rows[before]
    if width == 1:
        _trace(tables, cython.cast(cython.pointer[uint8_t], units), length, row, ends_text, trace)
    elif width == 2:
        _trace(tables, cython.cast(cython.pointer[uint16_t], units), length, row, ends_text, trace)
    else:
        _trace(tables, cython.cast(cython.pointer[uint32_t], units), length, row, ends_text, trace)

    cursor: cython.pointer[uint16_t] = marks
    index: cython.Py_ssize_t = 0
    while index < length + ends_text:
        step: int64_t = trace[index] >> STEP_SHIFT
        if step == GIVE_UP:
            break
        cursor += step
        cursor[0] = index
        index += 1
    row = cython.cast(uint32_t, trace[index - 1])
    return cursor - marks - 1 - tables.moves[row + tables.width]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _trace(
    tables: Tables,
    units: cython.pointer[Unit],
    length: cython.Py_ssize_t,
    first_row: uint32_t,
    ends_text: cython.bint,
    trace: cython.pointer[int64_t],
) -> cython.void:
    """Record the move made at each character, and at the edge if the text ends here."""
    moves: cython.pointer[cython.const[int64_t]] = cython.address(tables.moves[0])
    classes: cython.pointer[uint16_t] = tables.classes
    final_newline: cython.bint = ends_text and units[length - 1] == NEWLINE
    length -= final_newline
    move: int64_t = first_row
    done: cython.Py_ssize_t = 0
    index: cython.Py_ssize_t
    if length == BLOCK:
        # With a stride that the C compiler knows, there are registers for twice the lanes.
        done = BLOCK
        move = _trace_lanes(tables, units, LANES, BLOCK // LANES, first_row, trace)
    elif length >= LANES // 2 * SHORTEST_LANE:
        done = length - length % (LANES // 2)
        move = _trace_lanes(tables, units, LANES // 2, length // (LANES // 2), first_row, trace)
    for index in range(done, length):
        move = (moves + classes[units[index]])[cython.cast(uint32_t, move)]
        trace[index] = move
    if final_newline:
        move = moves[cython.cast(uint32_t, move) + tables.final_newline]
        trace[length] = move
    if ends_text:
        trace[length + final_newline] = moves[cython.cast(uint32_t, move) + tables.edge]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _trace_lanes(
    tables: Tables,
    units: cython.pointer[Unit],
    lanes: cython.Py_ssize_t,
    stride: cython.Py_ssize_t,
    first_row: uint32_t,
    trace: cython.pointer[int64_t],
) -> int64_t:
    moves: cython.pointer[cython.const[int64_t]] = cython.address(tables.moves[0])
    classes: cython.pointer[uint16_t] = tables.classes
    rows = cython.declare(LaneRows)
    lane: cython.Py_ssize_t
    index: cython.Py_ssize_t
    move: int64_t
    rows[0] = first_row
    for lane in range(1, lanes):
        rows[lane] = tables.first_rows[classes[units[lane * stride - 1]]]
    for index in range(stride):
        # The processor does not see that the lanes will go on to the next block.
        prefetch(units + lanes * (stride + index))
        for lane in range(lanes):
            move = (moves + classes[units[lane * stride + index]])[rows[lane]]
            trace[lane * stride + index] = move
            rows[lane] = cython.cast(uint32_t, move)

    for lane in range(1, lanes):
        _correct(tables, units, lane * stride, (lane + 1) * stride, trace)
    return trace[lanes * stride - 1]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _correct(
    tables: Tables,
    units: cython.pointer[Unit],
    index: cython.Py_ssize_t,
    end: cython.Py_ssize_t,
    trace: cython.pointer[int64_t],
) -> cython.void:
    """Carry the run before a lane into it, until the two agree."""
    moves: cython.pointer[cython.const[int64_t]] = cython.address(tables.moves[0])
    classes: cython.pointer[uint16_t] = tables.classes
    move: int64_t = trace[index - 1]
    while index < end:
        row: cython.pointer[cython.const[int64_t]] = moves + cython.cast(uint32_t, move)
        previous: int64_t = move
        # Inside a string the state stays as it is, and then no load need wait for the last.
        while index < end and move == previous:
            move = row[classes[units[index]]]
            if move == trace[index]:
                return
            trace[index] = move
            index += 1
