"""Reading and writing code points without the GIL. Invalid UTF-8 is misread, but never overrun."""

import cython
from cython.cimports.lexmill.scanner.kernels.layout import (
    CODE_POINTS,
    REPLACEMENT_CHARACTER,
    Decoded,
    Text,
    Unit,
    prefetch,
)
from cython.cimports.libc.stdint import uint8_t, uint16_t, uint32_t, uint64_t
from cython.cimports.libc.string import memcpy


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _begins_character(byte: uint8_t) -> cython.bint:
    return byte & 0xC0 != 0x80


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _next_16_are_ascii(units: cython.pointer[Unit]) -> cython.bint:
    largest: Unit = ~0
    ones: uint64_t = cython.cast(uint64_t, -1) // largest
    seen: uint64_t = 0
    word: uint64_t = 0
    index: cython.size_t
    for index in range(2 * cython.sizeof(largest)):
        memcpy(cython.address(word), cython.cast(cython.p_char, units) + 8 * index, 8)
        seen |= word
    return seen & ~(ones * 0x7F) == 0


def is_ascii(data: cython.p_const_uchar, length: cython.Py_ssize_t) -> cython.bint:
    seen: uint8_t = 0
    index: cython.Py_ssize_t
    for index in range(length):
        seen |= data[index]
    return seen < 0x80


def count_characters(data: cython.p_const_uchar, length: cython.Py_ssize_t) -> cython.Py_ssize_t:
    count: cython.Py_ssize_t = 0
    index: cython.Py_ssize_t
    for index in range(length):
        count += _begins_character(data[index])
    return count


def character_start(
    text: cython.pointer[cython.const[Text]], position: cython.Py_ssize_t
) -> cython.Py_ssize_t:
    """The start of the character in which `position` lies."""
    if text.encoded and position < text.length:
        earliest: cython.Py_ssize_t = max(position - 3, 0)
        while position > earliest and not _begins_character(text.data[position]):
            position -= 1
    return position


def character_end(
    text: cython.pointer[cython.const[Text]], position: cython.Py_ssize_t
) -> cython.Py_ssize_t:
    position += 1
    while text.encoded and position < text.length and not _begins_character(text.data[position]):
        position += 1
    return position


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _decode_wide(data: cython.p_const_uchar, available: cython.Py_ssize_t) -> uint32_t:
    """A character of two bytes or more, read as if it had four and then shifted: no branch."""
    lead: uint32_t = data[0]
    missing: uint32_t = (lead < 0xE0) + (lead < 0xF0)
    point: uint32_t = (lead & (0x1F >> (2 - missing))) << 18
    point |= (data[min(1, available - 1)] & 0x3F) << 12
    point |= (data[min(2, available - 1)] & 0x3F) << 6
    point |= data[min(3, available - 1)] & 0x3F
    return min(point >> 6 * missing, CODE_POINTS - 1)


def code_point(text: cython.pointer[cython.const[Text]], position: cython.Py_ssize_t) -> uint32_t:
    if text.width == 4:
        return cython.cast(cython.pointer[uint32_t], text.data)[position]
    if text.width == 2:
        return cython.cast(cython.pointer[uint16_t], text.data)[position]
    if text.encoded and text.data[position] >= 0xC0:
        return _decode_wide(text.data + position, text.length - position)
    return text.data[position]


def decode(
    text: cython.pointer[cython.const[Text]],
    start: cython.Py_ssize_t,
    end: cython.Py_ssize_t,
    out: cython.pointer[Decoded],
) -> cython.Py_ssize_t:
    """Decode up to BLOCK bytes, and return the number of characters."""
    points: cython.pointer[uint32_t] = out.points
    offsets: cython.pointer[uint16_t] = out.offsets
    wide: cython.pointer[uint16_t] = out.wide
    data: cython.p_const_uchar = text.data + start
    length: cython.Py_ssize_t = end - start
    wide_count: cython.Py_ssize_t = 0
    count: cython.Py_ssize_t = 0
    chunk: cython.Py_ssize_t
    index: cython.Py_ssize_t
    for chunk in range(0, length, 16):
        if chunk + 16 <= length and _next_16_are_ascii(cython.cast(cython.p_uchar, data) + chunk):
            _widen(data + chunk, chunk, points + count, offsets + count)
            count += 16
            continue
        for index in range(chunk, min(chunk + 16, length)):
            byte: uint8_t = data[index]
            points[count] = byte
            offsets[count] = index
            wide[wide_count] = count
            wide_count += byte >= 0xC0
            count += _begins_character(byte)
    offsets[count] = length
    out.wide_count = wide_count
    available: cython.Py_ssize_t = text.length - start
    for index in range(wide_count):
        offset: cython.Py_ssize_t = offsets[wide[index]]
        if offset + 4 <= available:
            points[wide[index]] = _decode_wide(data + offset, 4)
        else:
            points[wide[index]] = _decode_wide(data + offset, available - offset)
    return count


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _widen(
    data: cython.p_const_uchar,
    first_offset: uint16_t,
    points: cython.pointer[uint32_t],
    offsets: cython.pointer[uint16_t],
) -> cython.void:
    # The copy tells the C compiler that nothing overlaps, so that it uses vector stores.
    copy = cython.declare(uint8_t[16])
    index: uint16_t
    for index in range(16):
        copy[index] = data[index]
    for index in range(16):
        points[index] = copy[index]
    for index in range(16):
        offsets[index] = first_offset + index


def encode(
    text: cython.pointer[cython.const[Text]],
    start: cython.Py_ssize_t,
    end: cython.Py_ssize_t,
    out: cython.pointer[uint8_t],
) -> cython.Py_ssize_t:
    """Write part of a `str` as UTF-8, a lone surrogate as U+FFFD, and return the byte count.

    `out` needs room for `width + 1` bytes a character, and four more.
    """
    if text.width == 4:
        return _encode(cython.cast(cython.pointer[uint32_t], text.data) + start, end - start, out)
    if text.width == 2:
        return _encode(cython.cast(cython.pointer[uint16_t], text.data) + start, end - start, out)
    return _encode(cython.cast(cython.pointer[uint8_t], text.data) + start, end - start, out)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _encode(
    units: cython.pointer[Unit], length: cython.Py_ssize_t, out: cython.pointer[uint8_t]
) -> cython.Py_ssize_t:
    copy = cython.declare(uint8_t[16])
    size: cython.Py_ssize_t = 0
    chunk: cython.Py_ssize_t
    index: cython.Py_ssize_t
    for chunk in range(0, length, 16):
        prefetch(units + chunk + 256)
        if chunk + 16 <= length and _next_16_are_ascii(units + chunk):
            for index in range(16):
                copy[index] = units[chunk + index]
            for index in range(16):
                out[size + index] = copy[index]
            size += 16
        else:
            for index in range(chunk, min(chunk + 16, length)):
                size += _encode_one(units[index], out + size)
    return size


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _encode_one(point: uint32_t, out: cython.pointer[uint8_t]) -> cython.Py_ssize_t:
    if point < 0x800:
        # Alphabets of two-byte letters switch to one-byte spaces at every word: no branch here.
        wide: uint32_t = point >= 0x80
        out[0] = point ^ ((point ^ (0xC0 | point >> 6)) & -wide)
        out[1] = 0x80 | point & 0x3F
        return 1 + wide
    if point < 0x10000:
        if point & 0xF800 == 0xD800:
            point = REPLACEMENT_CHARACTER
        out[0] = 0xE0 | point >> 12
        out[1] = 0x80 | point >> 6 & 0x3F
        out[2] = 0x80 | point & 0x3F
        return 3
    out[0] = 0xF0 | point >> 18
    out[1] = 0x80 | point >> 12 & 0x3F
    out[2] = 0x80 | point >> 6 & 0x3F
    out[3] = 0x80 | point & 0x3F
    return 4
