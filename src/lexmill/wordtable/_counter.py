"""Counts words, for vectors, training and inspection alike."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import cython
import numpy as np
from cython import cast, pointer
from cython.cimports.lexmill.core._buffer import address_of, int32_buffer, int64_buffer
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.wordtable._index import WordIndex
from cython.cimports.lexmill.wordtable._words import WordList
from cython.cimports.libc.string import memcpy


class WordCounter:
    """`width` counts for each of `index.words`, its occurrences first. For one thread at a time."""

    def __init__(self, width: intp_t = 1) -> None:
        self.index = WordIndex()
        self.table = int64_buffer(0)
        self.numbers = int32_buffer(0)
        self.width = width

    @staticmethod
    def of(words: WordList, counts: Any) -> WordCounter:
        counter: WordCounter = WordCounter(counts.shape[1])
        counter.add(words, counts)
        return counter

    def __reduce__(self) -> tuple[Any, ...]:
        return WordCounter.of, (self.index.words, self.counts())

    def counts(self) -> Any:
        """A copy, with a row for each word."""
        counts = np.empty((self.index.words.count, self.width), np.int64)
        memcpy(address_of(counts), self.counts_data(), counts.nbytes)
        return counts

    def add(self, words: WordList, counts: Any) -> Any:
        """Add a row of counts to each word's, all or none. Returns the words' numbers."""
        given: cython.const[int64_t][::1] = np.ascontiguousarray(counts, np.int64).ravel()
        if len(given) != words.count * self.width:
            raise ValueError(f"each word needs {self.width} counts")
        number_array = self.index.add(words)
        numbers = cast(pointer[int32_t], address_of(number_array))
        table = self.counts_data()
        word: intp_t
        column: intp_t
        with cython.nogil:
            for word in range(words.count):
                for column in range(self.width):
                    table[numbers[word] * self.width + column] += given[word * self.width + column]
        return number_array

    def absorb(self, other: WordCounter) -> Any:
        """Add another counter's counts. Returns the numbers that its words have here."""
        return self.add(other.index.words, other.counts())

    def count_words(self, words: WordList) -> None:
        bounds = words.bounds()
        with cython.nogil:
            self.count_spans(words.data.data, words.data.size, bounds, bounds + 1, words.count)

    def count_spans(
        self,
        data: bytes_t,
        length: intp_t,
        starts: pointer[int64_t],
        ends: pointer[int64_t],
        count: intp_t,
    ) -> int_t:
        numbers = self.numbers.reserve_int32s(count)
        self.index.number_spans(data, length, starts, ends, count, True, numbers)
        table = self.counts_data()
        width = self.width
        span: intp_t
        for span in range(count):
            table[numbers[span] * width] += 1
        return 0

    def counts_data(self) -> pointer[int64_t]:
        """The counts, row after row, with zeros for the words that the index has gained."""
        self.table.zeros(self.index.words.count * self.width - self.table.size)
        return self.table.int64s


def joined(counters: Iterable[WordCounter]) -> Any:
    """The first counter, with the counts of the others added."""
    first, *others = counters
    for other in others:
        first.absorb(other)
    return first
