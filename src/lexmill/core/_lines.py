"""Lines and columns from offsets, worked out only when someone asks."""

from bisect import bisect_right

import cython
from cython import bint, cast, declare, p_void, pointer, void
from cython.cimports.cpython.unicode import PyUnicode_READ
from cython.cimports.lexmill.core._text import view
from cython.cimports.lexmill.core.structs import *
from cython.cimports.lexmill.core.typedefs import *

LOOK_AHEAD = declare(intp_t, 4096)
# A multiple of a SIMD register's size whose count fits in a byte.
COUNTING_RUN = declare(intp_t, 240)


class Lines:
    """`locate` sets `line` and `column`. A text cut from a longer one says where it begins."""

    def __init__(
        self, text: object, offset: intp_t = 0, line: intp_t = 1, column: intp_t = 1
    ) -> None:
        self.text = text
        self.first_offset = offset
        self.first_line = line
        self.starts = [1 - column]

    def locate(self, offset: intp_t) -> int_t:
        offset -= self.first_offset
        if offset > self.searched:
            _find_starts(self, offset + LOOK_AHEAD)
        if not _is_on_line(self, self.index, offset):
            if _is_on_line(self, self.index + 1, offset):
                self.index += 1
            else:
                self.index = max(bisect_right(self.starts, offset) - 1, 0)
        self.line = self.first_line + self.index
        self.column = offset - cast(intp_t, self.starts[self.index]) + 1
        return 0


def count_newlines(string: str) -> int:
    """`string.count("\\n")`, in a loop that the compiler can vectorize."""
    text: Text = view(string)
    if text.width == 1:
        return _count_newlines(cast(pointer[uint8_t], text.data), text.length)
    if text.width == 2:
        return _count_newlines(cast(pointer[uint16_t], text.data), text.length)
    return _count_newlines(cast(pointer[uint32_t], text.data), text.length)


@cython.cfunc
@cython.exceptval(check=False)
def _count_newlines(units: pointer[Unit], length: intp_t) -> intp_t:
    total: intp_t = 0
    index: intp_t
    while length > 0:
        found: uint8_t = 0
        for index in range(min(length, COUNTING_RUN)):
            found += units[index] == NEWLINE
        total += found
        units += COUNTING_RUN
        length -= COUNTING_RUN
    return total


@cython.cfunc
def _is_on_line(lines: Lines, index: intp_t, offset: intp_t) -> bint:
    count = len(lines.starts)
    if index >= count or offset < cast(intp_t, lines.starts[index]):
        return False
    return index + 1 == count or offset < cast(intp_t, lines.starts[index + 1])


@cython.cfunc
def _find_starts(lines: Lines, end: intp_t) -> void:
    text: Text = view(lines.text)
    data = cast(p_void, text.data)
    index: intp_t
    for index in range(lines.searched, min(end, text.length)):
        point: uint32_t = PyUnicode_READ(text.width, data, index)
        # A `str` ends in a NUL, so the character after its last can be read.
        if point == NEWLINE or (
            point == CARRIAGE_RETURN and PyUnicode_READ(text.width, data, index + 1) != NEWLINE
        ):
            lines.starts.append(index + 1)
    lines.searched = end
