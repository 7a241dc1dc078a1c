"""One run of the machine over a block of text: from its units to notes, and from notes to marks."""

import cython
from cython.cimports.lexmill.scanner.kernels import utf8
from cython.cimports.lexmill.scanner.kernels.lanes import follow, follow_pairs
from cython.cimports.lexmill.scanner.kernels.layout import (
    ADVANCE,
    CODE_POINTS,
    CONTINUATION,
    GIVE_UP,
    KIND_SHIFT,
    LEAD,
    NEWLINE,
    ROW_SHIFT,
    STEP_MASK,
    Decoded,
    Eighth,
    Run,
    Text,
    Units,
)
from cython.cimports.lexmill.scanner.kernels.positions import eighths
from cython.cimports.lexmill.scanner.kernels.tables import Tables
from cython.cimports.libc.stdint import int8_t, uint8_t, uint16_t, uint32_t, uint64_t
from cython.cimports.libc.string import memcpy

IN_EACH_NOTE = cython.declare(uint64_t, 0x0001000100010001)
# Moves the low bit of each of four notes to the top, for two such fours, the second shifted by 4.
GATHER = cython.declare(uint64_t, 0x0100020004000800)
SHIFTS = cython.declare(int8_t[8], [0, 1, 0, -1, -2, -3, -4, -5])


def run_machine(
    tables: Tables,
    text: cython.pointer[cython.const[Text]],
    start: cython.Py_ssize_t,
    end: cython.Py_ssize_t,
    before: cython.int,
    run: cython.pointer[Run],
) -> cython.Py_ssize_t:
    """Count the tokens finished in a block, which follows a character of class `before`."""
    wide = cython.declare(Decoded)
    notes: cython.pointer[uint16_t] = run.notes
    noted: cython.Py_ssize_t = end - start
    ends_text: cython.bint = end == text.length
    final_newline: cython.bint = ends_text and utf8.code_point(text, end - 1) == NEWLINE
    noted -= final_newline
    row: uint32_t = tables.machine.first_rows[before]
    row = _follow_block(tables, text, start, noted, row, cython.address(wide), notes)
    if final_newline:
        row = _move(tables, row, tables.final_newline, notes + noted)
    if ends_text:
        row = _move(tables, row, tables.edge, notes + noted + final_newline)
    noted += final_newline + ends_text
    if wide.count:
        noted = _shift_steps(cython.address(wide), notes, noted)
    # The last column's note says how many of the marks are of unfinished tokens.
    _move(tables, row, tables.width, notes + noted)
    notes[noted] |= GIVE_UP
    return _mark(notes, noted, run.marks)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _move(
    tables: Tables, row: uint32_t, column: cython.int, note: cython.pointer[uint16_t]
) -> uint32_t:
    move: uint64_t = tables.machine.moves[row + column]
    note[0] = move
    return move >> ROW_SHIFT


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _follow_block(
    tables: Tables,
    text: cython.pointer[cython.const[Text]],
    start: cython.Py_ssize_t,
    length: cython.Py_ssize_t,
    row: uint32_t,
    wide: cython.pointer[Decoded],
    notes: cython.pointer[uint16_t],
) -> uint32_t:
    """UTF-8 is followed in a copy, where a wide character's first unit stands for all of it."""
    copy = cython.declare(Units)
    data: cython.p_const_uchar = text.data + start * text.width
    machine = cython.address(tables.machine)
    index: cython.Py_ssize_t
    wide.count = 0
    if text.width > 1:
        return follow(machine, data, text.width, length, row, notes)
    if text.ascii or utf8.is_ascii(data, length):
        if tables.paired.moves:
            return _follow_bytes(tables, data, length, row, notes)
        return follow(machine, data, 1, length, row, notes)
    if not text.encoded:
        return follow(machine, data, 1, length, row, notes)

    utf8.decode(text, start, start + length, wide)
    if tables.paired.moves:
        memcpy(copy.bytes, data, length)
        for index in range(wide.count):
            copy.bytes[wide.offsets[index]] = LEAD + machine.classes[wide.points[index]]
        return _follow_bytes(tables, copy.bytes, length, row, notes)
    for index in range(length):
        byte: uint32_t = data[index]
        copy.points[index] = byte if byte < CONTINUATION else CODE_POINTS
    for index in range(wide.count):
        copy.points[wide.offsets[index]] = wide.points[index]
    return follow(machine, copy.points, cython.sizeof(uint32_t), length, row, notes)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _follow_bytes(
    tables: Tables,
    data: cython.p_const_uchar,
    length: cython.Py_ssize_t,
    row: uint32_t,
    notes: cython.pointer[uint16_t],
) -> uint32_t:
    columns: uint32_t = tables.width + 1
    row = follow_pairs(cython.address(tables.paired), data, length // 2, row * columns, notes)
    row //= columns
    if length % 2:
        last: uint8_t = data[length - 1]
        return _move(tables, row, tables.paired.classes[last << 8] % columns, notes + length - 1)
    return row


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _shift_steps(
    wide: cython.pointer[Decoded], notes: cython.pointer[uint16_t], noted: cython.Py_ssize_t
) -> cython.Py_ssize_t:
    """Put each step one unit after the start of the character before it, as it is in a `str`.

    Returns `noted` less the further bytes of a last character.
    """
    index: cython.Py_ssize_t
    for index in range(wide.count):
        second: cython.Py_ssize_t = wide.offsets[index] + 1
        following: cython.Py_ssize_t = wide.offsets[index] + wide.sizes[index]
        if following >= noted:
            return second
        note: uint16_t = notes[following]
        notes[following] = note & ~STEP_MASK
        notes[second] = note
    return noted


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _mark(
    notes: cython.pointer[uint16_t], noted: cython.Py_ssize_t, marks: cython.pointer[uint16_t]
) -> cython.Py_ssize_t:
    """Carry out the steps up to the first GIVE_UP, and count the finished tokens.

    Nearly all steps stay or advance, and eight of those are taken at once.
    """
    fours = cython.declare(uint64_t[2])
    cursor: cython.pointer[uint16_t] = marks
    ones: uint64_t = IN_EACH_NOTE
    gather: uint64_t = GATHER
    table: cython.pointer[Eighth] = eighths()
    base: uint64_t = 0
    index: cython.Py_ssize_t = 0
    later: cython.Py_ssize_t
    while True:
        while index + 8 < noted:
            memcpy(fours, notes + index + 1, 16)
            if (fours[0] | fours[1]) & ones * (STEP_MASK ^ ADVANCE):
                break
            flags: uint64_t = (fours[0] & ones | (fours[1] & ones) << 4) * gather >> 56
            eighth: cython.pointer[Eighth] = table + flags
            memcpy(fours, eighth.places, 16)
            fours[0] += base
            fours[1] += base
            memcpy(cursor, fours, 16)
            cursor += eighth.count
            base += 8 * ones
            index += 8
        cursor[0] = index
        for later in range(index + 1, index + 9):
            step: uint8_t = notes[later] & STEP_MASK
            if step == GIVE_UP:
                return cursor - marks - (notes[later] >> KIND_SHIFT)
            cursor += SHIFTS[step]
            cursor[0] = later
        base += 8 * ones
        index += 8
