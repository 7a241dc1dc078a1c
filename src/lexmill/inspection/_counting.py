"""Counts tokens by their exact text, and measures documents."""

from typing import Any

import cython
from cython import address, declare
from cython.cimports.lexmill.core import _utf8 as utf8
from cython.cimports.lexmill.core._buffer import Buffer, bytes_buffer, int64_buffer
from cython.cimports.lexmill.core._texts import Texts
from cython.cimports.lexmill.core.structs import Text
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.scanner.run._reader import Reader
from cython.cimports.lexmill.scanner.run._tables import Tables
from cython.cimports.lexmill.wordtable._counter import WordCounter


def count_tokens(counter: WordCounter, tables: Tables, texts: Texts) -> Any:
    """Count a scanner's tokens, and return how many each text has."""
    reader: Reader = Reader(tables)
    scratch: Buffer = bytes_buffer(0)
    lengths: Buffer = int64_buffer(texts.count)
    lengths.zeros(texts.count)
    text = declare(Text)
    row: intp_t
    with cython.nogil:
        for row in range(texts.count):
            texts.utf8(row, scratch, address(text))
            reader.open(text)
            while reader.read():
                count = reader.count
                counter.count_spans(text.data, text.length, reader.starts, reader.ends, count)
                lengths.int64s[row] += count
    return lengths.finish()


def measure(texts: Texts) -> tuple[Any, int]:
    """The number of characters in each text, and of bytes in the UTF-8 of them all."""
    scratch: Buffer = bytes_buffer(0)
    text = declare(Text)
    lengths: Buffer = int64_buffer(texts.count)
    lengths.zeros(texts.count)
    size: int64_t = 0
    row: intp_t
    with cython.nogil:
        for row in range(texts.count):
            texts.utf8(row, scratch, address(text))
            size += text.length
            if texts.items[row].encoded:
                lengths.int64s[row] = utf8.count_characters(text.data, text.length)
            else:
                lengths.int64s[row] = texts.items[row].length
    return lengths.finish(), size
