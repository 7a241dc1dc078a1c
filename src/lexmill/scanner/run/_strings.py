"""Makes the `str` of a token. Most tokens recur, and finding one costs less than allocating it."""

from typing import Any

import cython
from cython import address, cast, declare, p_char, p_void, pointer, sizeof
from cython.cimports.cpython.list import PyList_New, PyList_SET_ITEM
from cython.cimports.cpython.object import PyObject
from cython.cimports.cpython.ref import Py_INCREF, Py_XDECREF
from cython.cimports.lexmill.core._keys import find_homes
from cython.cimports.lexmill.core._memory import allocate_zeros
from cython.cimports.lexmill.core._text import view
from cython.cimports.lexmill.core.simd._primitives import simd
from cython.cimports.lexmill.core.structs import KEY_BYTES, Key, SlotArray, Text
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.scanner.run._reader import Reader
from cython.cimports.lexmill.scanner.run._tables import Tables
from cython.cimports.libc.string import memcpy

# For so few tokens, nothing hides the wait for the cache's memory.
FEW = declare(intp_t, 8)
# Shared by all threads, under the GIL.
_cache = declare(SlotArray)
_cache.count = 1 << CACHE_BITS
_cache.first = cast(p_char, allocate_zeros(_cache.count * sizeof(CachedString)))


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
        """The tokens of `text`, as strings.

        >>> lm.Splitter.matching("[a-z]+").split("to be, or not")
        ['to', 'be', 'or', 'not']
        """
        whole: Text = view(text)
        if self.tables is None:
            raise TypeError("this splitter has no rules; make one with Splitter()")
        reader: Reader = self.idle_reader
        self.idle_reader = None
        if reader is None:
            reader = Reader(self.tables)
        reader.open(whole)
        count = reader.read()
        tokens: list[Any] = _strings(reader, count) if count > FEW else _new_strings(reader, count)
        while reader.position < whole.length:
            tokens += _strings(reader, reader.read())
        if reader.matcher is not None:
            reader.matcher.string = None
        self.idle_reader = reader
        return tokens


def substring(text: pointer[Text], start: intp_t, end: intp_t) -> object:
    """`text[start:end]`, for the view of a `str`."""
    first: int64_t = start * text.width
    last: int64_t = end * text.width
    key = declare(Key)
    slot = declare(p_void[1])
    if last - first > KEY_BYTES:
        return _new_string(text, start, end)
    size = text.length * text.width
    find_homes(text.data, size, address(first), address(last), 1, _cache, address(key), slot)
    return _fetch(cast(pointer[CachedString], slot[0]), key, text, start, end)


@cython.cfunc
@cython.inline
def _fetch(
    slot: pointer[CachedString], key: Key, text: pointer[Text], start: intp_t, end: intp_t
) -> object:
    shape: int64_t = (end - start) * 8 + text.width
    differs = (slot.key.low ^ key.low) | (slot.key.high ^ key.high)
    if differs | (slot.shape ^ shape) == 0:
        return cast(object, slot.string)
    string = _new_string(text, start, end)
    if (end - start) * text.width <= KEY_BYTES:
        Py_INCREF(string)
        Py_XDECREF(slot.string)
        slot.key = key
        slot.shape = shape
        slot.string = cast(pointer[PyObject], string)
    return string


@cython.cfunc
def _new_string(text: pointer[Text], start: intp_t, end: intp_t) -> object:
    data = text.data + start * text.width
    length = end - start
    if not text.ascii or length == 1:
        return PyUnicode_FromKindAndData(text.width, data, length)
    string = PyUnicode_New(length, 0x7F)
    memcpy(PyUnicode_DATA(string), data, length)
    return string


@cython.cfunc
def _new_strings(reader: Reader, count: intp_t) -> list[Any]:
    strings: list[Any] = PyList_New(count)
    text = address(reader.text)
    index: intp_t
    for index in range(count):
        string = _new_string(text, reader.starts[index], reader.ends[index])
        Py_INCREF(string)
        PyList_SET_ITEM(strings, index, string)
    return strings


@cython.cfunc
def _strings(reader: Reader, count: intp_t) -> list[Any]:
    """The reader's spans, in batches, so that the waits for slots and for strings overlap."""
    strings: list[Any] = PyList_New(count)
    own_text: Text = reader.text
    text = address(own_text)
    batch = declare(Batch)
    slots = batch.slots
    first: intp_t = 0
    index: intp_t
    while first < count:
        starts = reader.starts + first
        ends = reader.ends + first
        taken = min(count - first, BATCH)
        for index in range(taken):
            batch.starts[index] = starts[index] * text.width
            # A longer token is never cached, so any key will do.
            batch.ends[index] = min(ends[index] * text.width, batch.starts[index] + KEY_BYTES)
        size = text.length * text.width
        homes = cast(pointer[p_void], slots)
        simd.find_homes(text.data, size, batch.starts, batch.ends, taken, _cache, batch.keys, homes)
        for index in range(taken):
            prefetch(slots[index].string)
        for index in range(taken):
            string = _fetch(slots[index], batch.keys[index], text, starts[index], ends[index])
            Py_INCREF(string)
            PyList_SET_ITEM(strings, first + index, string)
        first += taken
    return strings
