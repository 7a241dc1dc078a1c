"""Builds a CSR matrix from the column of each token, a row at a time."""

from typing import Any

import cython
from cython.cimports.lexmill.scanner.kernels.buffer import int32_buffer, int64_buffer
from cython.cimports.lexmill.scanner.kernels.layout import leading_zeros
from cython.cimports.lexmill.vectors.kernels.layout import FEW_COLUMNS, ColumnHistogram
from cython.cimports.libc.stdint import int32_t, int64_t
from cython.cimports.libc.string import memset


class RowBuilder:
    """`expected` is a guess, best on the high side, at the number of cells that are not zero."""

    def __init__(self, column_count: cython.Py_ssize_t, expected: cython.Py_ssize_t) -> None:
        self.column_bits = 64 - leading_zeros(column_count | 1)
        self.counts = int64_buffer(expected)
        self.indices = int32_buffer(expected)
        self.spare = int32_buffer(FEW_COLUMNS)
        self.offsets = int64_buffer(2)
        self.offsets.zeros(1)

    def add_row(self, columns: cython.pointer[int32_t], count: cython.Py_ssize_t) -> cython.int:
        """Negative columns are left out. `columns` is overwritten."""
        kept: cython.Py_ssize_t = 0
        index: cython.Py_ssize_t
        for index in range(count):
            columns[kept] = columns[index]
            kept += columns[index] >= 0
        spare = cython.cast(cython.pointer[int32_t], self.spare.reserve(kept))
        ordered: cython.pointer[int32_t] = _sorted(columns, spare, kept, self.column_bits)

        counts = cython.cast(cython.pointer[int64_t], self.counts.reserve(kept))
        indices = cython.cast(cython.pointer[int32_t], self.indices.reserve(kept))
        last: cython.Py_ssize_t = -1
        previous: int32_t = -1
        run: int64_t = 0
        for index in range(kept):
            same: int64_t = ordered[index] == previous
            previous = ordered[index]
            run = (run & -same) + 1
            last += 1 - same
            counts[last] = run
            indices[last] = previous
        self.counts.size += last + 1
        self.indices.size += last + 1
        end: int64_t = self.counts.size
        return self.offsets.append(cython.address(end), 1)

    def finish(self) -> tuple[Any, ...]:
        """The int64 counts, int32 columns and int64 row offsets."""
        return self.counts.finish(), self.indices.finish(), self.offsets.finish()


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _sorted(
    keys: cython.pointer[int32_t],
    spare: cython.pointer[int32_t],
    count: cython.Py_ssize_t,
    bits: cython.int,
) -> cython.pointer[int32_t]:
    """Sort into one of the two arrays. Rows repeat their keys a lot, so nothing here branches."""
    index: cython.Py_ssize_t
    other: cython.int
    if count <= FEW_COLUMNS:
        for index in range(count):
            place: cython.int = 0
            for other in range(cython.cast(cython.int, count)):
                place += keys[other] < keys[index] + (other < cython.cast(cython.int, index))
            spare[place] = keys[index]
        return spare

    widest: cython.int = min(max(64 - leading_zeros(count), 7), 11)
    passes: cython.int = (bits + widest - 1) // widest
    width: cython.int = (bits + passes - 1) // passes
    mask: int32_t = (1 << width) - 1
    places = cython.declare(ColumnHistogram)
    shift: cython.int = 0
    while shift < bits:
        memset(places, 0, (mask + 2) * cython.sizeof(int64_t))
        for index in range(count):
            places[(keys[index] >> shift & mask) + 1] += 1
        for index in range(mask):
            places[index + 1] += places[index]
        for index in range(count):
            digit: int32_t = keys[index] >> shift & mask
            spare[places[digit]] = keys[index]
            places[digit] += 1
        keys, spare = spare, keys
        shift += width
    return keys
