"""Counts words in the word table."""

from __future__ import annotations

from typing import Any

import cython
import numpy as np
from cython.cimports.lexmill.scanner.kernels.buffer import Buffer, bytes_buffer
from cython.cimports.lexmill.scanner.kernels.layout import Text
from cython.cimports.lexmill.scanner.kernels.texts import Texts
from cython.cimports.lexmill.subword.kernels.layout import NO_ID, Piece
from cython.cimports.lexmill.subword.kernels.split import Split
from cython.cimports.lexmill.subword.kernels.steps import Step
from cython.cimports.lexmill.subword.training.kernels.layout import Counted
from cython.cimports.lexmill.vocabulary.kernels.layout import NUMBERED_AT_ONCE, Found
from cython.cimports.lexmill.vocabulary.kernels.table import WordTable
from cython.cimports.lexmill.vocabulary.kernels.words import WordList
from cython.cimports.libc.stdint import int64_t


@cython.final
@cython.cclass
class Counter(Step):
    """The end of a chain, which counts the words that `split` cuts each piece into."""

    split: Split
    table: WordTable
    words: WordList

    def __init__(self, split: Split | None = None) -> None:
        self.split = split
        self.table = WordTable()
        self.words = WordList()

    def add_texts(self, texts: Texts, front: Step) -> int:
        """Feed the texts to the first step of the chain, and return their size in bytes."""
        scratch: Buffer = bytes_buffer(0)
        text = cython.declare(Text)
        size: int64_t = 0
        index: cython.Py_ssize_t
        with cython.nogil:
            for index in range(texts.count):
                texts.utf8(index, scratch, cython.address(text))
                piece: Piece = Piece(text.data, text.length, cython.NULL, NO_ID, True)
                front.feed(cython.address(piece))
                size += text.length
        return size

    def add_counts(self, words: WordList, counts: cython.const[int64_t][::1]) -> None:
        if len(counts) != words.count:
            raise ValueError("each word needs a count")
        bounds: cython.pointer[cython.const[int64_t]] = words.bounds()
        weights: cython.pointer[cython.const[int64_t]] = cython.address(counts[0])
        with cython.nogil:
            self.add(words.data.data, words.data.size, bounds, bounds + 1, words.count, weights)

    def result(self) -> tuple[WordList, Any]:
        """The counter's own list of words, and a count for each."""
        counts: int64_t[::1] = np.zeros(self.words.count + 1, np.int64)
        index: cython.Py_ssize_t
        for index in range(self.table.capacity):
            counted = cython.cast(cython.pointer[Counted], self.table.slots[index].payload)
            counts[counted.number] = counted.count
        return self.words, np.asarray(counts)[1:]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def take(self, piece: cython.pointer[cython.const[Piece]]) -> cython.int:
        self.split.open(piece, 0)
        count: cython.Py_ssize_t = self.split.read()
        while count:
            starts: cython.pointer[int64_t] = self.split.reader.starts
            self.add(piece.data, piece.length, starts, self.split.reader.ends, count, cython.NULL)
            count = self.split.read()
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def add(
        self,
        data: cython.p_const_uchar,
        length: cython.Py_ssize_t,
        starts: cython.pointer[cython.const[int64_t]],
        ends: cython.pointer[cython.const[int64_t]],
        count: cython.Py_ssize_t,
        weights: cython.pointer[cython.const[int64_t]],
    ) -> cython.int:
        """Count each span once, or as often as `weights` say."""
        found = cython.declare(Found)
        first: cython.Py_ssize_t = 0
        index: cython.Py_ssize_t
        counted: cython.pointer[Counted]
        while first < count:
            taken: cython.Py_ssize_t = min(count - first, NUMBERED_AT_ONCE)
            fresh: cython.Py_ssize_t = self.table.lookup(
                data, length, starts + first, ends + first, taken, found.slots, found.fresh
            )
            for index in range(fresh):
                span: cython.Py_ssize_t = first + found.fresh[index]
                self.words.append(data + starts[span], ends[span] - starts[span])
                counted = cython.cast(cython.pointer[Counted], found.slots[span - first].payload)
                counted.number = self.words.count
            for index in range(taken):
                counted = cython.cast(cython.pointer[Counted], found.slots[index].payload)
                counted.count += weights[first + index] if weights else 1
            first += taken
        return 0
