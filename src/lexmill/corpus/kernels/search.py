"""Where a byte occurs, faster than NumPy's compare and gather, and without its import."""

from typing import Any

import cython
from cython.cimports.cpython import array
from cython.cimports.cpython.object import Py_SIZE
from cython.cimports.libc.string import memchr


def positions(data: cython.const[cython.uchar][::1], byte: cython.uchar) -> Any:
    found: array.array = array.array("q")
    size: cython.Py_ssize_t = len(data)
    if not size:
        return found
    first: cython.p_const_uchar = cython.address(data[0])
    position: cython.Py_ssize_t = _find(byte, first, 0, size)
    while position < size:
        _append(found, position)
        position = _find(byte, first, position + 1, size)
    return found


def line_ends(data: cython.const[cython.uchar][::1]) -> Any:
    """The position of the last byte of each `\\n`, `\\r\\n` and `\\r`."""
    found: array.array = array.array("q")
    size: cython.Py_ssize_t = len(data)
    if not size:
        return found
    first: cython.p_const_uchar = cython.address(data[0])
    feed: cython.Py_ssize_t = _find(ord("\n"), first, 0, size)
    carriage: cython.Py_ssize_t = _find(ord("\r"), first, 0, size)
    while min(feed, carriage) < size:
        if feed < carriage:
            _append(found, feed)
            feed = _find(ord("\n"), first, feed + 1, size)
        else:
            if carriage + 1 != feed or feed == size:
                _append(found, carriage)
            carriage = _find(ord("\r"), first, carriage + 1, size)
    return found


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _find(
    byte: cython.uchar, data: cython.p_const_uchar, start: cython.Py_ssize_t, end: cython.Py_ssize_t
) -> cython.Py_ssize_t:
    """`end` if there is no such byte."""
    match = cython.cast(cython.p_const_uchar, memchr(data + start, byte, end - start))
    return match - data if match else end


@cython.cfunc
@cython.inline
@cython.exceptval(-1)
def _append(found: array.array, position: cython.Py_ssize_t) -> cython.int:
    count: cython.Py_ssize_t = Py_SIZE(found)
    array.resize_smart(found, count + 1)
    found.data.as_longlongs[count] = position
    return 0
