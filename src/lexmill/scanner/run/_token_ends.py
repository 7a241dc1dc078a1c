"""One run of the machine over a block of text: from its units to notes, and from notes to marks."""

import cython
from cython import address, bint, declare, pointer, sizeof
from cython.cimports.lexmill.core import _utf8 as utf8
from cython.cimports.lexmill.core._positions import eighths
from cython.cimports.lexmill.core.structs import (
    CODE_POINTS,
    CONTINUATION,
    LEAD,
    NEWLINE,
    Decoded,
    Text,
)
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.scanner.run._lanes import follow, follow_pairs
from cython.cimports.lexmill.scanner.run._tables import Tables
from cython.cimports.lexmill.scanner.structs import (
    ADVANCE,
    GIVE_UP,
    KIND_SHIFT,
    ROW_SHIFT,
    STEP_MASK,
    Run,
    Units,
)
from cython.cimports.libc.stdint import int8_t
from cython.cimports.libc.string import memcpy

IN_EACH_NOTE = declare(uint64_t, 0x0001000100010001)
# Moves the low bit of each of four notes to the top, for two such fours, the second shifted by 4.
GATHER = declare(uint64_t, 0x0100020004000800)
SHIFTS = declare(int8_t[8], [0, 1, 0, -1, -2, -3, -4, -5])


def run_machine(
    tables: Tables,
    text: pointer[Text],
    start: intp_t,
    end: intp_t,
    before: int_t,
    run: pointer[Run],
) -> intp_t:
    """Count the tokens finished in a block, which follows a character of class `before`."""
    wide = declare(Decoded)
    notes: pointer[uint16_t] = run.notes
    noted: intp_t = end - start
    ends_text: bint = end == text.length
    final_newline: bint = ends_text and utf8.code_point(text, end - 1) == NEWLINE
    noted -= final_newline
    row: uint32_t = tables.machine.first_rows[before]
    row = _follow_block(tables, text, start, noted, row, address(wide), notes)
    if final_newline:
        row = _move(tables, row, tables.final_newline, notes + noted)
    if ends_text:
        row = _move(tables, row, tables.edge, notes + noted + final_newline)
    noted += final_newline + ends_text
    if wide.count:
        noted = _shift_steps(address(wide), notes, noted)
    # The last column's note says how many of the marks are of unfinished tokens.
    _move(tables, row, tables.width, notes + noted)
    notes[noted] |= GIVE_UP
    return _mark(notes, noted, run.marks)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _move(tables: Tables, row: uint32_t, column: int_t, note: pointer[uint16_t]) -> uint32_t:
    move = tables.machine.moves[row + column]
    note[0] = move
    return move >> ROW_SHIFT


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _follow_block(
    tables: Tables,
    text: pointer[Text],
    start: intp_t,
    length: intp_t,
    row: uint32_t,
    wide: pointer[Decoded],
    notes: pointer[uint16_t],
) -> uint32_t:
    """UTF-8 is followed in a copy, where a wide character's first unit stands for all of it."""
    copy = declare(Units)
    data = text.data + start * text.width
    machine = address(tables.machine)
    index: intp_t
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
    return follow(machine, copy.points, sizeof(uint32_t), length, row, notes)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _follow_bytes(
    tables: Tables, data: bytes_t, length: intp_t, row: uint32_t, notes: pointer[uint16_t]
) -> uint32_t:
    columns: uint32_t = tables.width + 1
    row = follow_pairs(address(tables.paired), data, length // 2, row * columns, notes)
    row //= columns
    if length % 2:
        last = data[length - 1]
        return _move(tables, row, tables.paired.classes[last << 8] % columns, notes + length - 1)
    return row


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _shift_steps(wide: pointer[Decoded], notes: pointer[uint16_t], noted: intp_t) -> intp_t:
    """Put each step one unit after the start of the character before it, as it is in a `str`.

    Returns `noted` less the further bytes of a last character.
    """
    index: intp_t
    for index in range(wide.count):
        second: intp_t = wide.offsets[index] + 1
        following: intp_t = wide.offsets[index] + wide.sizes[index]
        if following >= noted:
            return second
        note = notes[following]
        notes[following] = note & ~STEP_MASK
        notes[second] = note
    return noted


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _mark(notes: pointer[uint16_t], noted: intp_t, marks: pointer[uint16_t]) -> intp_t:
    """Carry out the steps up to the first GIVE_UP, and count the finished tokens.

    Nearly all steps stay or advance, and eight of those are taken at once.
    """
    fours = declare(uint64_t[2])
    cursor = marks
    ones = IN_EACH_NOTE
    gather = GATHER
    table = eighths()
    base: uint64_t = 0
    index: intp_t = 0
    later: intp_t
    while True:
        while index + 8 < noted:
            memcpy(fours, notes + index + 1, 16)
            if (fours[0] | fours[1]) & ones * (STEP_MASK ^ ADVANCE):
                break
            flags = (fours[0] & ones | (fours[1] & ones) << 4) * gather >> 56
            eighth = table + flags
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
