"""The three arrays of a CSR matrix: built row by row or from postings, and weighted."""

from __future__ import annotations

from typing import Any

import cython
import numpy as np
from cython import address, bint, cast, declare, pointer, sizeof, void
from cython.cimports.lexmill.core._buffer import Buffer, address_of, int32_buffer, int64_buffer
from cython.cimports.lexmill.core._signals import check_signals
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.vectors.structs import *
from cython.cimports.libc.math import log, sqrt
from cython.cimports.libc.string import memcpy, memset

FLOAT64 = declare(object, np.dtype(np.float64))


class CsrBuilder:
    """Row r is `entries[offsets[r]:offsets[r + 1]]`. An entry has a column above a count.

    Rows are gathered, sorted, compacted and finished, all in the same memory.
    """

    def __init__(self, entries: intp_t = 0, rows: intp_t = 0) -> None:
        """The arguments say how much to make room for."""
        self.entries = int64_buffer(entries)
        self.offsets = int64_buffer(rows + 1)
        self.offsets.zeros(1)

    def __len__(self) -> int:
        return self.offsets.size - 1

    def end_row(self) -> int_t:
        end: int64_t = self.entries.size
        return self.offsets.append(address(end), 1)

    def expect(self, sample: CsrBuilder, row_count: int) -> None:
        """Make room for so many rows like these. Untouched memory is free, and growing is slow."""
        if 0 < len(sample) < row_count:
            self.entries.reserve(min(2 * sample.entries.size * row_count // len(sample), 1 << 26))

    def extend(self, other: CsrBuilder) -> None:
        count = other.offsets.size - 1
        ends = self.offsets.reserve_int64s(count)
        theirs = other.offsets.int64s + 1
        self.entries.stretch(other.entries.size)
        row: intp_t
        with cython.nogil:
            for row in range(count):
                ends[row] = self.entries.size + theirs[row]
            self.entries.append(other.entries.data, other.entries.size)
        self.offsets.size += count

    def sort(self, first: intp_t, last: intp_t, columns: Any) -> None:
        """Move what these rows have in column c to the int32 `columns[c]`, or drop it for -1.

        Threads may sort different rows at once.
        """
        self.sort_range(first, last, cast(pointer[int32_t], address_of(columns)))

    def sort_range(self, first: intp_t, last: intp_t, columns: pointer[int32_t]) -> int_t:
        """As `sort`; without `columns`, nothing is moved."""
        offsets = self.offsets.int64s
        scratch: Buffer = int64_buffer(FEW_COLUMNS)
        row: intp_t
        index: intp_t
        with cython.nogil:
            for row in range(first, last):
                entries = self.entries.int64s + offsets[row]
                size: intp_t = offsets[row + 1] - offsets[row]
                moved = scratch.reserve_int64s(size)
                kept: intp_t = 0
                for index in range(size):
                    column = entries[index] >> COLUMN_SHIFT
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

    def compact(self) -> None:
        """Close the holes that sorting left, and add up a row's entries in the same column."""
        entries = self.entries.int64s
        ends = self.offsets.int64s + 1
        size: intp_t = 0
        start: int64_t = 0
        row: intp_t
        index: intp_t
        with cython.nogil:
            for row in range(self.offsets.size - 1):
                total: int64_t = NO_ENTRY
                for index in range(start, ends[row]):
                    entry: int64_t = entries[index]
                    if entry == NO_ENTRY:
                        break
                    same: int64_t = (entry ^ total) >> COLUMN_SHIFT == 0
                    total = entry + (cast(uint32_t, total) & -same)
                    size += 1 - same
                    entries[size - 1] = total
                start = ends[row]
                ends[row] = size
        self.entries.size = size

    def finish(self) -> tuple[Any, Any, Any]:
        """The int64 counts, int32 columns and int64 row offsets."""
        entries = self.entries.int64s
        size = self.entries.size
        indices: Buffer = int32_buffer(size)
        indices.size = size
        columns = indices.int32s
        index: intp_t
        with cython.nogil:
            for index in range(size):
                columns[index] = entries[index] >> COLUMN_SHIFT
                entries[index] = cast(uint32_t, entries[index])
        return self.entries.finish(), indices.finish(), self.offsets.finish()


def transpose(term_array: Any, posting_array: Any, column_array: Any, row_count: intp_t) -> Any:
    """What `CsrBuilder.finish` gives, from each term's postings, by a counting sort.

    `term_array` is as `NgramCounter` makes it. Term t goes to the int32 `column_array[t]`, or
    nowhere if that is negative. A row's columns come in the order of their terms.
    """
    terms = cast(pointer[TermCounts], address_of(term_array))
    postings = cast(pointer[Posting], address_of(posting_array))
    columns = cast(pointer[int32_t], address_of(column_array))
    term_count = len(column_array)
    offset_buffer: Buffer = int64_buffer(row_count + 2)
    # Shifted, so that filling a row moves its cursor to where the next row begins.
    cursors = cast(pointer[int64_t], offset_buffer.zeros(row_count + 2)) + 1
    work: intp_t = 0
    term: intp_t
    index: intp_t
    with cython.nogil:
        for term in range(term_count):
            check_signals(address(work), terms[term].df)
            own = postings + terms[term].first_posting
            for index in range(terms[term].df if columns[term] >= 0 else 0):
                cursors[own[index].row + 1] += 1
        for index in range(row_count):
            cursors[index + 1] += cursors[index]

    count_buffer: Buffer = int64_buffer(cursors[row_count])
    index_buffer: Buffer = int32_buffer(cursors[row_count])
    count_buffer.size = index_buffer.size = cursors[row_count]
    counts = count_buffer.int64s
    indices = index_buffer.int32s
    with cython.nogil:
        for term in range(term_count):
            check_signals(address(work), terms[term].df)
            own = postings + terms[term].first_posting
            column = columns[term]
            for index in range(terms[term].df if column >= 0 else 0):
                place = cursors[own[index].row]
                cursors[own[index].row] = place + 1
                counts[place] = own[index].count
                indices[place] = column
    offset_buffer.size = row_count + 1
    return count_buffer.finish(), index_buffer.finish(), offset_buffer.finish()


def apply_tfidf(arrays: tuple[Any, Any, Any], idf_array: Any, sublinear: bint, norm: int_t) -> Any:
    """TF-IDF in place of CSR's counts. `norm` is 1 or 2 for L1 or L2, or 0 for none."""
    count_array, index_array, offset_array = arrays
    counts = cast(pointer[int64_t], address_of(count_array))
    weights = cast(pointer[float64_t], counts)
    indices = cast(pointer[int32_t], address_of(index_array))
    offsets = cast(pointer[int64_t], address_of(offset_array))
    idf = cast(pointer[float64_t], address_of(idf_array))
    row_count = len(offset_array) - 1
    work: intp_t = 0
    row: intp_t
    place: intp_t
    with cython.nogil:
        for row in range(row_count):
            check_signals(address(work), offsets[row + 1] - offsets[row])
            total: float64_t = 0
            for place in range(offsets[row], offsets[row + 1]):
                weight: float64_t = counts[place]
                weight = (log(weight) + 1 if sublinear else weight) * idf[indices[place]]
                weights[place] = weight
                total += weight * weight if norm == 2 else weight
            if norm and total > 0:
                total = sqrt(total) if norm == 2 else total
                for place in range(offsets[row], offsets[row + 1]):
                    weights[place] /= total
    return count_array.view(FLOAT64)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _sort_few(entries: pointer[int64_t], out: pointer[int64_t], count: int_t) -> void:
    """A rank sort: more steps than insertion sort, but no branch to mispredict."""
    columns = declare(FewColumns)
    index: int_t
    other: int_t
    for index in range(count):
        columns[index] = entries[index] >> COLUMN_SHIFT
    for index in range(count):
        place: int_t = 0
        for other in range(count):
            place += columns[other] < columns[index] + (other < index)
        out[place] = entries[index]


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def _sort_many(entries: pointer[int64_t], out: pointer[int64_t], count: intp_t) -> int_t:
    """An LSD radix sort by column. `entries` is overwritten."""
    seen = cast(int64_t, 1) << COLUMN_SHIFT
    index: intp_t
    for index in range(count):
        seen |= entries[index]
    bits: int_t = 64 - COLUMN_SHIFT - leading_zeros(seen)
    widest: int_t = min(max(65 - leading_zeros(count), 7), WIDEST_DIGIT)
    passes: int_t = (bits + widest - 1) // widest
    width: int_t = (bits + passes - 1) // passes
    mask: int64_t = (1 << width) - 1
    places = declare(ColumnHistogram)
    source = entries
    target = out
    work: intp_t = 0
    step: int_t
    for step in range(passes):
        check_signals(address(work), 4 * count)
        shift = COLUMN_SHIFT + step * width
        memset(places, 0, (mask + 1) * sizeof(int64_t))
        for index in range(count):
            places[source[index] >> shift & mask] += 1
        total: int64_t = 0
        for index in range(mask + 1):
            size = places[index]
            places[index] = total
            total += size
        for index in range(count):
            entry = source[index]
            place = places[entry >> shift & mask]
            places[entry >> shift & mask] = place + 1
            target[place] = entry
        source, target = target, source
    if source != out:
        memcpy(out, source, count * sizeof(int64_t))
    return 0
