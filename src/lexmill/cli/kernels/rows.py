"""Writes tokens as lines of text. Formatting them in Python would take 95% of a command's time."""

import re
from typing import Any, BinaryIO

import cython
import numpy as np
from cython.cimports.cpython.bytes import PyBytes_FromStringAndSize
from cython.cimports.lexmill.scanner.kernels import utf8
from cython.cimports.lexmill.scanner.kernels.buffer import Buffer
from cython.cimports.lexmill.scanner.kernels.layout import Text
from cython.cimports.lexmill.scanner.kernels.lines import Lines
from cython.cimports.lexmill.scanner.kernels.text import view
from cython.cimports.libc.stdint import int64_t, uint8_t, uint32_t

FIELDS = ("start", "end", "line", "column", "id", "origin", "type", "value")
ORIGIN = cython.declare(cython.int, FIELDS.index("origin"))
TYPE = cython.declare(cython.int, FIELDS.index("type"))
FLUSH_SIZE = cython.declare(cython.Py_ssize_t, 1 << 16)
LONGEST_NUMBER = cython.declare(cython.int, 20)
LONGEST_CHARACTER = cython.declare(cython.int, 6)


@cython.final
@cython.cclass
class RowWriter:
    """Fills in a layout such as `$line\\t$value\\n` for each token. `types` names the ids."""

    file: object
    buffer: Buffer
    literals: list[bytes]
    fields: bytes
    types: list[bytes]

    def __init__(self, file: BinaryIO, layout: str, types: list[str]) -> None:
        pieces = re.split(r"\$([a-z]+)", layout)
        self.file = file
        self.buffer = Buffer(np.uint8, 2 * FLUSH_SIZE)
        self.literals = [literal.encode() for literal in pieces[::2]]
        self.fields = bytes(map(FIELDS.index, pieces[1::2]))
        self.types = [name.encode() for name in types]

    def write_tokens(self, spans: Any, origin: str) -> None:
        string = spans.text
        text: Text = view(string)
        lines: Lines = Lines(string)
        source: bytes = origin.encode()
        ids: cython.const[int64_t][::1] = np.ascontiguousarray(spans.ids, np.int64)
        starts: cython.const[int64_t][::1] = spans.starts
        ends: cython.const[int64_t][::1] = spans.ends
        numbers = cython.declare(int64_t[5])
        index: cython.Py_ssize_t
        part: cython.Py_ssize_t
        for index in range(len(ids)):
            lines.locate(starts[index])
            numbers = [starts[index], ends[index], lines.line, lines.column, ids[index]]
            for part in range(len(self.fields)):
                self._put(self.literals[part])
                field: cython.int = self.fields[part]
                if field < ORIGIN:
                    self._put_number(numbers[field])
                elif field == ORIGIN:
                    self._put(source)
                elif field == TYPE:
                    self._put(self.types[ids[index]])
                else:
                    self._put_quoted(cython.address(text), starts[index], ends[index])
            self._put(self.literals[len(self.fields)])
            if self.buffer.size > FLUSH_SIZE:
                self.flush()

    def write_ids(self, array: Any) -> None:
        ids: cython.const[int64_t][::1] = np.ascontiguousarray(array, np.int64)
        index: cython.Py_ssize_t
        for index in range(len(ids)):
            if index:
                self._put(b" ")
            self._put_number(ids[index])
            if self.buffer.size > FLUSH_SIZE:
                self.flush()
        self._put(b"\n")

    def flush(self) -> None:
        size: cython.Py_ssize_t = self.buffer.size
        self.buffer.size = 0
        self.file.write(
            PyBytes_FromStringAndSize(cython.cast(cython.p_char, self.buffer.data), size)
        )

    @cython.cfunc
    def _put(self, piece: bytes) -> cython.void:
        self.buffer.append(cython.cast(cython.p_char, piece), len(piece))

    @cython.cfunc
    def _put_number(self, number: int64_t) -> cython.void:
        digits = cython.declare(cython.char[20])
        first: cython.int = LONGEST_NUMBER
        while number or first == LONGEST_NUMBER:
            first -= 1
            digits[first] = ord("0") + number % 10
            number //= 10
        self.buffer.append(digits + first, LONGEST_NUMBER - first)

    @cython.cfunc
    def _put_quoted(self, text: cython.pointer[Text], start: int64_t, end: int64_t) -> cython.void:
        """Write a JSON string in which nothing is left that a terminal would act on."""
        first = cython.cast(
            cython.pointer[uint8_t], self.buffer.reserve((end - start) * LONGEST_CHARACTER + 2)
        )
        out: cython.pointer[uint8_t] = first + 1
        index: cython.Py_ssize_t
        for index in range(start, end):
            point: uint32_t = utf8.code_point(text, index)
            if _needs_escape(point):
                out += _escape(point, out)
            elif point < 0x80:
                out[0] = point
                out += 1
            else:
                out += utf8.encode(text, index, index + 1, out)
        first[0] = out[0] = ord('"')
        self.buffer.size += out + 1 - first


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
