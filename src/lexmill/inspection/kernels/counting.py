"""Counts tokens by their exact text, and measures documents."""

from typing import Any

import cython
from cython.cimports.lexmill.scanner.kernels import utf8
from cython.cimports.lexmill.scanner.kernels.buffer import (
    Buffer,
    bytes_buffer,
    int64_buffer,
)
from cython.cimports.lexmill.scanner.kernels.layout import Text
from cython.cimports.lexmill.scanner.kernels.reader import Reader
from cython.cimports.lexmill.scanner.kernels.tables import Tables
from cython.cimports.lexmill.scanner.kernels.texts import Texts
from cython.cimports.lexmill.vocabulary.kernels.counter import WordCounter
from cython.cimports.libc.stdint import int64_t


def count_tokens(counter: WordCounter, tables: Tables, texts: Texts) -> Any:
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
                count: cython.Py_ssize_t = reader.count
                counter.count_spans(text.data, text.length, reader.starts, reader.ends, count)
                length_of[row] += count
    return lengths.finish()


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
