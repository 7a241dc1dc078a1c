"""Finds line ends and quotes, faster than NumPy's compare and gather, and without its import."""

from typing import Any

import cython
from cython import address, bint, cast
from cython.cimports.cpython import array
from cython.cimports.cpython.object import Py_SIZE
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.libc.string import memchr


def has_byte(data: cython.const[uint8_t][::1], byte: uint8_t) -> bool:
    return len(data) > 0 and _find(byte, address(data[0]), 0, len(data)) < len(data)


def lines_outside_quotes(
    data: cython.const[uint8_t][::1],
    ends: cython.const[int64_t][::1],
    separator: uint8_t,
    mark: uint8_t,
) -> Any:
    """The indexes of the line ends outside quotes, up to a quote that is not at a cell's edge.

    Quotes open and close by turns, and a doubled one is a closing quote beside an opening one.
    """
    found: array.array = array.array("q")
    if not len(ends):
        return found
    first = address(data[0])
    size = len(data)
    quote = _find(mark, first, 0, size)
    is_open: bint = False
    line: intp_t
    for line in range(len(ends)):
        while quote < ends[line]:
            outer: uint8_t = first[quote + 1 if is_open else max(quote - 1, 0)]
            if outer not in (separator, mark, ord("\n"), ord("\r")):
                return found
            is_open = not is_open
            quote = _find(mark, first, quote + 1, size)
        if not is_open:
            _append(found, line)
    return found


def line_ends(data: cython.const[uint8_t][::1]) -> Any:
    """The position of the last byte of each `\\n`, `\\r\\n` and `\\r`."""
    found: array.array = array.array("q")
    size = len(data)
    if not size:
        return found
    first = address(data[0])
    feed = _find(ord("\n"), first, 0, size)
    carriage = _find(ord("\r"), first, 0, size)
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
def _find(byte: uint8_t, data: bytes_t, start: intp_t, end: intp_t) -> intp_t:
    """`end` if there is no such byte."""
    match = cast(bytes_t, memchr(data + start, byte, end - start))
    return match - data if match else end


@cython.cfunc
@cython.inline
@cython.exceptval(-1)
def _append(found: array.array, position: intp_t) -> int_t:
    count = Py_SIZE(found)
    array.resize_smart(found, count + 1)
    found.data.as_longlongs[count] = position
    return 0
