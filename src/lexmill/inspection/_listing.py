"""Writes tokens as lines of text. Formatting them in Python would dwarf the scanning."""

import re
from collections.abc import Callable, Iterable
from typing import Any, BinaryIO

import cython
from cython import address, bint, cast, declare, p_void, pointer
from cython.cimports.cpython.bytes import PyBytes_AS_STRING, PyBytes_GET_SIZE
from cython.cimports.cpython.exc import PyErr_CheckSignals
from cython.cimports.cpython.unicode import PyUnicode_READ
from cython.cimports.lexmill.core import _utf8 as utf8
from cython.cimports.lexmill.core._lines import Lines
from cython.cimports.lexmill.core._text import view
from cython.cimports.lexmill.core.structs import Text
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.scanner.run._reader import Reader
from cython.cimports.lexmill.scanner.run._tables import Tables
from cython.cimports.libc.string import memcpy

FIELDS = ("start", "end", "line", "column", "origin", "type", "value")
ORIGIN = declare(int_t, FIELDS.index("origin"))
TYPE = declare(int_t, FIELDS.index("type"))
BUFFER_SIZE = declare(intp_t, 1 << 16)
LONGEST_NUMBER = declare(int_t, 20)
LONGEST_CHARACTER = declare(int_t, 6)
PADDING = declare(int_t, 16)


@cython.final
@cython.cclass
class RowWriter:
    """Fills in a layout such as `$line\\t$value\\n` for each token; with none, writes only ids.

    `quote` is applied to origins and to `types`, which names the ids. Between `begin` and `end`
    come a document's tokens.
    """

    file: Any
    quote: Any
    types: Any
    buffer: bytearray
    size: intp_t  # of what `buffer` holds
    fields: bytes  # the layout's, as indices into FIELDS
    literals: list[bytes]  # the layout's text around them
    quoted_types: list[Any]  # None until a type is first written
    room: intp_t  # for all of a row but its origin, type and value

    string: Any  # keeps `text` alive
    text: Text
    lines: Lines
    origin: bytes
    is_first: bint  # no id is on the line yet

    def __init__(
        self, file: BinaryIO, layout: str, quote: Callable[[str], str], types: tuple[str, ...]
    ) -> None:
        pieces = re.split(r"\$([a-z]+)", layout)
        self.file = file
        self.quote = quote
        self.types = types
        self.buffer = bytearray(BUFFER_SIZE)
        self.fields = bytes(map(FIELDS.index, pieces[1::2]))
        self.literals = list(map(_padded, pieces[::2]))
        self.quoted_types = [None] * len(types)
        self.room = len(layout) + len(self.fields) * LONGEST_NUMBER
        self.is_first = True

    def begin(self, string: str, origin: str) -> None:
        self.string = string
        self.text = view(string)
        if self.fields:
            self.lines = Lines(string)
            self.origin = _padded(self.quote(origin))

    def end(self) -> None:
        if not self.fields:
            self._end_ids()

    def write_matches(self, tables: Tables) -> None:
        reader: Reader = Reader(tables)
        reader.open(self.text)
        index: intp_t
        while reader.read():
            for index in range(reader.count):
                self._put(reader.kinds[index], reader.starts[index], reader.ends[index])

    def write_tokens(self, tokens: Iterable[Any], numbers: dict[str, int]) -> None:
        for token in tokens:
            self._put(numbers[token.type], token.start, token.end)

    def write_spans(self, spans: Any) -> None:
        ids: cython.const[int64_t][::1] = spans.ids.astype("int64")
        starts: cython.const[int64_t][::1] = spans.starts
        ends: cython.const[int64_t][::1] = spans.ends
        index: intp_t
        for index in range(len(ids)):
            self._put(ids[index], starts[index], ends[index])

    def write_id_batch(self, batch: Any) -> None:
        """Whole documents, which need no `begin` or `end`."""
        ids: cython.const[uint32_t][::1] = batch.ids
        offsets: cython.const[int64_t][::1] = batch.offsets
        row: intp_t
        index: intp_t
        for row in range(len(offsets) - 1):
            for index in range(offsets[row], offsets[row + 1]):
                self._put_id(ids[index])
            self._end_ids()

    def flush(self) -> None:
        data = self.buffer[: self.size]
        self.size = 0
        self.file.write(data)
        PyErr_CheckSignals()

    @cython.cfunc
    def _put(self, number: int64_t, start: int64_t, end: int64_t) -> int_t:
        count = len(self.fields)
        if not count:
            return self._put_id(number)
        if self.quoted_types[number] is None:
            self.quoted_types[number] = _padded(self.quote(self.types[number]))
        type: bytes = self.quoted_types[number]
        self.lines.locate(start)
        numbers = declare(int64_t[4], [start, end, self.lines.line, self.lines.column])
        fields: bytes_t = self.fields
        room: int64_t = self.room + len(self.origin) + len(type)
        first = self._reserve(room + (end - start) * LONGEST_CHARACTER)
        out = first
        part: intp_t
        for part in range(count):
            out = _put_padded(out, self.literals[part])
            if fields[part] < ORIGIN:
                out = _put_number(out, numbers[fields[part]])
            elif fields[part] == ORIGIN:
                out = _put_padded(out, self.origin)
            elif fields[part] == TYPE:
                out = _put_padded(out, type)
            else:
                out = _put_quoted(out, address(self.text), start, end)
        self.size += _put_padded(out, self.literals[count]) - first
        return 0

    @cython.cfunc
    @cython.inline
    def _put_id(self, number: int64_t) -> int_t:
        out = self._reserve(LONGEST_NUMBER + 1)
        out[0] = ord(" ")
        self.size += _put_number(out + (not self.is_first), number) - out
        self.is_first = False
        return 0

    @cython.cfunc
    def _end_ids(self) -> int_t:
        self._reserve(1)[0] = ord("\n")
        self.size += 1
        self.is_first = True
        return 0

    @cython.cfunc
    @cython.inline
    def _reserve(self, size: intp_t) -> pointer[uint8_t]:
        if self.size + size > len(self.buffer):
            self.flush()
            if size > len(self.buffer):
                self.buffer = bytearray(size)
        data: pointer[uint8_t] = self.buffer
        return data + self.size


def _padded(text: str) -> bytes:
    return text.encode() + bytes(PADDING)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _put_padded(out: pointer[uint8_t], padded: object) -> pointer[uint8_t]:
    """A copy of fixed size is one instruction, and what comes next overwrites the excess."""
    size: int64_t = PyBytes_GET_SIZE(padded) - PADDING
    done: int64_t
    for done in range(0, size, 16):
        memcpy(out + done, PyBytes_AS_STRING(padded) + done, 16)
    return out + size


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _put_number(out: pointer[uint8_t], number: uint64_t) -> pointer[uint8_t]:
    end = out + 1
    limit: uint64_t = 10
    while number >= limit:
        end += 1
        limit *= 10
    digit = end
    while digit > out:
        digit -= 1
        digit[0] = ord("0") + number % 10
        number //= 10
    return end


@cython.cfunc
@cython.exceptval(check=False)
def _put_quoted(
    out: pointer[uint8_t], text: pointer[Text], start: int64_t, end: int64_t
) -> pointer[uint8_t]:
    """Write a JSON string in which nothing is left that a terminal would act on."""
    data = cast(p_void, text.data)
    width = text.width
    index: intp_t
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
def _needs_escape(point: uint32_t) -> bint:
    if point < 0xA0:
        return point < 0x20 or point >= 0x7F or point == ord('"') or point == ord("\\")
    # Separators of lines, controls of writing direction, and lone surrogates.
    return 0x2028 <= point <= 0x202E or 0x2066 <= point <= 0x2069 or 0xD800 <= point <= 0xDFFF


@cython.cfunc
@cython.exceptval(check=False)
def _escape(point: uint32_t, out: pointer[uint8_t]) -> int_t:
    named: bytes_t = b'"\\\n\r\t'
    letters: bytes_t = b'"\\nrt'
    hex_digits: bytes_t = b"0123456789abcdef"
    index: int_t
    out[0] = ord("\\")
    for index in range(5):
        if point == named[index]:
            out[1] = letters[index]
            return 2
    out[1] = ord("u")
    for index in range(4):
        out[2 + index] = hex_digits[point >> (12 - 4 * index) & 0xF]
    return LONGEST_CHARACTER
