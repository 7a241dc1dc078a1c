"""A batch of documents as numbered words."""

from typing import Any

import cython
import numpy as np
from cython.cimports.lexmill.scanner.kernels.buffer import (
    Buffer,
    address_of,
    bytes_buffer,
    int32_buffer,
    int64_buffer,
)
from cython.cimports.lexmill.scanner.kernels.layout import Text
from cython.cimports.lexmill.scanner.kernels.reader import Reader
from cython.cimports.lexmill.scanner.kernels.tables import Tables
from cython.cimports.lexmill.scanner.kernels.texts import Texts
from cython.cimports.lexmill.vectors.kernels.folding import fold_words, lower_text
from cython.cimports.lexmill.vectors.kernels.layout import BARRIER, DROPPED
from cython.cimports.lexmill.vocabulary.kernels.index import WordIndex
from cython.cimports.lexmill.vocabulary.kernels.words import WordList
from cython.cimports.libc.math import pow
from cython.cimports.libc.stdint import int32_t, int64_t
from cython.cimports.libc.string import memchr

# What a kind of token stands for: itself, a barrier to n-grams, or a single space.
ITSELF, AS_BARRIER, AS_SPACE = range(3)
_SPACE_ROLE = cython.declare(cython.int, AS_SPACE)
_BARRIER_ROLE = cython.declare(cython.int, AS_BARRIER)


class Stream:
    """`words`, each token's int32 number among them, and the int64 ends of the rows.

    A number may also be BARRIER, and the last of each row is.
    """

    def __len__(self) -> int:
        return self.numbers.size

    def renumbering(
        self, new_numbers: cython.pointer[cython.const[int32_t]], stop_words: WordIndex
    ) -> Buffer:
        """BARRIER, and then for each word its new number, or DROPPED for a stop word."""
        numbers: Buffer = int32_buffer(self.words.count + 1)
        out = cython.cast(cython.pointer[int32_t], numbers.data) + 1
        out[BARRIER] = BARRIER
        if stop_words is not None:
            stop_words.number_words(self.words, False, out)
        word: cython.Py_ssize_t
        for word in range(self.words.count):
            out[word] = DROPPED if stop_words is not None and out[word] >= 0 else new_numbers[word]
        return numbers


def stream_of_numbers(words: WordList, numbers: Any, row_ends: Any) -> Stream:
    """From arrays that have no barriers yet."""
    numbers = np.insert(np.asarray(numbers, np.int32), row_ends, BARRIER)
    row_ends = row_ends + np.arange(1, len(row_ends) + 1, dtype=np.int64)
    stream: Stream = Stream()
    stream.words = words
    stream.numbers = int32_buffer(len(numbers))
    stream.numbers.append(address_of(numbers), len(numbers))
    stream.row_ends = int64_buffer(len(row_ends))
    stream.row_ends.append(address_of(row_ends), len(row_ends))
    return stream


def stream_of_texts(
    tables: Tables, roles: bytes, lowercase: cython.bint, lower_first: cython.bint, texts: Texts
) -> Stream:
    """`roles` has a byte for each kind of token, or is empty if each stands for itself."""
    reader: Reader = Reader(tables)
    role_of: cython.p_const_uchar = roles
    # About as many words as so much text tends to have (Heaps' law); characters are far fewer.
    is_characters: cython.bint = memchr(role_of, _SPACE_ROLE, len(roles)) != cython.NULL
    expected: cython.double = 30 if is_characters else 16 * pow(texts.size, 0.6)
    index: WordIndex = WordIndex(min(cython.cast(int64_t, expected), texts.size // 4) + 2)
    scratch: Buffer = bytes_buffer(0)
    numbers: Buffer = int32_buffer(texts.size + texts.count)
    row_ends: Buffer = int64_buffer(texts.count)
    has_roles: cython.bint = len(roles) > 0
    bounds = cython.declare(int64_t[2], [0, 1])
    space: int32_t = 0
    barrier: int32_t = BARRIER
    if is_characters:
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
            numbers.append(cython.address(barrier), 1)
            end: int64_t = numbers.size
            row_ends.append(cython.address(end), 1)
    stream: Stream = Stream.__new__(Stream)
    stream.words = fold_words(index.words, lowercase and not lower_first)
    stream.numbers = numbers
    stream.row_ends = row_ends
    return stream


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
