"""Collects a reader's spans in arrays, with no Python object for a token."""

from typing import Any

import cython
from cython.cimports.lexmill.scanner.kernels.buffer import (
    Buffer,
    bytes_buffer,
    int32_buffer,
    int64_buffer,
)
from cython.cimports.lexmill.scanner.kernels.layout import Text
from cython.cimports.lexmill.scanner.kernels.reader import Reader
from cython.cimports.lexmill.scanner.kernels.tables import Tables
from cython.cimports.lexmill.scanner.kernels.text import view
from cython.cimports.lexmill.scanner.kernels.texts import Texts
from cython.cimports.libc.stdint import int64_t, uint8_t
from cython.cimports.libc.string import memcpy


def scan(tables: Tables, string: object) -> tuple[Any, Any, Any]:
    reader: Reader = Reader(tables)
    reader.open(view(string))
    return collect(reader, None)


@cython.ccall
def collect(reader: Reader, at_gaps: Any) -> tuple[Any, Any, Any]:
    """All of an open reader's kinds, starts and ends. `at_gaps()` may rename a read's, or raise."""
    count: cython.Py_ssize_t = reader.read()
    # Memory that is never touched costs nothing, and growing costs a copy: so guess high.
    capacity: cython.Py_ssize_t = count + (reader.text.length - reader.position) // 2
    kinds: Buffer = int32_buffer(capacity)
    starts: Buffer = int64_buffer(capacity)
    ends: Buffer = int64_buffer(capacity)
    with cython.nogil:
        while count:
            if reader.may_have_gaps and at_gaps is not None:
                with cython.gil:
                    at_gaps()
            kinds.append(reader.kinds, count)
            starts.append(reader.starts, count)
            ends.append(reader.ends, count)
            count = reader.read()
    return kinds.finish(), starts.finish(), ends.finish()


def split_texts(tables: Tables, texts: Texts) -> tuple[Any, Any, Any]:
    """Arrow's three buffers for lists of strings: where rows end, where tokens end, the bytes."""
    reader: Reader = Reader(tables)
    scratch: Buffer = bytes_buffer(0)
    row_ends: Buffer = int64_buffer(texts.count + 1)
    token_ends: Buffer = int64_buffer(texts.size // 2)
    data: Buffer = bytes_buffer(texts.size)
    text = cython.declare(Text)
    total: int64_t = 0
    row: cython.Py_ssize_t
    with cython.nogil:
        row_ends.append(cython.address(total), 1)
        token_ends.append(cython.address(total), 1)
        for row in range(texts.count):
            texts.utf8(row, scratch, cython.address(text))
            reader.open(text)
            data.reserve(text.length)
            while reader.read():
                _copy_tokens(reader, data, token_ends)
            total = token_ends.size - 1
            row_ends.append(cython.address(total), 1)
    return row_ends.finish(), token_ends.finish(), data.finish()


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def _copy_tokens(reader: Reader, data: Buffer, token_ends: Buffer) -> cython.int:
    ends = cython.cast(cython.pointer[int64_t], token_ends.reserve(reader.count))
    text: Text = reader.text
    out: cython.pointer[uint8_t] = data.data
    size: cython.Py_ssize_t = data.size
    index: cython.Py_ssize_t
    for index in range(reader.count):
        start: int64_t = reader.starts[index]
        length: int64_t = reader.ends[index] - start
        # A copy of fixed size is one instruction, and the next token overwrites the excess.
        if length <= 32 and start + 32 <= text.length:
            memcpy(out + size, text.data + start, 32)
        else:
            memcpy(out + size, text.data + start, length)
        size += length
        ends[index] = size
    data.size = size
    token_ends.size += reader.count
    return 0
