"""The growing array that kernels write their results into."""

from typing import Any

import cython
import numpy as np
from cython import NULL, address, cast, declare, p_void, pointer, void
from cython.cimports.cpython.buffer import PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from cython.cimports.lexmill.core.structs import *
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.libc.stdlib import free, malloc
from cython.cimports.libc.string import memcpy, memset

SMALL_BYTES = declare(intp_t, 1 << 14)
UINT8 = declare(object, np.dtype(np.uint8))
INT32 = declare(object, np.dtype(np.int32))
INT64 = declare(object, np.dtype(np.int64))
_empty = declare(object, np.empty)


class Buffer:
    """`size` items at `data`, usable without the GIL. `int64s` and its kin are that place, typed.

    Write at what `reserve` returns, then add to `size`. Large buffers take their memory from
    NumPy, because it asks for huge pages, and because the result then needs no copy.
    """

    def __init__(self, dtype: Any, capacity: intp_t = 0) -> None:
        self.dtype = dtype if isinstance(dtype, np.dtype) else np.dtype(dtype)
        self.item_size = self.dtype.itemsize
        _reallocate(self, capacity)

    def __dealloc__(self) -> None:
        if self.capacity * self.item_size <= SMALL_BYTES:
            free(self.data)

    def reserve(self, count: intp_t) -> p_void:
        """Make room for `count` more items, and return the place of the first."""
        if self.size + count > self.capacity:
            with cython.gil:
                _reallocate(self, max(self.size + count, 2 * self.capacity))
        return self.data + self.size * self.item_size

    def reserve_int32s(self, count: intp_t) -> pointer[int32_t]:
        return cast(pointer[int32_t], self.reserve(count))

    def reserve_uint32s(self, count: intp_t) -> pointer[uint32_t]:
        return cast(pointer[uint32_t], self.reserve(count))

    def reserve_int64s(self, count: intp_t) -> pointer[int64_t]:
        return cast(pointer[int64_t], self.reserve(count))

    def stretch(self, count: intp_t) -> None:
        """Make room where the items lie, for a result that is written once and may get huge.

        Doubling would touch up to three times the memory, and first touches can cost the most.
        """
        if self.array is None:
            self.reserve(count)
        elif self.size + count > self.capacity:
            capacity = self.size + max(count, self.size // 4)
            self.array.resize(capacity + SLACK // self.item_size + 1, refcheck=False)
            _point_at(self, address_of(self.array))
            self.capacity = capacity

    def zeros(self, count: intp_t) -> p_void:
        """Append zeros, and return the place of the first."""
        first = memset(self.reserve(count), 0, count * self.item_size)
        self.size += count
        return first

    def append(self, items: cython.p_const_void, count: intp_t) -> int_t:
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
            _point_at(self, NULL)
            self.capacity = -1
        self.size = 0
        return array


@cython.cfunc
def _reallocate(buffer: Buffer, capacity: intp_t) -> void:
    array = None
    data: p_void
    if capacity * buffer.item_size <= SMALL_BYTES:
        data = malloc(capacity * buffer.item_size + SLACK)
        if data == NULL:
            raise MemoryError
    else:
        array = _empty(capacity + SLACK // buffer.item_size + 1, buffer.dtype)
        data = address_of(array)
    if buffer.size:
        memcpy(data, buffer.data, buffer.size * buffer.item_size)
    if buffer.array is None:
        free(buffer.data)
    _point_at(buffer, data)
    buffer.array = array
    buffer.capacity = capacity


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _point_at(buffer: Buffer, data: p_void) -> void:
    buffer.data = cast(pointer[uint8_t], data)
    buffer.int32s = cast(pointer[int32_t], data)
    buffer.uint32s = cast(pointer[uint32_t], data)
    buffer.int64s = cast(pointer[int64_t], data)


def new_buffer(dtype: Any, item_size: intp_t, capacity: intp_t) -> Buffer:
    """`Buffer(dtype, capacity)` at a fifth of the cost, which counts when a text is short."""
    buffer: Buffer = Buffer.__new__(Buffer)
    buffer.dtype = dtype
    buffer.item_size = item_size
    _reallocate(buffer, capacity)
    return buffer


def bytes_buffer(capacity: intp_t) -> Buffer:
    return new_buffer(UINT8, 1, capacity)


def int32_buffer(capacity: intp_t) -> Buffer:
    return new_buffer(INT32, 4, capacity)


def int64_buffer(capacity: intp_t) -> Buffer:
    return new_buffer(INT64, 8, capacity)


def address_of(array: Any) -> p_void:
    """Where a contiguous array's items lie, for as long as the caller holds it."""
    view = declare(cython.Py_buffer)
    PyObject_GetBuffer(array, address(view), PyBUF_SIMPLE)
    first = view.buf
    PyBuffer_Release(address(view))
    return first
