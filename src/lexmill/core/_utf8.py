"""Reading and writing code points without the GIL. Invalid UTF-8 is misread, but never overrun."""

import cython
from cython import address, bint, cast, declare, p_char, pointer, sizeof, void
from cython.cimports.lexmill.core.structs import *
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.libc.string import memcpy

# Each character's bytes, below their count. Most scripts mix sizes, so a branch would mislead.
_encodings = declare(EncodingTable)
# Stands for a surrogate in that table. No character's second byte has this bit.
SURROGATE = declare(uint32_t, 0x4000)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _begins_character(byte: uint8_t) -> bint:
    return byte & 0xC0 != 0x80


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _next_16_are_ascii(units: pointer[Unit]) -> bint:
    largest: Unit = ~0
    ones = cast(uint64_t, -1) // largest
    seen: uint64_t = 0
    word: uint64_t = 0
    index: cython.size_t
    for index in range(2 * sizeof(largest)):
        memcpy(address(word), cast(p_char, units) + 8 * index, 8)
        seen |= word
    return seen & ~(ones * 0x7F) == 0


def is_ascii(data: bytes_t, length: intp_t) -> bint:
    seen: uint8_t = 0
    index: intp_t
    for index in range(length):
        seen |= data[index]
    return seen < 0x80


def count_characters(data: bytes_t, length: intp_t) -> intp_t:
    count: intp_t = 0
    index: intp_t
    for index in range(length):
        count += _begins_character(data[index])
    return count


def character_start(text: pointer[Text], position: intp_t) -> intp_t:
    """The start of the character in which `position` lies."""
    if text.encoded and position < text.length:
        earliest = max(position - 3, 0)
        while position > earliest and not _begins_character(text.data[position]):
            position -= 1
    return position


def character_end(text: pointer[Text], position: intp_t) -> intp_t:
    position += 1
    while text.encoded and position < text.length and not _begins_character(text.data[position]):
        position += 1
    return position


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _decode_multibyte(word: uint32_t) -> Character:
    """The character that four bytes begin with. A script keeps to one size, so branches pay."""
    point: uint32_t = (word & 0x1F) << 6 | word >> 8 & 0x3F
    if word & 0xC0E0 == 0x80C0:
        return Character(point, 2)
    point = point << 6 | word >> 16 & 0x3F
    if word & 0xC0C0F0 == 0x8080E0:
        return Character(point, 3)
    point = (point << 6 | word >> 24 & 0x3F) & 0x1FFFFF
    if word >> 8 & 0xC0C0C0 == 0x808080 and point < CODE_POINTS:
        return Character(point, 4)
    return Character(REPLACEMENT_CHARACTER, 1)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _four_bytes(data: bytes_t, offset: intp_t, available: intp_t) -> uint32_t:
    """Padded with zeros at the end of a text."""
    word: uint32_t = 0
    if offset + 4 <= available:
        memcpy(address(word), data + offset, 4)
        return word
    index: intp_t
    for index in range(available - offset):
        word |= data[offset + index] << 8 * index
    return word


def read_character(data: bytes_t, available: intp_t) -> Character:
    if data[0] < LEAD:
        return Character(data[0], 1)
    return _decode_multibyte(_four_bytes(data, 0, available))


def code_point(text: pointer[Text], position: intp_t) -> uint32_t:
    if text.width == 4:
        return cast(pointer[uint32_t], text.data)[position]
    if text.width == 2:
        return cast(pointer[uint16_t], text.data)[position]
    if text.encoded:
        return read_character(text.data + position, text.length - position).point
    return text.data[position]


def decode(text: pointer[Text], start: intp_t, end: intp_t, out: pointer[Decoded]) -> void:
    """List the characters of up to BLOCK bytes."""
    data = text.data + start
    length = end - start
    count: intp_t = 0
    wide_count: intp_t = 0
    chunk: intp_t
    index: intp_t
    for chunk in range(0, length, 16):
        if chunk + 16 <= length and _next_16_are_ascii(cast(pointer[uint8_t], data) + chunk):
            memcpy(out.ascii + count, data + chunk, 16)
            for index in range(16):
                out.offsets[count + index] = chunk + index
            count += 16
            continue
        for index in range(chunk, min(chunk + 16, length)):
            byte = data[index]
            out.ascii[count] = byte
            out.offsets[count] = index
            out.wide[wide_count] = count
            wide_count += byte >= LEAD
            count += cast(cython.schar, byte) >= cast(cython.schar, LEAD)  # no continuation byte
    out.offsets[count] = length
    out.count = count
    out.wide_count = wide_count
    decode_wide(data, text.length - start, out)


def decode_wide(data: bytes_t, available: intp_t, out: pointer[Decoded]) -> void:
    """Fill in the characters that are listed as wide."""
    count = out.wide_count
    index: intp_t
    for index in range(count):
        number = out.wide[index]
        out.ascii[number] = 0
        word = _four_bytes(data, out.offsets[number], available)
        out.points[index] = _decode_multibyte(word).point


def encode(text: pointer[Text], start: intp_t, end: intp_t, out: pointer[uint8_t]) -> intp_t:
    """Write part of a `str` as UTF-8, and return the byte count.

    A surrogate pair becomes the character that it stands for, and a lone surrogate U+FFFD.
    `out` needs room for `width + 1` bytes a character, and four more.
    """
    if text.width == 4:
        return _encode(cast(pointer[uint32_t], text.data) + start, end - start, out)
    if text.width == 2:
        return _encode(cast(pointer[uint16_t], text.data) + start, end - start, out)
    return _encode(cast(pointer[uint8_t], text.data) + start, end - start, out)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _encode(units: pointer[Unit], length: intp_t, out: pointer[uint8_t]) -> intp_t:
    copy = declare(uint8_t[16])
    size: intp_t = 0
    seen: uint32_t = 0
    chunk: intp_t
    index: intp_t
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
                size += _encode_one(units[index], out + size, address(seen))
    return _encode_surrogates(units, length, out) if seen & SURROGATE else size


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _encode_surrogates(units: pointer[Unit], length: intp_t, out: pointer[uint8_t]) -> intp_t:
    """Surrogates are rare, so a text that has any is written anew, and the others test for none."""
    size: intp_t = 0
    index: intp_t = 0
    seen: uint32_t = 0
    while index < length:
        point: uint32_t = units[index]
        index += 1
        if index < length and 0xD800 <= point < 0xDC00 <= units[index] < 0xE000:
            point = BASIC_PLANE + ((point & 0x3FF) << 10 | units[index] & 0x3FF)
            index += 1
        elif 0xD800 <= point < 0xE000:
            point = REPLACEMENT_CHARACTER
        size += _encode_one(point, out + size, address(seen))
    return size


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _encode_one(point: uint32_t, out: pointer[uint8_t], seen: pointer[uint32_t]) -> intp_t:
    if point < BASIC_PLANE:
        encoding = _encodings[point]
        seen[0] |= encoding
        memcpy(out, address(encoding), 4)
        return encoding >> 24
    out[0] = 0xF0 | point >> 18
    out[1] = 0x80 | point >> 12 & 0x3F
    out[2] = 0x80 | point >> 6 & 0x3F
    out[3] = 0x80 | point & 0x3F
    return 4


@cython.cfunc
def _fill_encodings() -> void:
    point: int_t
    for point in range(0x80):
        _encodings[point] = 1 << 24 | point
    for point in range(0x80, 0x800):
        _encodings[point] = 2 << 24 | 0x80C0 | point >> 6 | (point & 0x3F) << 8
    for point in range(0x800, BASIC_PLANE):
        continuation: uint32_t = (point >> 6 & 0x3F) << 8 | (point & 0x3F) << 16
        _encodings[point] = 3 << 24 | 0x8080E0 | point >> 12 | continuation
    for point in range(0xD800, 0xE000):
        _encodings[point] = SURROGATE


_fill_encodings()
