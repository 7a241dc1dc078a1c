"""A CSR matrix in the making. It ends up in the memory in which it was gathered."""

from __future__ import annotations

from typing import Any

import cython
from cython.cimports.lexmill.scanner.kernels.buffer import (
    Buffer,
    address_of,
    int32_buffer,
    int64_buffer,
)
from cython.cimports.lexmill.scanner.kernels.layout import leading_zeros
from cython.cimports.lexmill.scanner.kernels.signals import heed_signals
from cython.cimports.lexmill.vectors.kernels.layout import (
    COLUMN_SHIFT,
    FEW_COLUMNS,
    NO_ENTRY,
    WIDEST_DIGIT,
    ColumnHistogram,
    FewColumns,
)
from cython.cimports.libc.stdint import int32_t, int64_t, uint32_t
from cython.cimports.libc.string import memcpy, memset


class Rows:
    """Row r is `entries[offsets[r]:offsets[r + 1]]`. An entry has a column above a count.

    Rows are gathered, then sorted, then squeezed, and then finished.
    """

    def __init__(self, entries: cython.Py_ssize_t = 0, rows: cython.Py_ssize_t = 0) -> None:
        """The arguments say how much to make room for."""
        self.entries = int64_buffer(entries)
        self.offsets = int64_buffer(rows + 1)
        self.offsets.zeros(1)

    def __len__(self) -> int:
        return self.offsets.size - 1

    def end_row(self) -> cython.int:
        end: int64_t = self.entries.size
        return self.offsets.append(cython.address(end), 1)

    def extend(self, other: Rows) -> None:
        count: cython.Py_ssize_t = other.offsets.size - 1
        ends = cython.cast(cython.pointer[int64_t], self.offsets.reserve(count))
        theirs = cython.cast(cython.pointer[int64_t], other.offsets.data) + 1
        self.entries.stretch(other.entries.size)
        row: cython.Py_ssize_t
        with cython.nogil:
            for row in range(count):
                ends[row] = self.entries.size + theirs[row]
            self.entries.append(other.entries.data, other.entries.size)
        self.offsets.size += count

    def sort(self, first: cython.Py_ssize_t, last: cython.Py_ssize_t, columns: Any) -> None:
        """Move what these rows have in column c to the int32 `columns[c]`, or drop it for -1.

        Threads may sort different rows at once.
        """
        self.sort_range(first, last, cython.cast(cython.pointer[int32_t], address_of(columns)))

    def sort_range(
        self,
        first: cython.Py_ssize_t,
        last: cython.Py_ssize_t,
        columns: cython.pointer[cython.const[int32_t]],
    ) -> cython.int:
        """As `sort`; without `columns`, nothing is moved."""
        offsets = cython.cast(cython.pointer[int64_t], self.offsets.data)
        scratch: Buffer = int64_buffer(FEW_COLUMNS)
        row: cython.Py_ssize_t
        index: cython.Py_ssize_t
        with cython.nogil:
            for row in range(first, last):
                entries = cython.cast(cython.pointer[int64_t], self.entries.data) + offsets[row]
                size: cython.Py_ssize_t = offsets[row + 1] - offsets[row]
                moved = cython.cast(cython.pointer[int64_t], scratch.reserve(size))
                kept: cython.Py_ssize_t = 0
                for index in range(size):
                    column: int64_t = entries[index] >> COLUMN_SHIFT
                    column = columns[column] if columns else column
                    count: uint32_t = entries[index]
                    moved[kept] = max(column, 0) << COLUMN_SHIFT | count
                    kept += column >= 0
                if kept <= FEW_COLUMNS:
                    _sort_few(moved, entries, kept)
                else:
                    _sort_many(moved, entries, kept)
                for index in range(kept, size):
                    entries[index] = NO_ENTRY
        return 0

    def squeeze(self) -> None:
        """Close the holes that sorting left, and add up a row's entries in the same column."""
        entries = cython.cast(cython.pointer[int64_t], self.entries.data)
        ends = cython.cast(cython.pointer[int64_t], self.offsets.data) + 1
        size: cython.Py_ssize_t = 0
        start: int64_t = 0
        row: cython.Py_ssize_t
        index: cython.Py_ssize_t
        with cython.nogil:
            for row in range(self.offsets.size - 1):
                total: int64_t = NO_ENTRY
                for index in range(start, ends[row]):
                    entry: int64_t = entries[index]
                    if entry == NO_ENTRY:
                        break
                    same: int64_t = (entry ^ total) >> COLUMN_SHIFT == 0
                    total = entry + (cython.cast(uint32_t, total) & -same)
                    size += 1 - same
                    entries[size - 1] = total
                start = ends[row]
                ends[row] = size
        self.entries.size = size

    def finish(self) -> tuple[Any, Any, Any]:
        """The int64 counts, int32 columns and int64 row offsets."""
        entries = cython.cast(cython.pointer[int64_t], self.entries.data)
        size: cython.Py_ssize_t = self.entries.size
        indices: Buffer = int32_buffer(size)
        indices.size = size
        columns = cython.cast(cython.pointer[int32_t], indices.data)
        index: cython.Py_ssize_t
        with cython.nogil:
            for index in range(size):
                columns[index] = entries[index] >> COLUMN_SHIFT
                entries[index] = cython.cast(uint32_t, entries[index])
        return self.entries.finish(), indices.finish(), self.offsets.finish()


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _sort_few(
    entries: cython.pointer[int64_t], out: cython.pointer[int64_t], count: cython.int
) -> cython.void:
    """Count the entries that go before each: more steps than insertion, but none mispredicts."""
    columns = cython.declare(FewColumns)
    index: cython.int
    other: cython.int
    for index in range(count):
        columns[index] = entries[index] >> COLUMN_SHIFT
    for index in range(count):
        place: cython.int = 0
        for other in range(count):
            place += columns[other] < columns[index] + (other < index)
        out[place] = entries[index]


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def _sort_many(
    entries: cython.pointer[int64_t], out: cython.pointer[int64_t], count: cython.Py_ssize_t
) -> cython.int:
    """A radix sort by column, from the lowest digit up. `entries` is overwritten."""
    seen: int64_t = cython.cast(int64_t, 1) << COLUMN_SHIFT
    index: cython.Py_ssize_t
    for index in range(count):
        seen |= entries[index]
    bits: cython.int = 64 - COLUMN_SHIFT - leading_zeros(seen)
    widest: cython.int = min(max(65 - leading_zeros(count), 7), WIDEST_DIGIT)
    passes: cython.int = (bits + widest - 1) // widest
    width: cython.int = (bits + passes - 1) // passes
    mask: int64_t = (1 << width) - 1
    places = cython.declare(ColumnHistogram)
    source: cython.pointer[int64_t] = entries
    target: cython.pointer[int64_t] = out
    work: cython.Py_ssize_t = 0
    step: cython.int
    for step in range(passes):
        heed_signals(cython.address(work), 4 * count)
        shift: cython.int = COLUMN_SHIFT + step * width
        memset(places, 0, (mask + 1) * cython.sizeof(int64_t))
        for index in range(count):
            places[source[index] >> shift & mask] += 1
        total: int64_t = 0
        for index in range(mask + 1):
            size: int64_t = places[index]
            places[index] = total
            total += size
        for index in range(count):
            entry: int64_t = source[index]
            place: int64_t = places[entry >> shift & mask]
            places[entry >> shift & mask] = place + 1
            target[place] = entry
        source, target = target, source
    if source != out:
        memcpy(out, source, count * cython.sizeof(int64_t))
    return 0
