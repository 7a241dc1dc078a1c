"""Collects a reader's spans in arrays, with no Python object for a token."""

from typing import Any

import cython
from cython import address, declare
from cython.cimports.lexmill.core._buffer import Buffer, bytes_buffer, int32_buffer, int64_buffer
from cython.cimports.lexmill.core._text import view
from cython.cimports.lexmill.core._texts import Texts
from cython.cimports.lexmill.core.simd.structs import SPARE_SPANS
from cython.cimports.lexmill.core.structs import Text
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.scanner.run._reader import Reader
from cython.cimports.lexmill.scanner.run._tables import Tables
from cython.cimports.lexmill.scanner.structs import MAX_SPANS
from cython.cimports.libc.string import memcpy


def scan(tables: Tables, string: object) -> tuple[Any, Any, Any]:
    reader: Reader = Reader(tables)
    reader.open(view(string))
    return collect(reader, None)


@cython.ccall
def collect(reader: Reader, at_gaps: Any) -> tuple[Any, Any, Any]:
    """All of an open reader's kinds, starts and ends. `at_gaps()` may rename a read's, or raise.

    The reader is of no use afterwards.
    """
    count = reader.read()
    # Memory that is never touched costs nothing, and growing costs a copy: so guess high.
    left = reader.text.length - reader.position
    capacity: intp_t = count + left // 2 + (MAX_SPANS + SPARE_SPANS if left else 0)
    kinds: Buffer = int32_buffer(capacity)
    starts: Buffer = int64_buffer(capacity)
    ends: Buffer = int64_buffer(capacity)
    with cython.nogil:
        while count:
            if reader.may_have_gaps and at_gaps is not None:
                with cython.gil:
                    at_gaps()
            if reader.starts == starts.int64s + starts.size:
                kinds.size = starts.size = ends.size = starts.size + count
            else:
                kinds.append(reader.kinds, count)
                starts.append(reader.starts, count)
                ends.append(reader.ends, count)
            if reader.position < reader.text.length:
                # The next spans are written where they are wanted.
                room: intp_t = reader.capacity + SPARE_SPANS
                reader.kinds = kinds.reserve_int32s(room)
                reader.starts = starts.reserve_int64s(room)
                reader.ends = ends.reserve_int64s(room)
            elif reader.starts != reader.memory:
                reader.use_own_arrays()
            count = reader.read()
    return kinds.finish(), starts.finish(), ends.finish()


def split_texts(tables: Tables, texts: Texts) -> tuple[Any, Any, Any]:
    """Arrow's three buffers for lists of strings: where rows end, where tokens end, the bytes."""
    reader: Reader = Reader(tables)
    scratch: Buffer = bytes_buffer(0)
    row_ends: Buffer = int64_buffer(texts.count + 1)
    token_ends: Buffer = int64_buffer(texts.size // 2)
    data: Buffer = bytes_buffer(texts.size)
    text = declare(Text)
    total: int64_t = 0
    row: intp_t
    with cython.nogil:
        row_ends.append(address(total), 1)
        token_ends.append(address(total), 1)
        for row in range(texts.count):
            texts.utf8(row, scratch, address(text))
            reader.open(text)
            data.reserve(text.length)
            while reader.read():
                _copy_tokens(reader, data, token_ends)
            total = token_ends.size - 1
            row_ends.append(address(total), 1)
    return row_ends.finish(), token_ends.finish(), data.finish()


@cython.cfunc
@cython.nogil
def _copy_tokens(reader: Reader, data: Buffer, token_ends: Buffer) -> int_t:
    ends = token_ends.reserve_int64s(reader.count)
    text: Text = reader.text
    out = data.data
    size = data.size
    index: intp_t
    for index in range(reader.count):
        start = reader.starts[index]
        length = reader.ends[index] - start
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
