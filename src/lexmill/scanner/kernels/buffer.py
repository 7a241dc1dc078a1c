"""The growing array that kernels write their results into."""

from typing import Any

import cython
import numpy as np
from cython.cimports.cpython.buffer import PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from cython.cimports.lexmill.scanner.kernels.layout import SLACK
from cython.cimports.libc.string import memcpy

_empty = cython.declare(object, np.empty)
SMALL_BYTES = cython.declare(cython.Py_ssize_t, 4096)


class Buffer:
    """`size` items at `data`, usable without the GIL.

    Write at what `reserve` returns, then add to `size`. The memory is NumPy's, because it asks
    for huge pages, and because the result then needs no copy.
    """

    def __init__(self, dtype: Any, capacity: cython.Py_ssize_t = 0) -> None:
        self.dtype = dtype if isinstance(dtype, np.dtype) else np.dtype(dtype)
        self.item_size = self.dtype.itemsize
        self._reallocate(capacity)

    def reserve(self, count: cython.Py_ssize_t) -> cython.p_void:
        """Make room for `count` more items, and return the place of the first."""
        if self.size + count > self.capacity:
            with cython.gil:
                self._reallocate(max(self.size + count, 2 * self.capacity))
        return self.data + self.size * self.item_size

    def append(self, items: cython.p_const_void, count: cython.Py_ssize_t) -> cython.int:
        memcpy(self.reserve(count), items, count * self.item_size)
        self.size += count
        return 0

    def _reallocate(self, capacity: cython.Py_ssize_t) -> cython.int:
        view = cython.declare(cython.Py_buffer)
        array = _empty(capacity + SLACK // self.item_size, self.dtype)
        PyObject_GetBuffer(array, cython.address(view), PyBUF_SIMPLE)
        if self.size:
            memcpy(view.buf, self.data, self.size * self.item_size)
        self.data = cython.cast(cython.p_uchar, view.buf)
        PyBuffer_Release(cython.address(view))
        self.array = array
        self.capacity = capacity
        return 0

    def finish(self) -> Any:
        """Hand over the items as an array, and be empty again."""
        array = self.array
        if self.capacity * self.item_size < SMALL_BYTES:
            array = array[: self.size]
        else:
            array.resize(self.size, refcheck=False)
        self.size = 0
        self.capacity = -1
        return array
