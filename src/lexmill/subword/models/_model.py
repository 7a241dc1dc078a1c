"""What the models have in common: words in, tokens out."""

from typing import Any

import cython
import numpy as np
from cython import void
from cython.cimports.lexmill.core._buffer import Buffer
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.subword._steps import Pieces
from cython.cimports.lexmill.subword.structs import *


class Tokens:
    """One thread's output from a model.

    `word_ends` counts the `ids` up to the end of each word. If asked for, `bounds` holds each
    token's start and end, in bytes of its word. `scratch` and `spare` are two work areas.
    """

    def __init__(self, wants_bounds: bool = False) -> None:
        self.ids = Buffer(np.uint32)
        self.word_ends = Buffer(np.int64)
        self.bounds = Buffer(np.uint32)
        self.wants_bounds = wants_bounds
        self.scratch = Buffer(np.uint8)
        self.spare = Buffer(np.uint8)

    def clear(self) -> void:
        self.ids.size = 0
        self.word_ends.size = 0
        self.bounds.size = 0

    def add(self, token: uint32_t, start: uint32_t, end: uint32_t) -> int_t:
        # Most of `reserve` is the call, so it is made only when it has work to do.
        if self.ids.size >= self.ids.capacity:
            self.ids.reserve(1)
        self.ids.uint32s[self.ids.size] = token
        self.ids.size += 1
        if self.wants_bounds:
            if self.bounds.size + 2 > self.bounds.capacity:
                self.bounds.reserve(2)
            bounds = self.bounds.uint32s + self.bounds.size
            bounds[0] = start
            bounds[1] = end
            self.bounds.size += 2
        return 0

    def end_word(self) -> int_t:
        self.word_ends.reserve_int64s(1)[0] = self.ids.size
        self.word_ends.size += 1
        return 0


class ModelKernel:
    """The compiled half of a `Model`. Immutable, so threads share it.

    A subclass defines `encode_word`, or `encode` for many words at once.
    """

    def encode(self, words: Pieces, out: Tokens) -> int_t:
        index: intp_t
        for index in range(words.entries.size):
            word: Piece = words.piece(index)
            self.encode_word(word.data, word.length, out)
            out.end_word()
        return 0

    def encode_word(self, data: bytes_t, length: intp_t, out: Tokens) -> int_t:
        """Call `out.add(id, start, end)` for each token of one word of UTF-8, and return 0.

        Offsets are in bytes. Nothing checks an id later: it must be the vocabulary's, not NO_ID.
        """
        raise NotImplementedError

    def encode_words(self, words: Pieces) -> tuple[Any, Any]:
        """The ids of all the words, and how many there are up to the end of each."""
        out: Tokens = Tokens()
        with cython.nogil:
            self.encode(words, out)
        return out.ids.finish(), out.word_ends.finish()
