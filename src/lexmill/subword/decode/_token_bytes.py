"""Decodes by copying each id's bytes from a table, which is filled on first use."""

from collections.abc import Callable, Iterable
from typing import Any

import cython
import numpy as np
from cython import NULL, address, bint, cast, declare, p_char, p_void, pointer, sizeof
from cython.cimports.cpython.bytes import PyBytes_FromStringAndSize
from cython.cimports.cpython.long import PyLong_AsLongLongAndOverflow
from cython.cimports.cpython.unicode import PyUnicode_DecodeUTF8
from cython.cimports.lexmill.core._buffer import address_of
from cython.cimports.lexmill.core._signals import check_signals
from cython.cimports.lexmill.core.structs import Text
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.subword.structs import *
from cython.cimports.lexmill.wordtable._words import WordList
from cython.cimports.libc.stdlib import calloc, free, realloc
from cython.cimports.libc.string import memcpy

from lexmill.core.errors import InputError

FIRST = declare(int_t, 1)
LAST = declare(int_t, 2)
LONG = declare(uint8_t, 0xFF)  # the size of an entry whose bytes are in `long_entries`
MANY_MISSES = declare(int_t, 1000)
NARROW = declare(object, np.dtype(np.uint32))


@cython.final
@cython.cclass
class TokenBytes:
    """Joins the bytes that `spell(id, first, last)` gives, asking only once about each case.

    `spell` must raise for an id that is not in the vocabulary. After many misses, `spell_many()`
    is asked for some words and their ids, as they are in mid-text; an empty word says nothing.
    The id `blank` is left out at the start of a text, however often it stands there.
    """

    spell: Any
    spell_many: Any
    misses: intp_t  # the calls of `spell` so far
    size: intp_t
    entries: pointer[Spelled]  # a row of `size` for each combination of FIRST and LAST
    long_entries: dict[int, bytes]
    special: cython.const[uint8_t][::1]  # a flag for each id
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
        self.long_entries = {}
        flags = np.zeros(size, np.uint8)
        flags[list(specials)] = True
        self.special = flags
        self.entries = cast(pointer[Spelled], calloc(4 * self.size + 1, sizeof(Spelled)))
        if not self.entries:
            raise MemoryError

    def __dealloc__(self) -> None:
        free(self.entries)

    def join(self, ids: Any, skipping: bint, as_text: bint) -> Any:
        """The bytes of a list of ids, or of a contiguous array of uint32 or int64.

        With `skipping`, special ids are left out. With `as_text`, they are read as strict UTF-8.
        """
        listed: list[int] | None = ids if type(ids) is list else None
        array = NULL
        if listed is None:
            array = address_of(ids)
        narrow: bint = listed is None and ids.dtype == NARROW
        first: intp_t = 0
        last = len(ids) - 1
        while skipping and last >= 0 and self.special[self.id_at(last, ids, array, narrow)]:
            last -= 1
        while first <= last:
            token = self.id_at(first, ids, array, narrow)
            if token != self.blank and not (skipping and self.special[token]):
                break
            first += 1
        capacity: intp_t = 0
        out: p_char = NULL
        size: intp_t = 0
        work: intp_t = 0
        index: intp_t
        try:
            for index in range(first, last + 1):
                token = self.id_at(index, ids, array, narrow)
                if skipping and self.special[token]:
                    continue
                case: int64_t = token + self.size * (
                    FIRST * (index == first) + LAST * (index == last)
                )
                entry = self.entries + case
                if entry.size == 0:
                    self.fill(case)
                length = entry.size - 1
                if entry.size == LONG:
                    spelling: bytes = self.long_entries[case]
                    length = len(spelling)
                if size + length + SPELLED_BYTES >= capacity:
                    capacity = 2 * (size + length) + 5 * last + 4 * SPELLED_BYTES
                    _resize(address(out), capacity)
                if entry.size == LONG:
                    memcpy(out + size, cast(p_char, spelling), length)
                else:
                    memcpy(out + size, entry, sizeof(Spelled))
                size += length
                if index & 0xFFFF == 0xFFFF:
                    check_signals(address(work), 0x10000)
            if as_text:
                return PyUnicode_DecodeUTF8(out, size, NULL)
            return PyBytes_FromStringAndSize(out, size)
        finally:
            free(out)

    @cython.cfunc
    @cython.inline
    @cython.exceptval(-1, check=False)
    def id_at(self, index: intp_t, ids: Any, array: p_void, narrow: bint) -> int64_t:
        overflow = declare(int_t)
        token: int64_t = -1
        if narrow:
            token = cast(pointer[uint32_t], array)[index]
        elif array:
            token = cast(pointer[int64_t], array)[index]
        elif index < len(cast(list, ids)):
            number = cast(list, ids)[index]
            token = PyLong_AsLongLongAndOverflow(number, address(overflow))
            if overflow:
                raise self.spell(number, False, False)
        else:
            # An element's `__index__`, or another thread, can run while the list is being read.
            raise InputError("the list of ids shrank while it was decoded; pass a copy")
        if not 0 <= token < self.size:
            raise self.spell(token, False, False)
        return token

    @cython.cfunc
    def fill(self, case: int64_t) -> int_t:
        self.misses += 1
        if self.misses == MANY_MISSES and self.spell_many is not None:
            self.fill_many(*self.spell_many())
        place: int64_t = case // self.size
        spelling: bytes = self.spell(case % self.size, place & FIRST != 0, place & LAST != 0)
        entry = self.entries + case
        if len(spelling) > SPELLED_BYTES:
            self.long_entries[case] = spelling
            entry.size = LONG
        else:
            memcpy(entry.data, cast(p_char, spelling), len(spelling))
            entry.size = len(spelling) + 1
        return 0

    def fill_many(self, words: WordList, ids: cython.const[int32_t][::1]) -> None:
        index: intp_t
        for index in range(min(words.count, len(ids))):
            word: Text = words.word(index)
            if 0 < word.length <= SPELLED_BYTES and 0 <= ids[index] < self.size:
                memcpy(self.entries[ids[index]].data, word.data, word.length)
                self.entries[ids[index]].size = word.length + 1


@cython.cfunc
def _resize(memory: cython.pp_char, size: intp_t) -> int_t:
    moved = cast(p_char, realloc(memory[0], size))
    if not moved:
        raise MemoryError
    memory[0] = moved
    return 0
