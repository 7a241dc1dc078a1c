"""Makes the `str` of a token. Most tokens recur, and finding one costs less than allocating it."""

from typing import Any

import cython
from cython.cimports.cpython.list import PyList_New, PyList_SET_ITEM
from cython.cimports.cpython.object import PyObject
from cython.cimports.cpython.ref import Py_INCREF, Py_XDECREF
from cython.cimports.lexmill.scanner.kernels.keys import find_homes
from cython.cimports.lexmill.scanner.kernels.layout import (
    KEY_BYTES,
    STAGED_STRINGS,
    STRING_CACHE_BITS,
    CachedString,
    Key,
    Places,
    PyUnicode_DATA,
    PyUnicode_FromKindAndData,
    PyUnicode_New,
    StringStage,
    Text,
    prefetch,
)
from cython.cimports.lexmill.scanner.kernels.reader import Reader
from cython.cimports.lexmill.scanner.kernels.tables import Tables
from cython.cimports.lexmill.scanner.kernels.text import view
from cython.cimports.libc.stdint import int64_t, uint64_t
from cython.cimports.libc.stdlib import calloc
from cython.cimports.libc.string import memcpy

# For so few tokens, nothing hides the wait for the cache's memory.
FEW = cython.declare(cython.Py_ssize_t, 8)
# Shared by all threads, under the GIL.
_cache = cython.declare(Places)
_cache.count = 1 << STRING_CACHE_BITS
_cache.first = cython.cast(cython.p_char, calloc(_cache.count, cython.sizeof(CachedString)))
if _cache.first == cython.NULL:
    raise MemoryError


@cython.cclass
class Splitting:
    """What `Splitter` inherits, since a call through Python would double a short text's time."""

    tables: Tables
    idle_reader: Reader

    def _set_tables(self, tables: Tables) -> None:
        self.tables = tables
        self.idle_reader = None

    @cython.binding(False)
    def split(self, text: Any) -> list[str]:
        """The tokens, as strings."""
        whole: Text = view(text)
        if self.tables is None:
            raise TypeError("this splitter has no rules; make one with Splitter()")
        reader: Reader = self.idle_reader
        self.idle_reader = None
        if reader is None:
            reader = Reader(self.tables)
        reader.open(whole)
        count: cython.Py_ssize_t = reader.read()
        tokens: list[Any] = _strings(reader, count) if count > FEW else _new_strings(reader, count)
        while reader.position < whole.length:
            tokens += _strings(reader, reader.read())
        if reader.matcher is not None:
            reader.matcher.string = None
        self.idle_reader = reader
        return tokens


def substring(
    text: cython.pointer[cython.const[Text]], start: cython.Py_ssize_t, end: cython.Py_ssize_t
) -> object:
    """`text[start:end]`, for the view of a `str`."""
    first: int64_t = start * text.width
    last: int64_t = end * text.width
    key = cython.declare(Key)
    slot = cython.declare(cython.p_void)
    if last - first > KEY_BYTES:
        return _new_string(text, start, end)
    find_homes(
        text.data,
        text.length * text.width,
        cython.address(first),
        cython.address(last),
        1,
        _cache,
        cython.address(key),
        cython.address(slot),
    )
    return _fetch(cython.cast(cython.pointer[CachedString], slot), key, text, start, end)


@cython.cfunc
@cython.inline
def _fetch(
    slot: cython.pointer[CachedString],
    key: Key,
    text: cython.pointer[cython.const[Text]],
    start: cython.Py_ssize_t,
    end: cython.Py_ssize_t,
) -> object:
    shape: int64_t = (end - start) * 8 + text.width
    differs: uint64_t = (slot.key.low ^ key.low) | (slot.key.high ^ key.high)
    if differs | (slot.shape ^ shape) == 0:
        return cython.cast(object, slot.string)
    string = _new_string(text, start, end)
    if (end - start) * text.width <= KEY_BYTES:
        Py_INCREF(string)
        Py_XDECREF(slot.string)
        slot.key = key
        slot.shape = shape
        slot.string = cython.cast(cython.pointer[PyObject], string)
    return string


@cython.cfunc
def _new_string(
    text: cython.pointer[cython.const[Text]], start: cython.Py_ssize_t, end: cython.Py_ssize_t
) -> object:
    data: cython.p_const_uchar = text.data + start * text.width
    length: cython.Py_ssize_t = end - start
    if not text.ascii or length == 1:
        return PyUnicode_FromKindAndData(text.width, data, length)
    string = PyUnicode_New(length, 0x7F)
    memcpy(PyUnicode_DATA(string), data, length)
    return string


@cython.cfunc
def _new_strings(reader: Reader, count: cython.Py_ssize_t) -> list[Any]:
    strings: list[Any] = PyList_New(count)
    text: cython.pointer[Text] = cython.address(reader.text)
    index: cython.Py_ssize_t
    for index in range(count):
        string = _new_string(text, reader.starts[index], reader.ends[index])
        Py_INCREF(string)
        PyList_SET_ITEM(strings, index, string)
    return strings


@cython.cfunc
def _strings(reader: Reader, count: cython.Py_ssize_t) -> list[Any]:
    """The reader's spans, in stages, so that the waits for slots and for strings overlap."""
    strings: list[Any] = PyList_New(count)
    own_text: Text = reader.text
    text: cython.pointer[Text] = cython.address(own_text)
    stage = cython.declare(StringStage)
    slots: cython.pointer[cython.pointer[CachedString]] = stage.slots
    first: cython.Py_ssize_t = 0
    index: cython.Py_ssize_t
    while first < count:
        starts: cython.pointer[int64_t] = reader.starts + first
        ends: cython.pointer[int64_t] = reader.ends + first
        staged: cython.Py_ssize_t = min(count - first, STAGED_STRINGS)
        for index in range(staged):
            stage.starts[index] = starts[index] * text.width
            # A longer token is never cached, so any key will do.
            stage.ends[index] = min(ends[index] * text.width, stage.starts[index] + KEY_BYTES)
        size: cython.Py_ssize_t = text.length * text.width
        homes = cython.cast(cython.pointer[cython.p_void], slots)
        find_homes(text.data, size, stage.starts, stage.ends, staged, _cache, stage.keys, homes)
        for index in range(staged):
            prefetch(slots[index].string)
        for index in range(staged):
            string = _fetch(slots[index], stage.keys[index], text, starts[index], ends[index])
            Py_INCREF(string)
            PyList_SET_ITEM(strings, first + index, string)
        first += staged
    return strings
