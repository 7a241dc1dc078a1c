"""One run of the machine over a block: from units to output codes, and those to token ends."""

import cython
from cython import address, bint, declare, pointer, sizeof
from cython.cimports.lexmill.core import _utf8 as utf8
from cython.cimports.lexmill.core._set_bits import set_bits_table
from cython.cimports.lexmill.core.structs import (
    CODE_POINTS,
    CONTINUATION,
    LEAD,
    NEWLINE,
    UINT16_ONES,
    Decoded,
    Text,
)
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.scanner.run._lanes import follow, follow_pairs
from cython.cimports.lexmill.scanner.run._tables import Tables
from cython.cimports.lexmill.scanner.structs import *
from cython.cimports.libc.string import memcpy

# A variable stays in a register; as a constant, it would be made anew in each round.
ONES = declare(uint64_t, UINT16_ONES)
# Moves the low bit of each of four codes to the top, for two such fours, the second shifted by 4.
GATHER = declare(uint64_t, 0x0100020004000800)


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
    codes: pointer[uint16_t] = run.codes
    ends_text: bint = end == text.length
    final_newline: bint = ends_text and utf8.code_point(text, end - 1) == NEWLINE
    count: intp_t = end - start - final_newline
    row: uint32_t = tables.machine.first_rows[before]
    row = _follow_block(tables, text, start, count, row, address(wide), codes)
    if final_newline:
        row = _move(tables, row, tables.final_newline, codes + count)
    if ends_text:
        row = _move(tables, row, tables.edge, codes + count + final_newline)
    count += final_newline + ends_text
    if wide.count:
        count = _shift_steps(address(wide), codes, count)
    # The last column's code says how many of the ends are of unfinished tokens.
    _move(tables, row, tables.width, codes + count)
    codes[count] |= GIVE_UP
    return _find_ends(codes, count, run.ends)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _move(tables: Tables, row: uint32_t, column: int_t, code: pointer[uint16_t]) -> uint32_t:
    move = tables.machine.moves[row + column]
    code[0] = move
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
    codes: pointer[uint16_t],
) -> uint32_t:
    """UTF-8 is followed in a copy, where a wide character's first unit stands for all of it."""
    copy = declare(Units)
    data = text.data + start * text.width
    machine = address(tables.machine)
    index: intp_t
    wide.count = 0
    is_ascii: bint = text.width == 1 and (text.ascii or utf8.is_ascii(data, length))
    if is_ascii and tables.paired.moves:
        return _follow_paired(tables, data, length, row, codes)
    if is_ascii or not text.encoded:
        return follow(machine, data, text.width, length, row, codes)

    utf8.decode(text, start, start + length, wide)
    if tables.paired.moves:
        memcpy(copy.bytes, data, length)
        for index in range(wide.count):
            copy.bytes[wide.offsets[index]] = LEAD + machine.classes[wide.points[index]]
        return _follow_paired(tables, copy.bytes, length, row, codes)
    for index in range(length):
        byte: uint32_t = data[index]
        copy.points[index] = byte if byte < CONTINUATION else CODE_POINTS
    for index in range(wide.count):
        copy.points[wide.offsets[index]] = wide.points[index]
    return follow(machine, copy.points, sizeof(uint32_t), length, row, codes)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _follow_paired(
    tables: Tables, data: bytes_t, length: intp_t, row: uint32_t, codes: pointer[uint16_t]
) -> uint32_t:
    columns: uint32_t = tables.width + 1
    row = follow_pairs(address(tables.paired), data, length // 2, row * columns, codes)
    row //= columns
    if length % 2:
        last = data[length - 1]
        return _move(tables, row, tables.paired.classes[last << 8] % columns, codes + length - 1)
    return row


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _shift_steps(wide: pointer[Decoded], codes: pointer[uint16_t], count: intp_t) -> intp_t:
    """Put each step one unit after the start of the character before it, as it is in a `str`.

    Returns `count` less the continuation bytes of a last character.
    """
    index: intp_t
    for index in range(wide.count):
        second: intp_t = wide.offsets[index] + 1
        following: intp_t = wide.offsets[index] + wide.sizes[index]
        if following >= count:
            return second
        code = codes[following]
        codes[following] = code & ~STEP_MASK
        codes[second] = code
    return count


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _find_ends(codes: pointer[uint16_t], count: intp_t, ends: pointer[uint16_t]) -> intp_t:
    """Carry out the steps up to the first GIVE_UP, and count the finished tokens.

    Nearly all steps stay or advance, and eight of those are taken at once, by SWAR.
    """
    fours = declare(uint64_t[2])
    cursor = ends
    ones, gather = ONES, GATHER
    table = set_bits_table()
    base: uint64_t = 0
    index: intp_t = 0
    later: intp_t
    while True:
        while index + 8 < count:
            memcpy(fours, codes + index + 1, 16)
            if (fours[0] | fours[1]) & ones * (STEP_MASK ^ ADVANCE):
                break
            flags = (fours[0] & ones | (fours[1] & ones) << 4) * gather >> 56
            bits = table + flags
            memcpy(fours, bits.positions, 16)
            fours[0] += base
            fours[1] += base
            memcpy(cursor, fours, 16)
            cursor += bits.count
            base += 8 * ones
            index += 8
        cursor[0] = index
        for later in range(index + 1, index + 9):
            step: intp_t = codes[later] & STEP_MASK
            if step == GIVE_UP:
                return cursor - ends - (codes[later] >> KIND_SHIFT)
            cursor += (step ^ 4) - 4  # sign extension of three bits
            cursor[0] = later
        base += 8 * ones
        index += 8
