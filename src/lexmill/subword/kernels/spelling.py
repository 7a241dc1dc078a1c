"""Ids to bytes."""

from collections.abc import Callable
from typing import Any

import cython
from cython.cimports.cpython.bytes import PyBytes_FromStringAndSize
from cython.cimports.cpython.long import PyLong_AsLongLongAndOverflow
from cython.cimports.cpython.unicode import PyUnicode_DecodeUTF8
from cython.cimports.lexmill.subword.kernels.layout import SPELLED_BYTES, Spelled
from cython.cimports.libc.stdint import int64_t, uint8_t
from cython.cimports.libc.stdlib import calloc, free, realloc
from cython.cimports.libc.string import memcpy

FIRST = cython.declare(cython.int, 1)
LAST = cython.declare(cython.int, 2)
LONG = cython.declare(uint8_t, 0xFF)


@cython.final
@cython.cclass
class Speller:
    """Joins the bytes that `spell(id, first, last)` gives, asking only once about each case.

    `spell` must raise for an id that is not in the vocabulary.
    """

    spell: Any
    size: cython.Py_ssize_t
    entries: cython.pointer[Spelled]
    long_ones: dict[int, bytes]

    def __init__(self, size: int, spell: Callable[[int, bool, bool], bytes]) -> None:
        self.spell = spell
        self.size = size
        self.long_ones = {}
        self.entries = cython.cast(
            cython.pointer[Spelled], calloc(4 * self.size + 1, cython.sizeof(Spelled))
        )
        if not self.entries:
            raise MemoryError

    def __dealloc__(self) -> None:
        free(self.entries)

    def join(self, ids: Any, as_text: cython.bint) -> Any:
        """The bytes of a list of ids, or of an array; with `as_text`, read as strict UTF-8."""
        listed: list[int] | None = ids if type(ids) is list else None
        array: cython.const[int64_t][::1] = None if listed is not None else ids
        count: cython.Py_ssize_t = len(ids)
        capacity: cython.Py_ssize_t = 0
        out: cython.p_char = cython.NULL
        size: cython.Py_ssize_t = 0
        overflow = cython.declare(cython.int)
        index: cython.Py_ssize_t
        token: int64_t
        try:
            for index in range(count):
                if listed is None:
                    token = array[index]
                elif index < len(listed):
                    token = PyLong_AsLongLongAndOverflow(listed[index], cython.address(overflow))
                else:
                    break
                if not 0 <= token < self.size:
                    raise self.spell(ids[index], False, False)
                case: int64_t = token + self.size * (
                    FIRST * (index == 0) + LAST * (index == count - 1)
                )
                entry: cython.pointer[Spelled] = self.entries + case
                if entry.size == 0:
                    self.learn(case)
                length: cython.Py_ssize_t = entry.size - 1
                if entry.size == LONG:
                    spelling: bytes = self.long_ones[case]
                    length = len(spelling)
                if size + length + SPELLED_BYTES >= capacity:
                    capacity = 2 * (size + length) + 5 * count + 2 * SPELLED_BYTES
                    _resize(cython.address(out), capacity)
                if entry.size == LONG:
                    memcpy(out + size, cython.cast(cython.p_char, spelling), length)
                else:
                    memcpy(out + size, entry, cython.sizeof(Spelled))
                size += length
            if as_text:
                return PyUnicode_DecodeUTF8(out, size, cython.NULL)
            return PyBytes_FromStringAndSize(out, size)
        finally:
            free(out)

    @cython.cfunc
    def learn(self, case: int64_t) -> cython.int:
        place: int64_t = case // self.size
        spelling: bytes = self.spell(case % self.size, place & FIRST != 0, place & LAST != 0)
        entry: cython.pointer[Spelled] = self.entries + case
        if len(spelling) > SPELLED_BYTES:
            self.long_ones[case] = spelling
            entry.size = LONG
        else:
            memcpy(entry.data, cython.cast(cython.p_char, spelling), len(spelling))
            entry.size = len(spelling) + 1
        return 0


@cython.cfunc
def _resize(memory: cython.pp_char, size: cython.Py_ssize_t) -> cython.int:
    moved = cython.cast(cython.p_char, realloc(memory[0], size))
    if not moved:
        raise MemoryError
    memory[0] = moved
    return 0
