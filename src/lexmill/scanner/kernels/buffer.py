"""The growing array that kernels write their results into."""

from typing import Any

import cython
import numpy as np
from cython.cimports.cpython.buffer import PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from cython.cimports.lexmill.scanner.kernels.layout import SLACK
from cython.cimports.libc.stdlib import free, malloc
from cython.cimports.libc.string import memcpy, memset

SMALL_BYTES = cython.declare(cython.Py_ssize_t, 1 << 14)
UINT8 = cython.declare(object, np.dtype(np.uint8))
INT32 = cython.declare(object, np.dtype(np.int32))
INT64 = cython.declare(object, np.dtype(np.int64))
_empty = cython.declare(object, np.empty)


class Buffer:
    """`size` items at `data`, usable without the GIL.

    Write at what `reserve` returns, then add to `size`. Large buffers take their memory from
    NumPy, because it asks for huge pages, and because the result then needs no copy.
    """

    def __init__(self, dtype: Any, capacity: cython.Py_ssize_t = 0) -> None:
        self.dtype = dtype if isinstance(dtype, np.dtype) else np.dtype(dtype)
        self.item_size = self.dtype.itemsize
        _reallocate(self, capacity)

    def __dealloc__(self) -> None:
        if self.capacity * self.item_size <= SMALL_BYTES:
            free(self.data)

    def reserve(self, count: cython.Py_ssize_t) -> cython.p_void:
        """Make room for `count` more items, and return the place of the first."""
        if self.size + count > self.capacity:
            with cython.gil:
                _reallocate(self, max(self.size + count, 2 * self.capacity))
        return self.data + self.size * self.item_size

    def stretch(self, count: cython.Py_ssize_t) -> None:
        """Make room where the items lie, for a result that is written once and may get huge.

        Doubling would touch up to three times the memory, and first touches can cost the most.
        """
        if self.array is None:
            self.reserve(count)
        elif self.size + count > self.capacity:
            capacity: cython.Py_ssize_t = self.size + max(count, self.size // 4)
            self.array.resize(capacity + SLACK // self.item_size + 1, refcheck=False)
            self.data = cython.cast(cython.p_uchar, address_of(self.array))
            self.capacity = capacity

    def zeros(self, count: cython.Py_ssize_t) -> cython.p_void:
        """Append zeros, and return the place of the first."""
        first: cython.p_void = memset(self.reserve(count), 0, count * self.item_size)
        self.size += count
        return first

    def append(self, items: cython.p_const_void, count: cython.Py_ssize_t) -> cython.int:
        memcpy(self.reserve(count), items, count * self.item_size)
        self.size += count
        return 0

    def finish(self) -> Any:
        """Hand over the items as an array, and be empty again."""
        array = self.array
        if array is None:
            array = _empty(self.size, self.dtype)
            memcpy(address_of(array), self.data, self.size * self.item_size)
        else:
            array.resize(self.size, refcheck=False)
            self.array = None
            self.data = cython.NULL
            self.capacity = -1
        self.size = 0
        return array


@cython.cfunc
def _reallocate(buffer: Buffer, capacity: cython.Py_ssize_t) -> cython.void:
    array = None
    data: cython.p_void
    if capacity * buffer.item_size <= SMALL_BYTES:
        data = malloc(capacity * buffer.item_size + SLACK)
        if data == cython.NULL:
            raise MemoryError
    else:
        array = _empty(capacity + SLACK // buffer.item_size + 1, buffer.dtype)
        data = address_of(array)
    if buffer.size:
        memcpy(data, buffer.data, buffer.size * buffer.item_size)
    if buffer.array is None:
        free(buffer.data)
    buffer.data = cython.cast(cython.p_uchar, data)
    buffer.array = array
    buffer.capacity = capacity


def new_buffer(dtype: Any, item_size: cython.Py_ssize_t, capacity: cython.Py_ssize_t) -> Buffer:
    """`Buffer(dtype, capacity)` at a fifth of the cost, which counts when a text is short."""
    buffer: Buffer = Buffer.__new__(Buffer)
    buffer.dtype = dtype
    buffer.item_size = item_size
    _reallocate(buffer, capacity)
    return buffer


def bytes_buffer(capacity: cython.Py_ssize_t) -> Buffer:
    return new_buffer(UINT8, 1, capacity)


def int32_buffer(capacity: cython.Py_ssize_t) -> Buffer:
    return new_buffer(INT32, 4, capacity)


def int64_buffer(capacity: cython.Py_ssize_t) -> Buffer:
    return new_buffer(INT64, 8, capacity)


def address_of(array: Any) -> cython.p_void:
    """Where a contiguous array's items lie, for as long as the caller holds it."""
    view = cython.declare(cython.Py_buffer)
    PyObject_GetBuffer(array, cython.address(view), PyBUF_SIMPLE)
    address: cython.p_void = view.buf
    PyBuffer_Release(cython.address(view))
    return address
