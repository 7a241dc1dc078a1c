"""CSR's arrays: made from each term's list of entries, and weighed."""

from typing import Any

import cython
import numpy as np
from cython import address, bint, cast, declare, pointer
from cython.cimports.lexmill.core._buffer import Buffer, address_of, int32_buffer, int64_buffer
from cython.cimports.lexmill.core._signals import check_signals
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.vectors.structs import Entry
from cython.cimports.libc.math import log, sqrt

FLOAT64 = declare(object, np.dtype(np.float64))


def to_rows(figure_array: Any, entry_array: Any, column_array: Any, row_count: intp_t) -> Any:
    """CSR's int64 counts, int32 columns and int64 row offsets.

    `figure_array` is as `GramCounter` makes it. Term t goes to the int32 `column_array[t]`, or
    nowhere if that is negative. A row's columns come in the order of their terms.
    """
    figures = cast(pointer[int64_t], address_of(figure_array))
    entries = cast(pointer[Entry], address_of(entry_array))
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
            check_signals(address(work), figures[3 * term + 1])
            own = entries + figures[3 * term + 2]
            for index in range(figures[3 * term + 1] if columns[term] >= 0 else 0):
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
            check_signals(address(work), figures[3 * term + 1])
            own = entries + figures[3 * term + 2]
            column = columns[term]
            for index in range(figures[3 * term + 1] if column >= 0 else 0):
                place = cursors[own[index].row]
                cursors[own[index].row] = place + 1
                counts[place] = own[index].count
                indices[place] = column
    offset_buffer.size = row_count + 1
    return count_buffer.finish(), index_buffer.finish(), offset_buffer.finish()


def weigh(
    count_array: Any,
    index_array: Any,
    offset_array: Any,
    idf_array: Any,
    sublinear: bint,
    norm: int_t,
) -> Any:
    """TF-IDF in place of CSR's counts. `norm` is 1 or 2 for L1 or L2, or 0 for none."""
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
                weight = counts[place]
                weight = (log(weight) + 1 if sublinear else weight) * idf[indices[place]]
                weights[place] = weight
                total += weight * weight if norm == 2 else weight
            if norm and total > 0:
                total = sqrt(total) if norm == 2 else total
                for place in range(offsets[row], offsets[row + 1]):
                    weights[place] /= total
    return count_array.view(FLOAT64)
