"""A batch of documents that kernels can read without the GIL."""

from collections.abc import Iterator
from typing import Any

from cython import NULL, cast, declare, pointer, sizeof
from cython.cimports.lexmill.core._buffer import Buffer
from cython.cimports.lexmill.core._memory import resize
from cython.cimports.lexmill.core._text import view, view_arrow
from cython.cimports.lexmill.core.simd._primitives import simd
from cython.cimports.lexmill.core.structs import *
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.libc.stdlib import free

# What a document costs beyond its length, so that a run of empty ones also fills a batch.
ROW_WEIGHT = declare(intp_t, 16)


class Texts:
    """`count` views in `items`, of `size` units in all; made by `lexmill.core.batches`.

    `source` is the list of `str` or the Arrow `large_string` array, without nulls, that they show.
    `first_row` is the number of documents in earlier batches.
    """

    def __init__(self, source: Any, first_row: intp_t = 0) -> None:
        self.source = source
        self.first_row = first_row
        self.count = len(source)
        self.items = cast(pointer[Text], resize(NULL, self.count * sizeof(Text) + 1))
        index: intp_t
        if isinstance(source, list):
            for index in range(self.count):
                self.items[index] = view(source[index])
        elif self.count:
            arrow = view_arrow(source)
            for index in range(self.count):
                start = arrow.offsets[index]
                length = arrow.offsets[index + 1] - start
                self.items[index] = Text(arrow.data + start, length, 1, encoded=True, ascii=False)
        for index in range(self.count):
            self.size += self.items[index].length

    def __dealloc__(self) -> None:
        free(self.items)

    def __len__(self) -> int:
        return self.count

    def strings(self) -> list[str]:
        return self.source if isinstance(self.source, list) else self.source.to_pylist()

    def utf8(self, index: intp_t, scratch: Buffer, out: pointer[Text]) -> int_t:
        return as_utf8(self.items + index, scratch, out)


def as_utf8(text: pointer[Text], scratch: Buffer, out: pointer[Text]) -> int_t:
    """View a text as UTF-8: where it lies if it can be, or else in `scratch`, a buffer of bytes."""
    out[0] = text[0]
    if text.ascii or text.encoded:
        return 0
    scratch.size = 0
    data = cast(pointer[uint8_t], scratch.reserve(text.length * min(text.width + 1, 4)))
    length = simd.encode(text, 0, text.length, data)
    out[0] = Text(data=data, length=length, width=1, encoded=True, ascii=False)
    return 0


def take_strings(documents: Iterator[Any], size: intp_t, first_row: int, convert: Any) -> list[str]:
    """Documents up to about `size` characters. `convert(value, row)` deals with any but a `str`."""
    strings: list[str] = []
    for document in documents:
        if not isinstance(document, str):
            document = convert(document, first_row + len(strings))
        strings.append(document)
        size -= len(document) + ROW_WEIGHT
        if size <= 0:
            break
    return strings
