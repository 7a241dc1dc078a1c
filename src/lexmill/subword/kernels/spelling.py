"""Ids to bytes."""

from collections.abc import Callable, Iterable
from typing import Any

import cython
import numpy as np
from cython.cimports.cpython.bytes import PyBytes_FromStringAndSize
from cython.cimports.cpython.long import PyLong_AsLongLongAndOverflow
from cython.cimports.cpython.unicode import PyUnicode_DecodeUTF8
from cython.cimports.lexmill.scanner.kernels.buffer import address_of
from cython.cimports.lexmill.scanner.kernels.layout import Text
from cython.cimports.lexmill.scanner.kernels.signals import heed_signals
from cython.cimports.lexmill.subword.kernels.layout import SPELLED_BYTES, Spelled
from cython.cimports.lexmill.vocabulary.kernels.words import WordList
from cython.cimports.libc.stdint import int32_t, int64_t, uint8_t, uint32_t
from cython.cimports.libc.stdlib import calloc, free, realloc
from cython.cimports.libc.string import memcpy

FIRST = cython.declare(cython.int, 1)
LAST = cython.declare(cython.int, 2)
LONG = cython.declare(uint8_t, 0xFF)
MANY_QUESTIONS = cython.declare(cython.int, 1000)
NARROW = cython.declare(object, np.dtype(np.uint32))


@cython.final
@cython.cclass
class Speller:
    """Joins the bytes that `spell(id, first, last)` gives, asking only once about each case.

    `spell` must raise for an id that is not in the vocabulary. After many questions, `spell_many()`
    is asked for some words and their ids, as they are in mid-text; an empty word says nothing.
    The id `blank` is left out at the start of a text, however often it stands there.
    """

    spell: Any
    spell_many: Any
    questions: cython.Py_ssize_t
    size: cython.Py_ssize_t
    entries: cython.pointer[Spelled]
    long_ones: dict[int, bytes]
    special: cython.const[uint8_t][::1]
    blank: int64_t

    def __init__(
        self,
        size: int,
        spell: Callable[[int, bool, bool], bytes],
        spell_many: Callable[[], tuple[WordList, Any]] | None,
        specials: Iterable[int],
        blank: int = -1,
    ) -> None:
        self.blank = blank
        self.spell = spell
        self.spell_many = spell_many
        self.size = size
        self.long_ones = {}
        flags = np.zeros(size, np.uint8)
        flags[list(specials)] = True
        self.special = flags
        self.entries = cython.cast(
            cython.pointer[Spelled], calloc(4 * self.size + 1, cython.sizeof(Spelled))
        )
        if not self.entries:
            raise MemoryError

    def __dealloc__(self) -> None:
        free(self.entries)

    def join(self, ids: Any, skipping: cython.bint, as_text: cython.bint) -> Any:
        """The bytes of a list of ids, or of a contiguous array of uint32 or int64.

        With `skipping`, special ids are left out. With `as_text`, they are read as strict UTF-8.
        """
        listed: list[int] | None = ids if type(ids) is list else None
        array: cython.p_void = cython.NULL
        if listed is None:
            array = address_of(ids)
        narrow: cython.bint = listed is None and ids.dtype == NARROW
        first: cython.Py_ssize_t = 0
        last: cython.Py_ssize_t = len(ids) - 1
        while skipping and last >= 0 and self.special[self.id_at(last, ids, array, narrow)]:
            last -= 1
        while first <= last:
            token: int64_t = self.id_at(first, ids, array, narrow)
            if token != self.blank and not (skipping and self.special[token]):
                break
            first += 1
        capacity: cython.Py_ssize_t = 0
        out: cython.p_char = cython.NULL
        size: cython.Py_ssize_t = 0
        work: cython.Py_ssize_t = 0
        index: cython.Py_ssize_t
        try:
            for index in range(first, last + 1):
                token = self.id_at(index, ids, array, narrow)
                if skipping and self.special[token]:
                    continue
                case: int64_t = token + self.size * (
                    FIRST * (index == first) + LAST * (index == last)
                )
                entry: cython.pointer[Spelled] = self.entries + case
                if entry.size == 0:
                    self.learn(case)
                length: cython.Py_ssize_t = entry.size - 1
                if entry.size == LONG:
                    spelling: bytes = self.long_ones[case]
                    length = len(spelling)
                if size + length + SPELLED_BYTES >= capacity:
                    capacity = 2 * (size + length) + 5 * last + 4 * SPELLED_BYTES
                    _resize(cython.address(out), capacity)
                if entry.size == LONG:
                    memcpy(out + size, cython.cast(cython.p_char, spelling), length)
                else:
                    memcpy(out + size, entry, cython.sizeof(Spelled))
                size += length
                if index & 0xFFFF == 0xFFFF:
                    heed_signals(cython.address(work), 0x10000)
            if as_text:
                return PyUnicode_DecodeUTF8(out, size, cython.NULL)
            return PyBytes_FromStringAndSize(out, size)
        finally:
            free(out)

    @cython.cfunc
    @cython.inline
    @cython.exceptval(-1, check=False)
    def id_at(
        self, index: cython.Py_ssize_t, ids: Any, array: cython.p_void, narrow: cython.bint
    ) -> int64_t:
        overflow = cython.declare(cython.int)
        token: int64_t = -1
        if narrow:
            token = cython.cast(cython.pointer[uint32_t], array)[index]
        elif array:
            token = cython.cast(cython.pointer[int64_t], array)[index]
        elif index < len(cython.cast(list, ids)):
            number = cython.cast(list, ids)[index]
            token = PyLong_AsLongLongAndOverflow(number, cython.address(overflow))
            if overflow:
                raise self.spell(number, False, False)
        else:
            # An element's `__index__`, or another thread, can run while the list is being read.
            raise ValueError("the list of ids shrank while it was decoded; pass a copy")
        if not 0 <= token < self.size:
            raise self.spell(token, False, False)
        return token

    @cython.cfunc
    def learn(self, case: int64_t) -> cython.int:
        self.questions += 1
        if self.questions == MANY_QUESTIONS and self.spell_many is not None:
            self.learn_many(*self.spell_many())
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

    def learn_many(self, words: WordList, ids: cython.const[int32_t][::1]) -> None:
        index: cython.Py_ssize_t
        for index in range(min(words.count, len(ids))):
            word: Text = words.word(index)
            if 0 < word.length <= SPELLED_BYTES and 0 <= ids[index] < self.size:
                memcpy(self.entries[ids[index]].data, word.data, word.length)
                self.entries[ids[index]].size = word.length + 1


@cython.cfunc
def _resize(memory: cython.pp_char, size: cython.Py_ssize_t) -> cython.int:
    moved = cython.cast(cython.p_char, realloc(memory[0], size))
    if not moved:
        raise MemoryError
    memory[0] = moved
    return 0
