"""Numbers words in the order in which they first appear."""

from __future__ import annotations

from typing import Any

import cython
from cython import NULL, address, bint, cast, declare, pointer, sizeof
from cython.cimports.lexmill.core._buffer import Buffer, int32_buffer
from cython.cimports.lexmill.core._signals import check_signals
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.wordtable._slots import Slots
from cython.cimports.lexmill.wordtable._table import WordTable
from cython.cimports.lexmill.wordtable._words import WordList
from cython.cimports.lexmill.wordtable.structs import *
from cython.cimports.libc.string import memset

WORK_PER_WORD = declare(intp_t, 16)


class WordIndex:
    """`words` lists the words by number. Threads may share an index that no one adds to."""

    def __init__(self, expected: intp_t = 0) -> None:
        self.table = WordTable.__new__(WordTable)
        self.table.use(Slots.__new__(Slots, expected))
        self.words = WordList(expected, 8 * expected)

    @staticmethod
    def of(words: WordList) -> WordIndex:
        index: WordIndex = WordIndex(words.count)
        index.add(words)
        return index

    def __reduce__(self) -> tuple[Any, ...]:
        return WordIndex.of, (self.words,)

    def add(self, words: WordList) -> Any:
        """Each word's number, a new one if need be."""
        return _numbers(self, words, True)

    def find(self, words: WordList) -> Any:
        """Each word's number, or -1."""
        return _numbers(self, words, False)

    def number_words(self, words: WordList, add: bint, numbers: pointer[int32_t]) -> int_t:
        bounds = words.bounds()
        with cython.nogil:
            self.number_spans(
                words.data.data, words.data.size, bounds, bounds + 1, words.count, add, numbers
            )
        return 0

    def number_spans(
        self,
        data: bytes_t,
        length: intp_t,
        starts: pointer[int64_t],
        ends: pointer[int64_t],
        count: intp_t,
        add: bint,
        numbers: pointer[int32_t],
    ) -> int_t:
        """Write each span's number. A slot holds that plus one, so an empty one reads as -1."""
        found = declare(LookupResult)
        pending: pointer[Pending] = address(found.pending[0]) if add else NULL
        number = declare(Payload)
        memset(address(number), 0, sizeof(Payload))
        index: intp_t
        work: intp_t = 0
        while count > 0:
            check_signals(address(work), WORK_PER_WORD * BLOCK_WORDS)
            taken = min(count, BLOCK_WORDS)
            if add and not self.table.has_room(taken):
                with cython.gil:
                    _grow(self, taken)
            waiting = self.table.lookup(data, length, starts, ends, taken, found.payloads, pending)
            for index in range(waiting):
                slot, span = pending[index].slot, pending[index].span
                if pending[index].is_new:
                    self.words.append(data + starts[span], ends[span] - starts[span])
                    number.values[0] = self.words.count
                    self.table.finish(slot, number)
                found.payloads[span] = slot.payload
            for index in range(taken):
                numbers[index] = cast(int32_t, found.payloads[index].values[0]) - 1
            starts += taken
            ends += taken
            numbers += taken
            count -= taken
        return 0


@cython.cfunc
@cython.exceptval(-1)
def _grow(index: WordIndex, more: intp_t) -> int_t:
    old = index.table.slots
    new: Slots = Slots.__new__(
        Slots, max(index.words.count + more, old.words_when_grown()), old.arena
    )
    with cython.nogil:
        new.copy(old)
    index.table.use(new)
    index.table.has_room(more)  # It has, and this claims it.
    return 0


@cython.cfunc
def _numbers(index: WordIndex, words: WordList, add: bint) -> Any:
    numbers: Buffer = int32_buffer(words.count)
    index.number_words(words, add, numbers.int32s)
    numbers.size = words.count
    return numbers.finish()
