"""A scanner's tokens as a stream, with no Python object for a token or a document."""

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
from cython.cimports.lexmill.scanner.kernels.texts import Texts
from cython.cimports.lexmill.vectors.kernels.folding import lower_ascii, lower_text
from cython.cimports.lexmill.vectors.kernels.layout import BARRIER
from cython.cimports.lexmill.vectors.kernels.lexicon import Lexicon
from cython.cimports.lexmill.vocabulary.kernels.index import WordIndex
from cython.cimports.libc.stdint import int32_t, int64_t, uint8_t

# What a kind of token stands for: itself, a barrier to n-grams, or a single space.
ITSELF, AS_BARRIER, AS_SPACE = range(3)
_SPACE_ROLE = cython.declare(cython.int, AS_SPACE)
_BARRIER_ROLE = cython.declare(cython.int, AS_BARRIER)


def stream_of_texts(
    tables: Tables,
    roles: bytes,
    lower_first: cython.bint,
    stop_at_gap: cython.bint,
    lexicon: Lexicon,
    texts: Texts,
) -> Any:
    """A stream; or with `stop_at_gap`, None if there may be text that no rule matches.

    `roles` has a byte for each kind of token, or is empty if each stands for itself.
    """
    reader: Reader = Reader(tables)
    index: WordIndex = lexicon.counter.index
    role_of: cython.p_const_uchar = roles
    has_roles: cython.bint = len(roles) > 0
    scratch: Buffer = bytes_buffer(0)
    lowered: Buffer = bytes_buffer(0)
    numbers: Buffer = int32_buffer(texts.size // 3 + texts.count)
    row_ends: Buffer = int64_buffer(texts.count)
    bounds = cython.declare(int64_t[2], [0, 1])
    space: int32_t = 0
    barrier: int32_t = BARRIER
    index.number_spans(b" ", 1, bounds, bounds + 1, 1, True, cython.address(space))
    text = cython.declare(Text)
    row: cython.Py_ssize_t
    with cython.nogil:
        for row in range(texts.count):
            texts.utf8(row, scratch, cython.address(text))
            if lower_first:
                lower_text(cython.address(text), scratch)
            spelling: cython.p_const_uchar = text.data
            if lexicon.lowercase and not lower_first:
                # The lexicon would lower each word, but would then hold both forms.
                copy = cython.cast(cython.pointer[uint8_t], lowered.reserve(text.length))
                lower_ascii(text.data, text.length, copy)
                spelling = copy
            reader.open(text)
            while reader.read():
                if stop_at_gap and reader.may_have_gaps:
                    with cython.gil:
                        return None
                out = cython.cast(cython.pointer[int32_t], numbers.reserve(reader.count))
                index.number_spans(
                    spelling, text.length, reader.starts, reader.ends, reader.count, True, out
                )
                if has_roles:
                    _apply_roles(reader, role_of, space, out)
                numbers.size += reader.count
            numbers.append(cython.address(barrier), 1)
            end: int64_t = numbers.size
            row_ends.append(cython.address(end), 1)
    return lexicon.settle(numbers, row_ends)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _apply_roles(
    reader: Reader, roles: cython.p_const_uchar, space: int32_t, numbers: cython.pointer[int32_t]
) -> cython.void:
    choices = cython.declare(int32_t[3])
    choices[_BARRIER_ROLE] = BARRIER
    choices[_SPACE_ROLE] = space
    kinds: cython.pointer[int32_t] = reader.kinds
    index: cython.Py_ssize_t
    for index in range(reader.count):
        choices[0] = numbers[index]
        numbers[index] = choices[roles[kinds[index]]]
