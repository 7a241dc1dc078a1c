"""Many words in one buffer of UTF-8, with no Python object for each."""

from __future__ import annotations

from typing import Any

import cython
import numpy as np
from cython.cimports.cpython.unicode import PyUnicode_DecodeUTF8
from cython.cimports.lexmill.scanner.kernels import utf8
from cython.cimports.lexmill.scanner.kernels.buffer import (
    Buffer,
    address_of,
    bytes_buffer,
    int32_buffer,
    int64_buffer,
)
from cython.cimports.lexmill.scanner.kernels.layout import Text, swap_bytes
from cython.cimports.lexmill.scanner.kernels.signals import heed_signals
from cython.cimports.lexmill.scanner.kernels.text import view
from cython.cimports.lexmill.scanner.kernels.texts import Texts
from cython.cimports.lexmill.vocabulary.kernels.layout import Record
from cython.cimports.lexmill.vocabulary.kernels.sorting import sort_records
from cython.cimports.libc.stdint import int32_t, int64_t, uint8_t, uint64_t
from cython.cimports.libc.string import memchr, memcmp, memcpy

MAX_WORDS = cython.declare(cython.Py_ssize_t, 2**31 - 2)
# A sort key is this many bytes of a word, then how many of them it has; one more if it goes on.
KEY_PART = cython.declare(uint8_t, 7)


class WordList:
    """Word i is `data[bounds[i]:bounds[i + 1]]`. The order of bytes is that of code points."""

    def __init__(self, count: cython.Py_ssize_t = 32, size: cython.Py_ssize_t = 256) -> None:
        """`count` and `size` are the words and bytes to make room for."""
        self.data = bytes_buffer(size)
        self.offsets = int64_buffer(count + 1)
        self.offsets.zeros(1)

    @staticmethod
    def of(strings: Any) -> WordList:
        """From a list of `str`, or an Arrow `large_string` array."""
        texts: Texts = Texts(strings)
        words: WordList = WordList(texts.count, texts.size)
        index: cython.Py_ssize_t
        for index in range(texts.count):
            words.append_slice(texts.items + index, 0, texts.items[index].length)
        return words

    @staticmethod
    def from_arrays(data: Any, offsets: Any) -> WordList:
        """The inverse of `arrays`."""
        content: cython.const[uint8_t][::1] = data
        bounds: cython.const[int64_t][::1] = offsets
        if not len(bounds) or offsets[0] or offsets[len(bounds) - 1] != len(content):
            raise ValueError("the words' offsets do not fit their bytes")
        if (offsets[1:] < offsets[: len(bounds) - 1]).any():
            raise ValueError("the words' offsets are out of order")
        _check_count(len(bounds) - 1)
        words: WordList = WordList(len(bounds), len(content))
        words.data.append(address_of(data), len(content))
        words.offsets.size = 0
        words.offsets.append(cython.address(bounds[0]), len(bounds))
        words.count = len(bounds) - 1
        return words

    def arrays(self) -> Any:
        """Copies of the bytes and of their bounds."""
        data: Buffer = bytes_buffer(self.data.size)
        offsets: Buffer = int64_buffer(self.offsets.size)
        data.append(self.data.data, self.data.size)
        offsets.append(self.offsets.data, self.offsets.size)
        return data.finish(), offsets.finish()

    def __reduce__(self) -> tuple[Any, ...]:
        return WordList.from_arrays, self.arrays()

    def __len__(self) -> int:
        return self.count

    def strings(self) -> list[str]:
        strings = []
        index: cython.Py_ssize_t
        for index in range(self.count):
            word: Text = self.word(index)
            data = cython.cast(cython.p_const_char, word.data)
            strings.append(PyUnicode_DecodeUTF8(data, word.length, cython.NULL))
        return strings

    def bounds(self) -> cython.pointer[cython.const[int64_t]]:
        return cython.cast(cython.pointer[int64_t], self.offsets.data)

    def word(self, index: cython.Py_ssize_t) -> Text:
        start: int64_t = self.bounds()[index]
        length: int64_t = self.bounds()[index + 1] - start
        return Text(data=self.data.data + start, length=length, width=1, encoded=True, ascii=False)

    def append(self, word: cython.p_const_uchar, size: cython.Py_ssize_t) -> cython.int:
        if self.data.size + size > self.data.capacity:
            self.data.reserve(size)
        memcpy(self.data.data + self.data.size, word, size)
        return self.end_word(size)

    def append_slice(
        self,
        text: cython.pointer[cython.const[Text]],
        start: cython.Py_ssize_t,
        end: cython.Py_ssize_t,
    ) -> cython.int:
        if text.ascii or text.encoded:
            return self.append(text.data + start, end - start)
        out = cython.cast(cython.pointer[uint8_t], self.data.reserve(4 * (end - start)))
        return self.end_word(utf8.encode(text, start, end, out))

    def end_word(self, size: cython.Py_ssize_t) -> cython.int:
        """Make a word of the `size` bytes that were written just past the last one."""
        _check_count(self.count + 1)
        self.data.size += size
        if self.offsets.size >= self.offsets.capacity:
            self.offsets.reserve(1)
        cython.cast(cython.pointer[int64_t], self.offsets.data)[self.offsets.size] = self.data.size
        self.offsets.size += 1
        self.count += 1
        return 0

    def add_spans(self, spans: Any) -> None:
        """Append the text of each span that has any; a lexer's DEDENT has none."""
        string = spans.text
        text: Text = view(string)
        starts: cython.const[int64_t][::1] = spans.starts
        ends: cython.const[int64_t][::1] = spans.ends
        index: cython.Py_ssize_t
        for index in range(len(starts)):
            if starts[index] < ends[index]:
                self.append_slice(cython.address(text), starts[index], ends[index])

    def extend(self, other: WordList) -> None:
        _append_from(self, other, 0)

    def tail(self, first: cython.Py_ssize_t) -> WordList:
        """A copy of the words from `first` on."""
        start: int64_t = self.bounds()[first]
        tail: WordList = WordList(self.count - first, self.data.size - start)
        _append_from(tail, self, first)
        return tail

    def take(self, indices: Any) -> WordList:
        chosen: cython.const[int64_t][::1] = np.ascontiguousarray(indices, np.int64)
        count: cython.Py_ssize_t = len(chosen)
        bounds: cython.pointer[cython.const[int64_t]] = self.bounds()
        taken: WordList = WordList(count, 0)
        ends = cython.cast(cython.pointer[int64_t], taken.offsets.data)
        index: cython.Py_ssize_t
        with cython.nogil:
            for index in range(count):
                word: int64_t = chosen[index]
                if not 0 <= word < self.count:
                    raise IndexError(word)
                ends[index + 1] = ends[index] + bounds[word + 1] - bounds[word]
            out = cython.cast(cython.pointer[uint8_t], taken.data.reserve(ends[count]))
            for index in range(count):
                source: cython.p_const_uchar = self.data.data + bounds[chosen[index]]
                _copy_word(out + ends[index], source, ends[index + 1] - ends[index])
        taken.data.size = ends[count]
        taken.offsets.size += count
        taken.count = count
        return taken

    def rises(self) -> Any:
        """For each word, whether it sorts after the one before it. The first does."""
        flags: Buffer = bytes_buffer(self.count)
        flags.size = self.count
        index: cython.Py_ssize_t
        with cython.nogil:
            for index in range(self.count):
                flags.data[index] = index == 0 or _precedes(self.word(index - 1), self.word(index))
        return flags.finish().view(np.bool_)

    def argsort(self) -> Any:
        """The words' indices, as int32, in sorted order."""
        memory: Buffer = bytes_buffer(2 * self.count * cython.sizeof(Record))
        records = cython.cast(cython.pointer[Record], memory.data)
        order: Buffer = int32_buffer(self.count)
        work: cython.Py_ssize_t = 0
        index: cython.Py_ssize_t
        with cython.nogil:
            for index in range(self.count):
                records[index].position = index
            _sort_words(self, records, records + self.count, self.count, 0, cython.address(work))
            for index in range(self.count):
                cython.cast(cython.pointer[int32_t], order.data)[index] = records[index].position
        order.size = self.count
        return order.finish()

    def has_byte(self, byte: cython.int) -> bool:
        return memchr(self.data.data, byte, self.data.size) != cython.NULL


@cython.cfunc
@cython.exceptval(-1)
def _append_from(words: WordList, other: WordList, first: cython.Py_ssize_t) -> cython.int:
    count: cython.Py_ssize_t = other.count - first
    _check_count(words.count + count)
    bounds: cython.pointer[cython.const[int64_t]] = other.bounds() + first
    ends = cython.cast(cython.pointer[int64_t], words.offsets.reserve(count))
    index: cython.Py_ssize_t
    for index in range(count):
        ends[index] = words.data.size + bounds[index + 1] - bounds[0]
    words.data.append(other.data.data + bounds[0], bounds[count] - bounds[0])
    words.offsets.size += count
    words.count += count
    return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _copy_word(out: cython.p_uchar, word: cython.p_const_uchar, size: int64_t) -> cython.void:
    """Between buffers, whose slack allows a copy of fixed size: that is one instruction."""
    if size <= 32:
        memcpy(out, word, 32)
    else:
        memcpy(out, word, size)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(-1)
def _check_count(count: cython.Py_ssize_t) -> cython.int:
    if count > MAX_WORDS:
        raise ValueError(f"there are more than {MAX_WORDS:,} words or n-grams; use fewer texts")
    return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _precedes(first: Text, second: Text) -> cython.bint:
    order: cython.int = memcmp(first.data, second.data, min(first.length, second.length))
    return order < 0 or (order == 0 and first.length < second.length)


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def _sort_words(
    words: WordList,
    records: cython.pointer[Record],
    spare: cython.pointer[Record],
    count: cython.Py_ssize_t,
    depth: cython.Py_ssize_t,
    work: cython.pointer[cython.Py_ssize_t],
) -> cython.int:
    """Sort words that agree in their first `depth` bytes.

    A run of equal keys that holds most of the words is looped on, not recursed into, so that
    the stack stays shallow however long the words are.
    """
    index: cython.Py_ssize_t
    while count > 1:
        heed_signals(work, KEY_PART * count)
        for index in range(count):
            records[index].key = _sort_key(words.word(records[index].position), depth)
        sort_records(records, spare, count)
        depth += KEY_PART
        longest: cython.pointer[Record] = records
        longest_count: cython.Py_ssize_t = 0
        start: cython.Py_ssize_t = 0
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
def _sort_key(word: Text, depth: cython.Py_ssize_t) -> uint64_t:
    left: cython.Py_ssize_t = min(word.length - depth, KEY_PART + 1)
    part: uint64_t = 0
    memcpy(cython.address(part), word.data + depth, 8)
    part &= (cython.cast(uint64_t, 1) << 8 * min(left, KEY_PART)) - 1
    return swap_bytes(part) | left
