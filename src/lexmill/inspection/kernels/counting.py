"""Counts tokens by their exact text, and measures documents."""

from typing import Any

import cython
from cython.cimports.lexmill.scanner.kernels import utf8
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
from cython.cimports.lexmill.vocabulary.kernels.index import WordIndex
from cython.cimports.lexmill.vocabulary.kernels.words import WordList
from cython.cimports.libc.stdint import int32_t, int64_t


@cython.final
@cython.cclass
class WordCounts:
    """How often each of `index.words` has occurred. It serves one thread at a time."""

    index = cython.declare(WordIndex, visibility="readonly")
    counts: Buffer
    numbers: Buffer

    def __init__(self) -> None:
        self.index = WordIndex()
        self.counts = int64_buffer(0)
        self.numbers = int32_buffer(0)

    def add_texts(self, tables: Tables, texts: Texts) -> Any:
        """Count a scanner's tokens, and return how many each text has."""
        reader: Reader = Reader(tables)
        scratch: Buffer = bytes_buffer(0)
        lengths: Buffer = int64_buffer(texts.count)
        length_of = cython.cast(cython.pointer[int64_t], lengths.zeros(texts.count))
        text = cython.declare(Text)
        row: cython.Py_ssize_t
        with cython.nogil:
            for row in range(texts.count):
                texts.utf8(row, scratch, cython.address(text))
                reader.open(text)
                while reader.read():
                    self.add(text.data, text.length, reader.starts, reader.ends, reader.count)
                    length_of[row] += reader.count
        return lengths.finish()

    def add_words(self, words: WordList) -> None:
        bounds: cython.pointer[cython.const[int64_t]] = words.bounds()
        with cython.nogil:
            self.add(words.data.data, words.data.size, bounds, bounds + 1, words.count)

    def finish(self) -> Any:
        """The count of each word. Nothing may be added afterwards."""
        return self.counts.finish()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add(
        self,
        data: cython.p_const_uchar,
        length: cython.Py_ssize_t,
        starts: cython.pointer[cython.const[int64_t]],
        ends: cython.pointer[cython.const[int64_t]],
        count: cython.Py_ssize_t,
    ) -> cython.int:
        numbers = cython.cast(cython.pointer[int32_t], self.numbers.reserve(count))
        self.index.number_spans(data, length, starts, ends, count, True, numbers)
        self.counts.zeros(self.index.words.count - self.counts.size)
        counts = cython.cast(cython.pointer[int64_t], self.counts.data)
        token: cython.Py_ssize_t
        for token in range(count):
            counts[numbers[token]] += 1
        return 0


def measure(texts: Texts) -> tuple[Any, int]:
    """The number of characters in each text, and of bytes in the UTF-8 of them all."""
    scratch: Buffer = bytes_buffer(0)
    text = cython.declare(Text)
    lengths: Buffer = int64_buffer(texts.count)
    length_of = cython.cast(cython.pointer[int64_t], lengths.zeros(texts.count))
    size: int64_t = 0
    row: cython.Py_ssize_t
    with cython.nogil:
        for row in range(texts.count):
            texts.utf8(row, scratch, cython.address(text))
            size += text.length
            if texts.items[row].encoded:
                length_of[row] = utf8.count_characters(text.data, text.length)
            else:
                length_of[row] = texts.items[row].length
    return lengths.finish(), size
