"""Makes the `str` of a token. Most tokens recur, and finding one costs less than allocating it."""

from typing import Any

import cython
from cython.cimports.cpython.list import PyList_New, PyList_SET_ITEM
from cython.cimports.cpython.object import PyObject
from cython.cimports.cpython.ref import Py_INCREF, Py_XDECREF
from cython.cimports.lexmill.scanner.kernels.layout import (
    STAGED_STRINGS,
    STRING_CACHE_BITS,
    STRING_KEY_BYTES,
    CachedString,
    PyUnicode_DATA,
    PyUnicode_FromKindAndData,
    PyUnicode_New,
    StringCache,
    StringStage,
    Text,
    prefetch,
)
from cython.cimports.lexmill.scanner.kernels.reader import Reader
from cython.cimports.lexmill.scanner.kernels.tables import Tables
from cython.cimports.lexmill.scanner.kernels.text import view
from cython.cimports.libc.stdint import int64_t, uint8_t, uint64_t
from cython.cimports.libc.string import memcpy, memset

MULTIPLIER = cython.declare(uint64_t, 0x9E3779B97F4A7C15)
# Shared by all threads, under the GIL.
_cache = cython.declare(StringCache)
# Making a reader costs as much as splitting a short line.
_idle_reader = cython.declare(Reader, None)
_masks = cython.declare(uint8_t[32])
memset(_masks, 0xFF, STRING_KEY_BYTES)


def substring(
    text: cython.pointer[cython.const[Text]], start: cython.Py_ssize_t, end: cython.Py_ssize_t
) -> object:
    """`text[start:end]`, for the view of a `str`."""
    wanted = cython.declare(CachedString)
    slot: cython.pointer[CachedString] = _slot_for(text, start, end, cython.address(wanted))
    return _fetch(slot, cython.address(wanted), text, start, end)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _slot_for(
    text: cython.pointer[cython.const[Text]],
    start: cython.Py_ssize_t,
    end: cython.Py_ssize_t,
    wanted: cython.pointer[CachedString],
) -> cython.pointer[CachedString]:
    """Work out the token's key, and its place in the cache. A long token's matches no slot."""
    size: cython.Py_ssize_t = (end - start) * text.width
    used: cython.Py_ssize_t = min(size, STRING_KEY_BYTES)
    key = cython.declare(uint64_t[2])
    mask = cython.declare(uint64_t[2])
    if (text.length - start) * text.width >= STRING_KEY_BYTES:
        memcpy(key, text.data + start * text.width, STRING_KEY_BYTES)
    else:
        _copy_tail(key, text.data + start * text.width, used)
    memcpy(mask, _masks + STRING_KEY_BYTES - used, STRING_KEY_BYTES)
    wanted.key[0] = key[0] & mask[0]
    wanted.key[1] = key[1] & mask[1]
    wanted.shape = size * 8 + text.width
    mixed: uint64_t = (wanted.key[0] ^ (wanted.key[1] * MULTIPLIER >> 7)) * MULTIPLIER
    return _cache + (mixed >> (64 - STRING_CACHE_BITS))


@cython.cfunc
@cython.exceptval(check=False)
def _copy_tail(key: cython.p_void, data: cython.p_const_uchar, size: cython.size_t) -> cython.void:
    memset(key, 0, STRING_KEY_BYTES)
    memcpy(key, data, size)


@cython.cfunc
@cython.inline
def _fetch(
    slot: cython.pointer[CachedString],
    wanted: cython.pointer[CachedString],
    text: cython.pointer[cython.const[Text]],
    start: cython.Py_ssize_t,
    end: cython.Py_ssize_t,
) -> object:
    differs: uint64_t = (slot.key[0] ^ wanted.key[0]) | (slot.key[1] ^ wanted.key[1])
    if differs | (slot.shape ^ wanted.shape) == 0:
        return cython.cast(object, slot.string)
    string = _new_string(text, text.data + start * text.width, end - start)
    if (end - start) * text.width <= STRING_KEY_BYTES:
        Py_INCREF(string)
        Py_XDECREF(slot.string)
        slot[0] = wanted[0]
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
    global _idle_reader
    reader: Reader = _idle_reader
    _idle_reader = None
    if reader is None or reader.tables is not tables:
        reader = Reader(tables)
    reader.open(text)
    tokens: list[Any] = _strings(reader, reader.read())
    while reader.read():
        tokens += _strings(reader, reader.count)
    _idle_reader = reader
    return tokens


@cython.cfunc
def _strings(reader: Reader, count: cython.Py_ssize_t) -> list[Any]:
    """The reader's spans, in stages, so that the waits for slots and for strings overlap."""
    strings: list[Any] = PyList_New(count)
    own_text: Text = reader.text
    text: cython.pointer[Text] = cython.address(own_text)
    stage = cython.declare(StringStage)
    wanted: cython.pointer[CachedString] = stage.wanted
    slots: cython.pointer[cython.pointer[CachedString]] = stage.slots
    first: cython.Py_ssize_t = 0
    index: cython.Py_ssize_t
    while first < count:
        starts: cython.pointer[int64_t] = reader.starts + first
        ends: cython.pointer[int64_t] = reader.ends + first
        staged: cython.Py_ssize_t = min(count - first, STAGED_STRINGS)
        for index in range(staged):
            slots[index] = _slot_for(text, starts[index], ends[index], wanted + index)
            prefetch(slots[index])
        for index in range(staged):
            prefetch(slots[index].string)
        for index in range(staged):
            string = _fetch(slots[index], wanted + index, text, starts[index], ends[index])
            Py_INCREF(string)
            PyList_SET_ITEM(strings, first + index, string)
        first += staged
    return strings
