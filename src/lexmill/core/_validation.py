"""Checks that the strings of an Arrow array are UTF-8, which Arrow assumes but need not enforce.

Arrow's own check takes a byte at a time outside ASCII. Here each byte is judged by the three
before it and by no state, so the compiler makes SIMD code of the loop.
"""

from typing import Any

import cython
from cython import bint, declare
from cython.cimports.lexmill.core._text import view_arrow
from cython.cimports.lexmill.core._utf8 import is_ascii
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.libc.string import memcpy, memset

BLOCK = declare(intp_t, 256)


def first_invalid(strings: Any) -> intp_t:
    """The index of the first string of a `large_string` array that is not UTF-8, or -1."""
    count: intp_t = len(strings)
    if not count:
        return -1
    arrow = view_arrow(strings)
    data, offsets = arrow.data, arrow.offsets
    if offsets[0] == offsets[count]:
        return -1
    index: intp_t
    with cython.nogil:
        # The strings lie end to end. Each is valid if the whole is, and none begins mid-character.
        valid: bint = _is_utf8(data + offsets[0], offsets[count] - offsets[0])
        for index in range(count):
            valid &= offsets[index] == offsets[count] or data[offsets[index]] & 0xC0 != 0x80
    if not valid:
        for index in range(count):
            if not _is_utf8(data + offsets[index], offsets[index + 1] - offsets[index]):
                return index
    return -1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _is_utf8(data: bytes_t, length: intp_t) -> bint:
    # The first and last three bytes are judged in a copy, with zeros for what lies outside.
    edge = declare(uint8_t[6])
    size = min(length, 3)
    memset(edge, 0, 6)
    memcpy(edge + 3, data, size)
    errors: uint8_t = _errors(edge + 3, 3)
    memset(edge, 0, 6)
    memcpy(edge + 3 - size, data + length - size, size)
    errors |= _errors(edge + 3, 1)
    start: intp_t = 3
    while start < length:
        size = min(length - start, BLOCK)
        if not is_ascii(data + start - 3, size + 3):
            errors |= _errors(data + start, size)
        start += size
    return not errors


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _errors(data: bytes_t, length: intp_t) -> uint8_t:
    """Not 0 if one of these bytes cannot follow the three before it, which must be readable."""
    errors: uint8_t = 0
    index: intp_t
    for index in range(length):
        byte: uint8_t = data[index]
        last: uint8_t = data[index - 1]
        expected: uint8_t = (last >= 0xC0) | (data[index - 2] >= 0xE0) | (data[index - 3] >= 0xF0)
        errors |= expected ^ (byte & 0xC0 == 0x80)
        # Overlong forms, surrogates, and code points past U+10FFFF.
        errors |= (byte & 0xFE == 0xC0) | (byte > 0xF4)
        errors |= ((last == 0xE0) & (byte < 0xA0)) | ((last == 0xED) & (byte >= 0xA0))
        errors |= ((last == 0xF0) & (byte < 0x90)) | ((last == 0xF4) & (byte >= 0x90))
    return errors
