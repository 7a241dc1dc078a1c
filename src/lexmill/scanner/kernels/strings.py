"""Makes the `str` of a token. Most tokens recur, and finding one costs less than allocating it."""

from typing import Any

import cython
from cython.cimports.cpython.object import PyObject
from cython.cimports.cpython.ref import Py_INCREF, Py_XDECREF
from cython.cimports.lexmill.scanner.kernels.layout import (
    STRING_CACHE_BITS,
    STRING_KEY_BYTES,
    CachedString,
    PyUnicode_DATA,
    PyUnicode_FromKindAndData,
    PyUnicode_New,
    StringCache,
    Text,
)
from cython.cimports.lexmill.scanner.kernels.reader import Reader
from cython.cimports.lexmill.scanner.kernels.tables import Tables
from cython.cimports.lexmill.scanner.kernels.text import view
from cython.cimports.libc.stdint import uint8_t, uint64_t
from cython.cimports.libc.string import memcpy, memset

MULTIPLIER = cython.declare(uint64_t, 0x9E3779B97F4A7C15)
# Shared by all threads, under the GIL.
_cache = cython.declare(StringCache)
_masks = cython.declare(uint8_t[32])
memset(_masks, 0xFF, STRING_KEY_BYTES)


def substring(
    text: cython.pointer[cython.const[Text]], start: cython.Py_ssize_t, end: cython.Py_ssize_t
) -> object:
    """`text[start:end]`, for the view of a `str`."""
    data: cython.p_const_uchar = text.data + start * text.width
    size: cython.Py_ssize_t = (end - start) * text.width
    if size > STRING_KEY_BYTES or (text.length - start) * text.width < STRING_KEY_BYTES:
        return _new_string(text, data, end - start)

    key = cython.declare(uint64_t[2])
    mask = cython.declare(uint64_t[2])
    memcpy(key, data, STRING_KEY_BYTES)
    memcpy(mask, _masks + STRING_KEY_BYTES - size, STRING_KEY_BYTES)
    low: uint64_t = key[0] & mask[0]
    high: uint64_t = key[1] & mask[1]
    shape: uint64_t = size * 8 + text.width
    mixed: uint64_t = (low ^ (high * MULTIPLIER >> 7)) * MULTIPLIER
    slot: cython.pointer[CachedString] = _cache + (mixed >> (64 - STRING_CACHE_BITS))
    if (slot.key[0] ^ low) | (slot.key[1] ^ high) | (slot.shape ^ shape) == 0:
        return cython.cast(object, slot.string)

    string = _new_string(text, data, end - start)
    Py_INCREF(string)
    Py_XDECREF(slot.string)
    slot.key[0] = low
    slot.key[1] = high
    slot.shape = shape
    slot.string = cython.cast(cython.pointer[PyObject], string)
    return string


@cython.cfunc
def _new_string(
    text: cython.pointer[cython.const[Text]], data: cython.p_const_uchar, length: cython.Py_ssize_t
) -> object:
    if not text.ascii or length == 1:
        return PyUnicode_FromKindAndData(text.width, data, length)
    string = PyUnicode_New(length, 0x7F)
    memcpy(PyUnicode_DATA(string), data, length)
    return string


def split(tables: Tables, string: object) -> list[str]:
    """The kept spans of a text, as strings."""
    text: Text = view(string)
    reader: Reader = Reader(tables)
    reader.open(text)
    tokens: list[Any] = []
    index: cython.Py_ssize_t
    while reader.read():
        for index in range(reader.count):
            tokens.append(substring(cython.address(text), reader.starts[index], reader.ends[index]))
    return tokens
