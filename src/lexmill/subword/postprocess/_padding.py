"""Lays rows of ids out as the rectangular arrays that a model takes."""

from typing import Any

import cython
import numpy as np
from cython import bint, cast, declare, pointer, void
from cython.cimports.lexmill.core._buffer import address_of
from cython.cimports.lexmill.core.typedefs import *

from lexmill.core.errors import InputError

# The columns of a template, which has a row for each text and each fixed token.
TOKEN = declare(int_t, 0)  # an id; or for text 0 and 1, -1 and -2
TYPE_ID = declare(int_t, 1)

Column = cython.struct(ids=pointer[uint32_t], offsets=pointer[int64_t])


@cython.final
@cython.cclass
class Rows:
    """Texts or pairs, from one or two `IdBatch`es, truncated to `room` ids, in a template."""

    batches: list[Any]
    columns = declare(Column[2])
    paired: bint
    template: cython.const[int64_t][:, ::1]
    room: int64_t
    count: intp_t
    shortest = declare(int64_t, visibility="readonly")
    longest = declare(int64_t, visibility="readonly")

    def __init__(self, batches: list[Any], template: Any, room: int) -> None:
        self.batches = batches
        self.paired = len(batches) > 1
        self.template = template
        self.room = room
        self.count = len(batches[0])
        index: intp_t
        for index in range(2):
            batch = batches[index * self.paired]
            self.columns[index].ids = cast(pointer[uint32_t], address_of(batch.ids))
            offsets = cast(pointer[int64_t], address_of(batch.offsets))
            self.columns[index].offsets = offsets
        kept = declare(int64_t[2])
        for index in range(self.count):
            length = self.measure(index, kept)
            self.shortest = min(self.shortest, length) if index else length
            self.longest = max(self.longest, length)

    def padded(self, width: int64_t, pad_id: int64_t, on_left: bint) -> tuple[Any, Any, Any]:
        """The ids, the mask and the type ids."""
        if width < self.longest:
            raise InputError("the rows are longer than the arrays are wide")
        shape = self.count, width
        arrays = np.empty(shape, np.int64), np.zeros(shape, np.int64), np.zeros(shape, np.int64)
        ids = cast(pointer[int64_t], address_of(arrays[0]))
        mask = cast(pointer[int64_t], address_of(arrays[1]))
        types = cast(pointer[int64_t], address_of(arrays[2]))
        kept = declare(int64_t[2])
        row: intp_t
        for row in range(self.count):
            length = self.measure(row, kept)
            start: int64_t = row * width + (width - length if on_left else 0)
            _fill(ids + row * width + (0 if on_left else length), width - length, pad_id)
            _fill(mask + start, length, 1)
            self.write(row, kept, ids + start, types + start)
        return arrays

    @cython.cfunc
    @cython.exceptval(check=False)
    def measure(self, row: intp_t, kept: pointer[int64_t]) -> int64_t:
        """The row's length. The longer of a pair shrinks first, and gets the odd token."""
        first = self.columns[0].offsets[row + 1] - self.columns[0].offsets[row]
        second = self.columns[1].offsets[row + 1] - self.columns[1].offsets[row]
        second *= self.paired
        shorter = min(first, second, self.room // 2)
        longer = min(max(first, second), self.room - shorter)
        kept[0] = longer if first > second else shorter
        kept[1] = shorter if first > second else longer
        length: int64_t = 0
        part: intp_t
        for part in range(self.template.shape[0]):
            token = self.template[part, TOKEN]
            length += 1 if token >= 0 else kept[~token]
        return length

    @cython.cfunc
    @cython.exceptval(check=False)
    def write(
        self, row: intp_t, kept: pointer[int64_t], ids: pointer[int64_t], types: pointer[int64_t]
    ) -> void:
        part: intp_t
        index: intp_t
        for part in range(self.template.shape[0]):
            token = self.template[part, TOKEN]
            size: int64_t = 1 if token >= 0 else kept[~token]
            if token >= 0:
                ids[0] = token
            else:
                column: Column = self.columns[~token]
                source = column.ids + column.offsets[row]
                for index in range(size):
                    ids[index] = source[index]
            # Pages of zeros that are never written cost nothing.
            if self.template[part, TYPE_ID]:
                _fill(types, size, self.template[part, TYPE_ID])
            ids += size
            types += size


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _fill(out: pointer[int64_t], count: int64_t, value: int64_t) -> void:
    index: intp_t
    for index in range(count):
        out[index] = value
