"""One run of the machine over a block: characters to columns, to output codes, to token ends."""

import cython
from cython import NULL, address, bint, cast, declare, pointer, void
from cython.cimports.lexmill.core import _utf8 as utf8
from cython.cimports.lexmill.core.simd._primitives import simd
from cython.cimports.lexmill.core.structs import NEWLINE, Decoded, Text, Unit
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.scanner.run._lanes import follow, follow_pairs
from cython.cimports.lexmill.scanner.run._tables import Tables
from cython.cimports.lexmill.scanner.structs import *

# How many characters are looked up singly, from a wide one on, before ASCII is tried again.
WIDE_STRETCH = declare(intp_t, 64)


def run_machine(
    tables: Tables,
    text: pointer[Text],
    start: intp_t,
    end: intp_t,
    before: int_t,
    run: pointer[Run],
) -> intp_t:
    """Count the tokens finished in a block, which follows a character of class `before`.

    The caller has set `run.only_kind`.
    """
    block = declare(Block)
    decoded = declare(Decoded)
    data = text.data + start * text.width
    count = end - start
    offsets: uint16s_t = NULL
    done = simd.classify_ascii(data, text.width, count, tables.classes, block.columns)
    if done < count and text.encoded:
        simd.decode(text, start, end, address(decoded))
        _classify_decoded(address(decoded), tables.classes, block.columns)
        count = decoded.count
        offsets = decoded.offsets
    elif text.width == 1:
        _classify(cast(pointer[uint8_t], data), done, count, tables.classes, block.columns)
    elif text.width == 2:
        _classify(cast(pointer[uint16_t], data), done, count, tables.classes, block.columns)
    else:
        _classify(cast(pointer[uint32_t], data), done, count, tables.classes, block.columns)
    if count == 0:
        return 0

    ends_text: bint = end == text.length
    if ends_text and utf8.code_point(text, end - 1) == NEWLINE:
        block.columns[count - 1] = tables.final_newline
    upcoming = text.data + end * text.width
    row = _follow_block(tables, address(block), count, tables.machine.first_rows[before], upcoming)
    if ends_text:
        row = _move(tables, row, tables.edge, block.codes + count)
        count += 1
    # The last column's code says how many of the ends are of unfinished tokens.
    _move(tables, row, tables.width, block.codes + count)
    block.codes[count] |= GIVE_UP
    run.gave_up = _find_ends(block.codes, offsets, run) < count
    return run.count


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _classify(
    units: pointer[Unit], done: intp_t, count: intp_t, classes: uint16s_t, out: pointer[uint16_t]
) -> void:
    """Finish the columns of a `str`, in which stretches of ASCII may lie between others."""
    width: int_t = cython.sizeof(units[0])
    index: intp_t
    while done < count:
        stop = min(done + WIDE_STRETCH, count)
        for index in range(done, stop):
            out[index] = classes[units[index]]
        done = stop + simd.classify_ascii(units + stop, width, count - stop, classes, out + stop)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _classify_decoded(
    decoded: pointer[Decoded], classes: uint16s_t, out: pointer[uint16_t]
) -> void:
    simd.classify_ascii(decoded.ascii, 1, decoded.count, classes, out)
    index: intp_t
    for index in range(decoded.wide_count):
        out[decoded.wide[index]] = classes[decoded.points[index]]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _follow_block(
    tables: Tables, block: pointer[Block], count: intp_t, row: uint32_t, upcoming: bytes_t
) -> uint32_t:
    if not tables.paired.moves:
        return follow(address(tables.machine), block.columns, count, row, block.codes, upcoming)
    columns: uint32_t = tables.width + 1
    last = block.columns[count - 1]
    pairs = cast(pointer[uint32_t], block.columns)
    simd.pair_columns(pairs, count // 2, columns)
    row = follow_pairs(
        address(tables.paired), pairs, count // 2, row * columns, block.codes, upcoming
    )
    row //= columns
    if count % 2:
        return _move(tables, row, last, block.codes + count - 1)
    return row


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
def _find_ends(codes: uint16s_t, offsets: uint16s_t, run: pointer[Run]) -> intp_t:
    """Carry out the steps up to the first GIVE_UP, and say where it is. `run.count` is the cursor.

    A slot keeps the last end recorded in it, so it is written only as the cursor advances past it.
    Nearly all steps stay or advance, and those are taken many at once.
    """
    run.count = 0
    index = simd.take_advances(codes, 0, offsets, run)
    while codes[index + 1] & STEP_MASK != GIVE_UP:
        index += 1
        run.count += (codes[index] & STEP_MASK ^ 4) - 4  # sign extension of three bits
        index = simd.take_advances(codes, index, offsets, run)
    run.ends[run.count] = offsets[index] if offsets else index
    run.kinds[run.count] = codes[index] >> KIND_SHIFT
    run.ends[0] = 0
    run.count -= codes[index + 1] >> KIND_SHIFT
    return index + 1
