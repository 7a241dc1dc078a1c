"""Writes tokens as lines of text. Formatting them in Python would dwarf the scanning."""

import re
from typing import Any, BinaryIO

import cython
import numpy as np
from cython.cimports.cpython.bytes import PyBytes_FromStringAndSize
from cython.cimports.cpython.unicode import PyUnicode_READ
from cython.cimports.lexmill.scanner.kernels import utf8
from cython.cimports.lexmill.scanner.kernels.buffer import Buffer
from cython.cimports.lexmill.scanner.kernels.layout import Text
from cython.cimports.lexmill.scanner.kernels.lines import Lines
from cython.cimports.lexmill.scanner.kernels.text import view
from cython.cimports.lexmill.vocabulary.kernels.words import WordList
from cython.cimports.libc.stdint import int64_t, uint8_t, uint32_t, uint64_t
from cython.cimports.libc.string import memcpy

FIELDS = ("start", "end", "line", "column", "origin", "type", "value")
ORIGIN = cython.declare(cython.int, FIELDS.index("origin"))
TYPE = cython.declare(cython.int, FIELDS.index("type"))
FLUSH_SIZE = cython.declare(cython.Py_ssize_t, 1 << 16)
LONGEST_NUMBER = cython.declare(cython.int, 20)
LONGEST_CHARACTER = cython.declare(cython.int, 6)


@cython.final
@cython.cclass
class RowWriter:
    """Fills in a layout such as `$line\\t$value\\n` for each token. `types` names the ids."""

    file: Any
    buffer: Buffer
    literals: WordList
    fields: bytes
    types: WordList

    def __init__(self, file: BinaryIO, layout: str, types: list[str]) -> None:
        pieces = re.split(r"\$([a-z]+)", layout)
        self.file = file
        self.buffer = Buffer(np.uint8, 2 * FLUSH_SIZE)
        self.literals = WordList.of(pieces[::2])
        self.fields = bytes(map(FIELDS.index, pieces[1::2]))
        self.types = WordList.of(types)

    def write_tokens(self, spans: Any, origin: str) -> None:
        string = spans.text
        text: Text = view(string)
        lines: Lines = Lines(string)
        origins: WordList = WordList.of([origin])
        ids: cython.const[int64_t][::1] = np.ascontiguousarray(spans.ids, np.int64)
        starts: cython.const[int64_t][::1] = spans.starts
        ends: cython.const[int64_t][::1] = spans.ends
        fields: cython.p_const_uchar = self.fields
        field_count: cython.Py_ssize_t = len(self.fields)
        room: int64_t = self.literals.data.size + origins.data.size + field_count * LONGEST_NUMBER
        numbers = cython.declare(int64_t[4])
        index: cython.Py_ssize_t
        part: cython.Py_ssize_t
        for index in range(len(ids)):
            lines.locate(starts[index])
            numbers = [starts[index], ends[index], lines.line, lines.column]
            size: int64_t = room + (ends[index] - starts[index]) * LONGEST_CHARACTER
            size += self.types.word(ids[index]).length
            out = cython.cast(cython.pointer[uint8_t], self.buffer.reserve(size))
            for part in range(field_count):
                out = _put_word(out, self.literals, part)
                if fields[part] < ORIGIN:
                    out = _put_number(out, numbers[fields[part]])
                elif fields[part] == ORIGIN:
                    out = _put_word(out, origins, 0)
                elif fields[part] == TYPE:
                    out = _put_word(out, self.types, ids[index])
                else:
                    out = _put_quoted(out, cython.address(text), starts[index], ends[index])
            self._advance_to(_put_word(out, self.literals, field_count))

    def write_ids(self, array: Any) -> None:
        ids: cython.const[int64_t][::1] = np.ascontiguousarray(array, np.int64)
        index: cython.Py_ssize_t
        for index in range(len(ids)):
            out = cython.cast(cython.pointer[uint8_t], self.buffer.reserve(LONGEST_NUMBER + 1))
            out[0] = ord(" ")
            self._advance_to(_put_number(out + (index > 0), ids[index]))
        self.buffer.append(b"\n", 1)

    def flush(self) -> None:
        size: cython.Py_ssize_t = self.buffer.size
        self.buffer.size = 0
        self.file.write(
            PyBytes_FromStringAndSize(cython.cast(cython.p_char, self.buffer.data), size)
        )

    @cython.cfunc
    @cython.inline
    @cython.exceptval(-1)
    def _advance_to(self, end: cython.pointer[uint8_t]) -> cython.int:
        self.buffer.size = end - self.buffer.data
        if self.buffer.size > FLUSH_SIZE:
            self.flush()
        return 0


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _put_word(
    out: cython.pointer[uint8_t], words: WordList, index: cython.Py_ssize_t
) -> cython.pointer[uint8_t]:
    """Copies 16 bytes at a time, into the slack that both buffers have."""
    bounds = cython.cast(cython.pointer[int64_t], words.offsets.data) + index
    size: int64_t = bounds[1] - bounds[0]
    done: int64_t
    for done in range(0, size, 16):
        memcpy(out + done, words.data.data + bounds[0] + done, 16)
    return out + size


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _put_number(out: cython.pointer[uint8_t], number: uint64_t) -> cython.pointer[uint8_t]:
    end: cython.pointer[uint8_t] = out + 1
    limit: uint64_t = 10
    while number >= limit:
        end += 1
        limit *= 10
    digit: cython.pointer[uint8_t] = end
    while digit > out:
        digit -= 1
        digit[0] = ord("0") + number % 10
        number //= 10
    return end


@cython.cfunc
@cython.exceptval(check=False)
def _put_quoted(
    out: cython.pointer[uint8_t], text: cython.pointer[Text], start: int64_t, end: int64_t
) -> cython.pointer[uint8_t]:
    """Write a JSON string in which nothing is left that a terminal would act on."""
    data = cython.cast(cython.p_void, text.data)
    width: cython.int = text.width
    index: cython.Py_ssize_t
    out[0] = ord('"')
    out += 1
    for index in range(start, end):
        point: uint32_t = PyUnicode_READ(width, data, index)
        if _needs_escape(point):
            out += _escape(point, out)
        elif point < 0x80:
            out[0] = point
            out += 1
        else:
            out += utf8.encode(text, index, index + 1, out)
    out[0] = ord('"')
    return out + 1


@cython.cfunc
@cython.exceptval(check=False)
def _needs_escape(point: uint32_t) -> cython.bint:
    if point < 0xA0:
        return point < 0x20 or point >= 0x7F or point == ord('"') or point == ord("\\")
    # Separators of lines, controls of writing direction, and lone surrogates.
    return 0x2028 <= point <= 0x202E or 0x2066 <= point <= 0x2069 or 0xD800 <= point <= 0xDFFF


@cython.cfunc
@cython.exceptval(check=False)
def _escape(point: uint32_t, out: cython.pointer[uint8_t]) -> cython.int:
    named: cython.p_const_uchar = b'"\\\n\r\t'
    letters: cython.p_const_uchar = b'"\\nrt'
    hex_digits: cython.p_const_uchar = b"0123456789abcdef"
    index: cython.int
    out[0] = ord("\\")
    for index in range(5):
        if point == named[index]:
            out[1] = letters[index]
            return 2
    out[1] = ord("u")
    for index in range(4):
        out[2 + index] = hex_digits[point >> (12 - 4 * index) & 0xF]
    return LONGEST_CHARACTER
