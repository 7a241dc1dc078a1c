"""Feeds texts to one thread's chain of steps, and hands back what comes out of its end."""

import re
from typing import Any

import cython
import numpy as np
from cython import NULL, address, bint, cast, declare, pointer, void
from cython.cimports.cpython.list import PyList_New
from cython.cimports.cpython.object import PyObject
from cython.cimports.cpython.ref import Py_XINCREF
from cython.cimports.cpython.sequence import PySequence_Fast_ITEMS
from cython.cimports.lexmill.core import _utf8 as utf8
from cython.cimports.lexmill.core._buffer import Buffer
from cython.cimports.lexmill.core._text import view
from cython.cimports.lexmill.core._texts import Texts, as_utf8
from cython.cimports.lexmill.core.structs import CACHE_LINE, Text
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.subword._steps import Step
from cython.cimports.lexmill.subword.encode._words import Words
from cython.cimports.lexmill.subword.structs import *

from lexmill.core.errors import InputError

# A shorter text is done sooner than the GIL could be handed over.
WORTH_RELEASING = declare(int_t, 2048)
NUMBERED_AT_ONCE = declare(int_t, 128)
LINES_FETCHED = declare(int_t, 48)


class Encoder:
    """The steps run from `front` to `words`. `template` has the special tokens around a text."""

    def __init__(
        self,
        front: Step,
        words: Words,
        template: tuple[list[int], list[int]],
        id_objects: list[Any],
    ) -> None:
        self.front = front
        self.words = words
        self.before = np.array(template[0], np.uint32)
        self.after = np.array(template[1], np.uint32)
        self.id_objects = id_objects
        self.utf8 = Buffer(np.uint8)
        self.origins = Buffer(np.uint32)

    def encode(self, text: object, add_special_tokens: bint) -> list[int]:
        count = self.count(text, add_special_tokens)
        ids = self.words.ids.uint32s
        result: list[int] = PyList_New(count)
        items = PySequence_Fast_ITEMS(result)
        known = PySequence_Fast_ITEMS(self.id_objects)
        first: intp_t
        index: intp_t
        # Most of the time is waiting for memory, so all the waits of each kind are begun together.
        for first in range(0, count, 512):
            last = min(first + 512, count)
            for index in range(first, last):
                prefetch(known + ids[index])
            for index in range(first, last):
                prefetch(known[ids[index]])
            for index in range(first, last):
                token = ids[index]
                if known[token] == cast(pointer[PyObject], None):
                    self.id_objects[token] = token
                Py_XINCREF(known[token])
                items[index] = known[token]
        return result

    def count(self, text: object, add_special_tokens: bint) -> intp_t:
        whole: Text = view(text)
        self.words.ids.size = 0
        self.open(whole.length)
        if whole.length < WORTH_RELEASING:
            self.add_text(address(whole), add_special_tokens)
            self.words.flush()
        else:
            with cython.nogil:
                self.add_text(address(whole), add_special_tokens)
                self.words.flush()
        self.words.cache.close()
        return self.words.ids.size

    def encode_texts(self, texts: Texts, add_special_tokens: bint, ids: Buffer, total: int) -> Any:
        """Add the texts' ids to `ids`, and return its size after each.

        `total` is about how much text all threads will encode in this call.
        """
        self.open(total)
        own: Buffer = self.words.ids
        self.words.ids = ids
        index: intp_t
        with cython.nogil:
            for index in range(texts.count):
                _prefetch_text(texts.items + min(index + 1, texts.count - 1))
                self.add_text(texts.items + index, add_special_tokens)
                self.words.end_row()
            self.words.flush()
        self.words.cache.close()
        self.words.ids = own
        self.words.rows_written = 0
        return self.words.row_ends.finish()

    def scan(self, text: object) -> tuple[Any, Any, Any]:
        """The ids, starts and ends. The cache must be one that keeps offsets."""
        likely = view(text).length // 2 + 16
        self.words.ids.reserve(likely)
        self.words.starts.reserve(likely)
        self.words.ends.reserve(likely)
        self.count(text, False)
        starts, ends = self.words.starts.finish(), self.words.ends.finish()
        if self.characters < view(text).length:
            _widen_surrogate_pairs(text, starts, ends)
        return self.words.ids.finish(), starts, ends

    def open(self, size: intp_t) -> int_t:
        if size >= WORTH_RELEASING and self.words.split is not None:
            self.words.cache.shared.expect(size)
        self.words.cache.open()
        return 0

    def add_text(self, text: pointer[Text], add_special_tokens: bint) -> int_t:
        encoded = declare(Text)
        as_utf8(text, self.utf8, address(encoded))
        self.longest_text = max(self.longest_text, encoded.length)
        piece: Piece = Piece(encoded.data, encoded.length, NULL, NO_ID, 1)
        if self.words.cache.with_offsets:
            self.number_characters(address(piece))
        index: intp_t
        for index in range(self.before.shape[0] if add_special_tokens else 0):
            self.words.add_token(self.before[index])
        self.front.feed(address(piece))
        for index in range(self.after.shape[0] if add_special_tokens else 0):
            self.words.add_token(self.after[index])
        return 0

    def number_characters(self, piece: pointer[Piece]) -> int_t:
        """Give each byte the index of its character as its origin."""
        if piece.length > LONGEST_PIECE:
            with cython.gil:
                raise InputError("offsets are given for texts of up to 2 GiB; cut this one up")
        data = piece.data
        origins = self.origins.reserve_uint32s(piece.length)
        count: uint32_t = 0
        index: intp_t
        start: intp_t = 0
        while start < piece.length:
            end = min(start + NUMBERED_AT_ONCE, piece.length)
            if utf8.is_ascii(data + start, end - start):
                for index in range(start, end):
                    origins[index] = count
                    count += 1
            else:
                for index in range(start, end):
                    count += data[index] & 0xC0 != 0x80
                    origins[index] = count - 1
            start = end
        piece.origins = origins
        self.characters = count
        return 0


def _widen_surrogate_pairs(text: Any, starts: Any, ends: Any) -> None:
    """A pair was numbered as one character, but takes two places in the `str`."""
    pairs = re.finditer(r"[\ud800-\udbff][\udc00-\udfff]", text)
    numbers = np.array([pair.start() - earlier for earlier, pair in enumerate(pairs)])
    starts += numbers.searchsorted(starts)
    ends += numbers.searchsorted(ends)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _prefetch_text(text: pointer[Text]) -> void:
    """The processor cannot guess where the next text lies."""
    line: intp_t
    for line in range(min(text.length * text.width // CACHE_LINE + 1, LINES_FETCHED)):
        prefetch(text.data + line * CACHE_LINE)


def extend(ids: Buffer, more: cython.const[uint32_t][::1]) -> None:
    if more.shape[0]:
        with cython.nogil:
            ids.append(address(more[0]), more.shape[0])
