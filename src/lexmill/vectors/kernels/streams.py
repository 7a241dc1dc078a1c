"""A batch of documents as numbered words."""

from typing import Any

import cython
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
from cython.cimports.libc.stdint import int32_t, int64_t
from cython.cimports.libc.string import memchr

# What a kind of token stands for: itself, a barrier to n-grams, or a single space.
ITSELF, AS_BARRIER, AS_SPACE = range(3)
_SPACE_ROLE = cython.declare(cython.int, AS_SPACE)
_BARRIER_ROLE = cython.declare(cython.int, AS_BARRIER)
EXPECTED_WORDS = cython.declare(cython.Py_ssize_t, 1 << 17)


class Stream:
    """`words`, each token's int32 number among them or BARRIER, and the int64 ends of the rows."""

    def numbers_in(self, index: WordIndex, add: cython.bint, stop_words: WordIndex) -> Buffer:
        """BARRIER, and then for each word its number in `index`, -1 if none, or DROPPED."""
        numbers: Buffer = int32_buffer(2 * self.words.count + 1)
        out = cython.cast(cython.pointer[int32_t], numbers.data) + 1
        out[BARRIER] = BARRIER
        index.number_words(self.words, add, out)
        word: cython.Py_ssize_t
        if stop_words is not None:
            stops: cython.pointer[int32_t] = out + self.words.count
            stop_words.number_words(self.words, False, stops)
            for word in range(self.words.count):
                out[word] = DROPPED if stops[word] >= 0 else out[word]
        return numbers


def stream_of_numbers(words: WordList, numbers: Any, row_ends: Any) -> Stream:
    """From contiguous arrays of int32 and int64."""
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
    index: WordIndex = WordIndex(min(texts.size // 32 + 30, EXPECTED_WORDS))
    scratch: Buffer = bytes_buffer(0)
    numbers: Buffer = int32_buffer(texts.size // 2)
    row_ends: Buffer = int64_buffer(texts.count)
    has_roles: cython.bint = len(roles) > 0
    role_of: cython.p_const_uchar = roles
    bounds = cython.declare(int64_t[2], [0, 1])
    space: int32_t = 0
    if memchr(role_of, _SPACE_ROLE, len(roles)):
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
    stream: Stream = Stream.__new__(Stream)
    stream.words = fold_words(index.words, lowercase)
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
