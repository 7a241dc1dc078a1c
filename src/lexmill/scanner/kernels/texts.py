"""A batch of documents that kernels can read without the GIL."""

from collections.abc import Iterator
from typing import Any

import cython
from cython.cimports.lexmill.scanner.kernels import utf8
from cython.cimports.lexmill.scanner.kernels.buffer import Buffer
from cython.cimports.lexmill.scanner.kernels.layout import Text
from cython.cimports.lexmill.scanner.kernels.text import view
from cython.cimports.libc.stdint import int64_t, uint8_t, uintptr_t
from cython.cimports.libc.stdlib import free, malloc

# What a document costs beyond its length, so that a run of empty ones also fills a batch.
ROW_WEIGHT = cython.declare(cython.Py_ssize_t, 16)


class Texts:
    """`count` views in `items`, of `size` units in all; made by `lexmill.scanner.batches`.

    `source` is the list of `str` or the Arrow `large_string` array, without nulls, that they show.
    `first_row` is the number of documents in earlier batches.
    """

    def __init__(self, source: Any, first_row: cython.Py_ssize_t = 0) -> None:
        self.source = source
        self.first_row = first_row
        self.count = len(source)
        self.items = cython.cast(cython.pointer[Text], malloc(self.count * cython.sizeof(Text) + 1))
        if self.items == cython.NULL:
            raise MemoryError
        index: cython.Py_ssize_t
        if isinstance(source, list):
            for index in range(self.count):
                self.items[index] = view(source[index])
        elif self.count:
            _view_arrow(source, self.items)
        for index in range(self.count):
            self.size += self.items[index].length

    def __dealloc__(self) -> None:
        free(self.items)

    def __len__(self) -> int:
        return self.count

    def strings(self) -> list[str]:
        return self.source if isinstance(self.source, list) else self.source.to_pylist()

    def utf8(
        self, index: cython.Py_ssize_t, scratch: Buffer, out: cython.pointer[Text]
    ) -> cython.int:
        return as_utf8(self.items + index, scratch, out)


def as_utf8(
    text: cython.pointer[cython.const[Text]], scratch: Buffer, out: cython.pointer[Text]
) -> cython.int:
    """View a text as UTF-8: where it lies if it can be, or else in `scratch`, a buffer of bytes."""
    out[0] = text[0]
    if text.ascii or text.encoded:
        return 0
    scratch.size = 0
    data = cython.cast(
        cython.pointer[uint8_t], scratch.reserve(text.length * min(text.width + 1, 4))
    )
    length: cython.Py_ssize_t = utf8.encode(text, 0, text.length, data)
    out[0] = Text(data=data, length=length, width=1, encoded=True, ascii=False)
    return 0


@cython.cfunc
def _view_arrow(column: Any, items: cython.pointer[Text]) -> cython.void:
    _, offset_buffer, data_buffer = column.buffers()
    offsets = cython.cast(cython.pointer[int64_t], cython.cast(uintptr_t, offset_buffer.address))
    offsets += cython.cast(cython.Py_ssize_t, column.offset)
    address: uintptr_t = 0 if data_buffer is None else data_buffer.address
    index: cython.Py_ssize_t
    for index in range(len(column)):
        data = cython.cast(cython.p_const_uchar, address + offsets[index])
        length: cython.Py_ssize_t = offsets[index + 1] - offsets[index]
        items[index] = Text(data=data, length=length, width=1, encoded=True, ascii=False)


def take_strings(
    documents: Iterator[Any], size: cython.Py_ssize_t, first_row: int, convert: Any
) -> list[str]:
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
