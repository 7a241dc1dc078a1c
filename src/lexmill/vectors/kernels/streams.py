"""Scans a batch of texts into numbered words."""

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
from cython.cimports.lexmill.vectors.kernels.folding import lower_text
from cython.cimports.lexmill.vectors.kernels.layout import BARRIER
from cython.cimports.lexmill.vocabulary.kernels.index import WordIndex
from cython.cimports.libc.stdint import int32_t, int64_t

# What a kind of token stands for: itself, a barrier to n-grams, or a single space.
ITSELF, AS_BARRIER, AS_SPACE = range(3)
_SPACE_ROLE = cython.declare(cython.int, AS_SPACE)
_BARRIER_ROLE = cython.declare(cython.int, AS_BARRIER)
EXPECTED_WORDS = cython.declare(cython.Py_ssize_t, 1 << 15)


def number_texts(tables: Tables, texts: Texts, roles: bytes, lower_first: cython.bint) -> Any:
    """The distinct words, each token's number among them, and where each text's tokens end.

    `roles` has a byte for each kind of token, or is empty if each stands for itself.
    """
    reader: Reader = Reader(tables)
    index: WordIndex = WordIndex(min(texts.size // 16 + 30, EXPECTED_WORDS))
    scratch: Buffer = bytes_buffer(0)
    numbers: Buffer = int32_buffer(texts.size // 2)
    row_ends: Buffer = int64_buffer(texts.count)
    has_roles: cython.bint = len(roles) > 0
    role_of: cython.p_const_uchar = roles
    bounds = cython.declare(int64_t[2], [0, 1])
    space: int32_t = 0
    if _SPACE_ROLE in roles:
        index.number_spans(b" ", 1, bounds, bounds + 1, 1, True, cython.address(space))
    text = cython.declare(Text)
    row: cython.Py_ssize_t
    with cython.nogil:
        for row in range(texts.count):
            texts.utf8(row, scratch, cython.address(text))
            if lower_first:
                lower_text(cython.address(text), scratch)
            reader.open(text)
            while reader.read():
                out = cython.cast(cython.pointer[int32_t], numbers.reserve(reader.count))
                index.number_spans(
                    text.data, text.length, reader.starts, reader.ends, reader.count, True, out
                )
                if has_roles:
                    _apply_roles(reader, role_of, space, out)
                numbers.size += reader.count
            end: int64_t = numbers.size
            row_ends.append(cython.address(end), 1)
    return index.words, numbers.finish(), row_ends.finish()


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
