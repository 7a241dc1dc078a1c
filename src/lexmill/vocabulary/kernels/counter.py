"""Counts words, for vectors, training and inspection alike."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import cython
import numpy as np
from cython.cimports.lexmill.scanner.kernels.buffer import address_of, int32_buffer, int64_buffer
from cython.cimports.lexmill.vocabulary.kernels.index import WordIndex
from cython.cimports.lexmill.vocabulary.kernels.words import WordList
from cython.cimports.libc.stdint import int32_t, int64_t
from cython.cimports.libc.string import memcpy


class WordCounter:
    """`width` figures for each of `index.words`, its count first. For one thread at a time."""

    def __init__(self, width: cython.Py_ssize_t = 1) -> None:
        self.index = WordIndex()
        self.table = int64_buffer(0)
        self.numbers = int32_buffer(0)
        self.width = width

    @staticmethod
    def of(words: WordList, figures: Any) -> WordCounter:
        counter: WordCounter = WordCounter(figures.shape[1])
        counter.add(words, figures)
        return counter

    def __reduce__(self) -> tuple[Any, ...]:
        return WordCounter.of, (self.index.words, self.figures())

    def figures(self) -> Any:
        """A copy, with a row for each word."""
        figures = np.empty((self.index.words.count, self.width), np.int64)
        memcpy(address_of(figures), self.cells(), figures.nbytes)
        return figures

    def add(self, words: WordList, figures: Any) -> Any:
        """Add a row of figures to each word's, all or none. Returns the words' numbers."""
        given: cython.const[int64_t][::1] = np.ascontiguousarray(figures, np.int64).ravel()
        if len(given) != words.count * self.width:
            raise ValueError(f"each word needs {self.width} figures")
        number_array = self.index.add(words)
        numbers = cython.cast(cython.pointer[int32_t], address_of(number_array))
        cells: cython.pointer[int64_t] = self.cells()
        word: cython.Py_ssize_t
        column: cython.Py_ssize_t
        with cython.nogil:
            for word in range(words.count):
                for column in range(self.width):
                    cells[numbers[word] * self.width + column] += given[word * self.width + column]
        return number_array

    def absorb(self, other: WordCounter) -> Any:
        """Add another counter's figures. Returns the numbers that its words have here."""
        return self.add(other.index.words, other.figures())

    def count_words(self, words: WordList) -> None:
        bounds: cython.pointer[cython.const[int64_t]] = words.bounds()
        with cython.nogil:
            self.count_spans(words.data.data, words.data.size, bounds, bounds + 1, words.count)

    def count_spans(
        self,
        data: cython.p_const_uchar,
        length: cython.Py_ssize_t,
        starts: cython.pointer[cython.const[int64_t]],
        ends: cython.pointer[cython.const[int64_t]],
        count: cython.Py_ssize_t,
    ) -> cython.int:
        numbers = cython.cast(cython.pointer[int32_t], self.numbers.reserve(count))
        self.index.number_spans(data, length, starts, ends, count, True, numbers)
        cells: cython.pointer[int64_t] = self.cells()
        width: cython.Py_ssize_t = self.width
        span: cython.Py_ssize_t
        for span in range(count):
            cells[numbers[span] * width] += 1
        return 0

    def cells(self) -> cython.pointer[int64_t]:
        """The figures, row after row, with zeros for the words that the index has gained."""
        self.table.zeros(self.index.words.count * self.width - self.table.size)
        return cython.cast(cython.pointer[int64_t], self.table.data)


def joined(counters: Iterable[WordCounter]) -> Any:
    """The first counter, with the figures of the others added."""
    first, *others = counters
    for other in others:
        first.absorb(other)
    return first
