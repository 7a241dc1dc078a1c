"""Numbers words in the order in which they first appear."""

from __future__ import annotations

from typing import Any

import cython
from cython.cimports.lexmill.scanner.kernels.buffer import Buffer, int32_buffer
from cython.cimports.lexmill.scanner.kernels.signals import heed_signals
from cython.cimports.lexmill.vocabulary.kernels.layout import NUMBERED_AT_ONCE, Found
from cython.cimports.lexmill.vocabulary.kernels.table import WordTable
from cython.cimports.lexmill.vocabulary.kernels.words import WordList
from cython.cimports.libc.stdint import int32_t, int64_t

WORK_PER_WORD = cython.declare(cython.Py_ssize_t, 16)


class WordIndex:
    """`words` lists the words by number. Threads may share an index that no one adds to."""

    def __init__(self, expected: cython.Py_ssize_t = 0) -> None:
        self.table = WordTable(expected)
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

    def number_words(
        self, words: WordList, add: cython.bint, numbers: cython.pointer[int32_t]
    ) -> cython.int:
        bounds: cython.pointer[cython.const[int64_t]] = words.bounds()
        with cython.nogil:
            self.number_spans(
                words.data.data, words.data.size, bounds, bounds + 1, words.count, add, numbers
            )
        return 0

    def number_spans(
        self,
        data: cython.p_const_uchar,
        length: cython.Py_ssize_t,
        starts: cython.pointer[cython.const[int64_t]],
        ends: cython.pointer[cython.const[int64_t]],
        count: cython.Py_ssize_t,
        add: cython.bint,
        numbers: cython.pointer[int32_t],
    ) -> cython.int:
        # A slot holds its word's number plus one, so an empty slot reads as -1.
        found = cython.declare(Found)
        fresh: cython.p_int = cython.NULL
        if add:
            fresh = found.fresh
        index: cython.Py_ssize_t
        work: cython.Py_ssize_t = 0
        while count > 0:
            heed_signals(cython.address(work), WORK_PER_WORD * NUMBERED_AT_ONCE)
            taken: cython.Py_ssize_t = min(count, NUMBERED_AT_ONCE)
            for index in range(
                self.table.lookup(data, length, starts, ends, taken, found.slots, fresh)
            ):
                span: cython.int = fresh[index]
                self.words.append(data + starts[span], ends[span] - starts[span])
                found.slots[span].payload[0] = self.words.count
            for index in range(taken):
                numbers[index] = cython.cast(int32_t, found.slots[index].payload[0]) - 1
            starts += taken
            ends += taken
            numbers += taken
            count -= taken
        return 0


@cython.cfunc
def _numbers(index: WordIndex, words: WordList, add: cython.bint) -> Any:
    numbers: Buffer = int32_buffer(words.count)
    index.number_words(words, add, cython.cast(cython.pointer[int32_t], numbers.data))
    numbers.size = words.count
    return numbers.finish()
