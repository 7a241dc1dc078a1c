"""CSR's arrays: made from each term's list of entries, and weighed."""

from typing import Any

import cython
import numpy as np
from cython.cimports.lexmill.scanner.kernels.buffer import (
    Buffer,
    address_of,
    int32_buffer,
    int64_buffer,
)
from cython.cimports.lexmill.scanner.kernels.signals import heed_signals
from cython.cimports.lexmill.vectors.kernels.layout import Entry
from cython.cimports.libc.math import log, sqrt
from cython.cimports.libc.stdint import int32_t, int64_t

FLOAT64 = cython.declare(object, np.dtype(np.float64))


def to_rows(
    figure_array: Any, entry_array: Any, column_array: Any, row_count: cython.Py_ssize_t
) -> Any:
    """CSR's int64 counts, int32 columns and int64 row offsets.

    `figure_array` is as `GramCounter` makes it. Term t goes to the int32 `column_array[t]`, or
    nowhere if that is negative. A row's columns come in the order of their terms.
    """
    figures = cython.cast(cython.pointer[int64_t], address_of(figure_array))
    entries = cython.cast(cython.pointer[Entry], address_of(entry_array))
    columns = cython.cast(cython.pointer[int32_t], address_of(column_array))
    term_count: cython.Py_ssize_t = len(column_array)
    offset_buffer: Buffer = int64_buffer(row_count + 2)
    # Shifted, so that filling a row moves its cursor to where the next row begins.
    cursors = cython.cast(cython.pointer[int64_t], offset_buffer.zeros(row_count + 2)) + 1
    work: cython.Py_ssize_t = 0
    term: cython.Py_ssize_t
    index: cython.Py_ssize_t
    with cython.nogil:
        for term in range(term_count):
            heed_signals(cython.address(work), figures[3 * term + 1])
            own: cython.pointer[Entry] = entries + figures[3 * term + 2]
            for index in range(figures[3 * term + 1] if columns[term] >= 0 else 0):
                cursors[own[index].row + 1] += 1
        for index in range(row_count):
            cursors[index + 1] += cursors[index]

    count_buffer: Buffer = int64_buffer(cursors[row_count])
    index_buffer: Buffer = int32_buffer(cursors[row_count])
    count_buffer.size = index_buffer.size = cursors[row_count]
    counts = cython.cast(cython.pointer[int64_t], count_buffer.data)
    indices = cython.cast(cython.pointer[int32_t], index_buffer.data)
    with cython.nogil:
        for term in range(term_count):
            heed_signals(cython.address(work), figures[3 * term + 1])
            own = entries + figures[3 * term + 2]
            column: int32_t = columns[term]
            for index in range(figures[3 * term + 1] if column >= 0 else 0):
                place: int64_t = cursors[own[index].row]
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
    sublinear: cython.bint,
    norm: cython.int,
) -> Any:
    """TF-IDF in place of CSR's counts. `norm` is 1 or 2 for L1 or L2, or 0 for none."""
    counts = cython.cast(cython.pointer[int64_t], address_of(count_array))
    weights = cython.cast(cython.p_double, counts)
    indices = cython.cast(cython.pointer[int32_t], address_of(index_array))
    offsets = cython.cast(cython.pointer[int64_t], address_of(offset_array))
    idf = cython.cast(cython.p_double, address_of(idf_array))
    row_count: cython.Py_ssize_t = len(offset_array) - 1
    work: cython.Py_ssize_t = 0
    row: cython.Py_ssize_t
    place: cython.Py_ssize_t
    with cython.nogil:
        for row in range(row_count):
            heed_signals(cython.address(work), offsets[row + 1] - offsets[row])
            total: cython.double = 0
            for place in range(offsets[row], offsets[row + 1]):
                weight: cython.double = counts[place]
                weight = (log(weight) + 1 if sublinear else weight) * idf[indices[place]]
                weights[place] = weight
                total += weight * weight if norm == 2 else weight
            if norm and total > 0:
                total = sqrt(total) if norm == 2 else total
                for place in range(offsets[row], offsets[row + 1]):
                    weights[place] /= total
    return count_array.view(FLOAT64)
