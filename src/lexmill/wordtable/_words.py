"""Many words in one buffer of UTF-8, with no Python object for each."""

from __future__ import annotations

from typing import Any

import cython
import numpy as np
from cython import NULL, address, bint, cast, declare, pointer, sizeof, void
from cython.cimports.lexmill.core import _utf8 as utf8
from cython.cimports.lexmill.core._buffer import (
    address_of,
    bytes_buffer,
    int32_buffer,
    int64_buffer,
)
from cython.cimports.lexmill.core._signals import check_signals
from cython.cimports.lexmill.core._text import view
from cython.cimports.lexmill.core._texts import Texts
from cython.cimports.lexmill.core.structs import Text
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.wordtable._sorting import sort_records
from cython.cimports.lexmill.wordtable.structs import *
from cython.cimports.libc.string import memchr, memcmp, memcpy

from lexmill.core.errors import InputError

MAX_WORDS = declare(intp_t, 2**31 - 2)
# A sort key is this many bytes of a word, then how many of them it has; one more if it goes on.
KEY_PART = declare(uint8_t, 7)


class WordList:
    """Word i is `data[bounds[i]:bounds[i + 1]]`. The order of bytes is that of code points."""

    def __init__(self, count: intp_t = 32, size: intp_t = 256) -> None:
        """`count` and `size` are the words and bytes to make room for."""
        self.data = bytes_buffer(size)
        self.offsets = int64_buffer(count + 1)
        self.offsets.zeros(1)

    @staticmethod
    def of(strings: Any) -> WordList:
        """From a list of `str`, or an Arrow `large_string` array."""
        texts: Texts = Texts(strings)
        words: WordList = WordList(texts.count, texts.size)
        index: intp_t
        for index in range(texts.count):
            words.append_slice(texts.items + index, 0, texts.items[index].length)
        return words

    @staticmethod
    def from_arrays(data: Any, offsets: Any) -> WordList:
        """The inverse of `arrays`."""
        content: cython.const[uint8_t][::1] = data
        bounds: cython.const[int64_t][::1] = offsets
        if not len(bounds) or offsets[0] or offsets[len(bounds) - 1] != len(content):
            raise InputError("the words' offsets do not fit their bytes")
        if (offsets[1:] < offsets[: len(bounds) - 1]).any():
            raise InputError("the words' offsets are out of order")
        _check_count(len(bounds) - 1)
        words: WordList = WordList(len(bounds), len(content))
        words.data.append(address_of(data), len(content))
        words.offsets.size = 0
        words.offsets.append(address(bounds[0]), len(bounds))
        words.count = len(bounds) - 1
        return words

    def arrays(self) -> Any:
        """Copies of the bytes and of their bounds."""
        copy = self.tail(0)
        return copy.data.finish(), copy.offsets.finish()

    def __reduce__(self) -> tuple[Any, ...]:
        return WordList.from_arrays, self.arrays()

    def __len__(self) -> int:
        return self.count

    def strings(self) -> list[str]:
        # Cython's comprehensions free an item twice if memory runs out as the list grows.
        strings: list[Any] = [None] * self.count
        index: intp_t
        for index in range(self.count):
            strings[index] = decoded(self.word(index))
        return strings

    def bounds(self) -> pointer[int64_t]:
        return self.offsets.int64s

    def word(self, index: intp_t) -> Text:
        start = self.bounds()[index]
        length = self.bounds()[index + 1] - start
        return Text(data=self.data.data + start, length=length, width=1, encoded=True, ascii=False)

    def append(self, word: bytes_t, size: intp_t) -> int_t:
        if self.data.size + size > self.data.capacity:
            self.data.reserve(size)
        memcpy(self.data.data + self.data.size, word, size)
        return self.end_word(size)

    def append_slice(self, text: pointer[Text], start: intp_t, end: intp_t) -> int_t:
        if text.ascii or text.encoded:
            return self.append(text.data + start, end - start)
        out = cast(pointer[uint8_t], self.data.reserve(4 * (end - start)))
        return self.end_word(utf8.encode(text, start, end, out))

    def end_word(self, size: intp_t) -> int_t:
        """Make a word of the `size` bytes that were written just past the last one."""
        _check_count(self.count + 1)
        self.data.size += size
        if self.offsets.size >= self.offsets.capacity:
            self.offsets.reserve(1)
        self.offsets.int64s[self.offsets.size] = self.data.size
        self.offsets.size += 1
        self.count += 1
        return 0

    def add_spans(self, spans: Any) -> None:
        """Append the text of each span that has any; a lexer's DEDENT has none."""
        string = spans.text
        text: Text = view(string)
        starts: cython.const[int64_t][::1] = spans.starts
        ends: cython.const[int64_t][::1] = spans.ends
        index: intp_t
        for index in range(len(starts)):
            if starts[index] < ends[index]:
                self.append_slice(address(text), starts[index], ends[index])

    def extend(self, other: WordList, first: intp_t = 0) -> None:
        count = other.count - first
        _check_count(self.count + count)
        bounds = other.bounds() + first
        ends = self.offsets.reserve_int64s(count)
        index: intp_t
        for index in range(count):
            ends[index] = self.data.size + bounds[index + 1] - bounds[0]
        self.data.append(other.data.data + bounds[0], bounds[count] - bounds[0])
        self.offsets.size += count
        self.count += count

    def tail(self, first: intp_t) -> WordList:
        """A copy of the words from `first` on."""
        start = self.bounds()[first]
        tail: WordList = WordList(self.count - first, self.data.size - start)
        tail.extend(self, first)
        return tail

    def take(self, indices: Any) -> WordList:
        chosen: cython.const[int64_t][::1] = np.ascontiguousarray(indices, np.int64)
        count = len(chosen)
        bounds = self.bounds()
        taken: WordList = WordList(count, 0)
        ends = taken.offsets.int64s
        index: intp_t
        with cython.nogil:
            for index in range(count):
                word = chosen[index]
                if not 0 <= word < self.count:
                    raise IndexError(word)
                ends[index + 1] = ends[index] + bounds[word + 1] - bounds[word]
            out = cast(pointer[uint8_t], taken.data.reserve(ends[count]))
            for index in range(count):
                source: bytes_t = self.data.data + bounds[chosen[index]]
                _copy_word(out + ends[index], source, ends[index + 1] - ends[index])
        taken.data.size = ends[count]
        taken.offsets.size += count
        taken.count = count
        return taken

    def ascending(self) -> Any:
        """For each word, whether it sorts after the one before it. The first does."""
        flags = bytes_buffer(self.count)
        flags.size = self.count
        index: intp_t
        with cython.nogil:
            for index in range(self.count):
                flags.data[index] = index == 0 or _precedes(self.word(index - 1), self.word(index))
        return flags.finish().view(np.bool_)

    def argsort(self) -> Any:
        """The words' indices, as int32, in sorted order."""
        memory = bytes_buffer(2 * self.count * sizeof(Record))
        records = cast(pointer[Record], memory.data)
        order = int32_buffer(self.count)
        work: intp_t = 0
        index: intp_t
        with cython.nogil:
            for index in range(self.count):
                records[index].position = index
            _sort_words(self, records, records + self.count, self.count, 0, address(work))
            for index in range(self.count):
                order.int32s[index] = records[index].position
        order.size = self.count
        return order.finish()

    def has_byte(self, byte: int_t) -> bool:
        return memchr(self.data.data, byte, self.data.size) != NULL


def decoded(text: Text) -> str:
    return cast(cython.p_const_char, text.data)[: text.length].decode("utf-8")


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _copy_word(out: pointer[uint8_t], word: bytes_t, size: int64_t) -> void:
    """Between buffers, whose slack allows a copy of fixed size: that is one instruction."""
    if size <= 32:
        memcpy(out, word, 32)
    else:
        memcpy(out, word, size)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(-1)
def _check_count(count: intp_t) -> int_t:
    if count > MAX_WORDS:
        raise InputError(f"there are more than {MAX_WORDS:,} words or n-grams; use fewer texts")
    return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _precedes(first: Text, second: Text) -> bint:
    order = memcmp(first.data, second.data, min(first.length, second.length))
    return order < 0 or (order == 0 and first.length < second.length)


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def _sort_words(
    words: WordList,
    records: pointer[Record],
    spare: pointer[Record],
    count: intp_t,
    depth: intp_t,
    work: pointer[intp_t],
) -> int_t:
    """MSD radix sort of words that agree in their first `depth` bytes, KEY_PART bytes at a time.

    A run of equal keys that holds most of the words is looped on, not recursed into, so that
    the stack stays shallow however long the words are.
    """
    index: intp_t
    while count > 1:
        check_signals(work, KEY_PART * count)
        for index in range(count):
            records[index].key = _sort_key(words.word(records[index].position), depth)
        sort_records(records, spare, count)
        depth += KEY_PART
        longest = records
        longest_count: intp_t = 0
        start: intp_t = 0
        for index in range(1, count + 1):
            if index < count and records[index].key == records[start].key:
                continue
            if index - start > 1 and records[start].key & 0xFF > KEY_PART:
                if 2 * (index - start) > count:
                    longest = records + start
                    longest_count = index - start
                else:
                    _sort_words(words, records + start, spare, index - start, depth, work)
            start = index
        records = longest
        count = longest_count
    return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _sort_key(word: Text, depth: intp_t) -> uint64_t:
    left = min(word.length - depth, KEY_PART + 1)
    part: uint64_t = 0
    memcpy(address(part), word.data + depth, 8)
    part &= (cast(uint64_t, 1) << 8 * min(left, KEY_PART)) - 1
    return swap_bytes(part) | left
