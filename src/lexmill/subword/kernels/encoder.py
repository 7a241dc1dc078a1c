"""From text to ids: normalize, cut into words, look each up, and run the model on the new ones."""

from typing import Any

import cython
import numpy as np
from cython.cimports.cpython.list import PyList_New, PyList_SET_ITEM
from cython.cimports.cpython.ref import Py_INCREF
from cython.cimports.lexmill.scanner.kernels import utf8
from cython.cimports.lexmill.scanner.kernels.buffer import Buffer
from cython.cimports.lexmill.scanner.kernels.layout import Text
from cython.cimports.lexmill.scanner.kernels.text import view
from cython.cimports.lexmill.scanner.kernels.texts import Texts, as_utf8
from cython.cimports.lexmill.subword.kernels.cache import WordCache
from cython.cimports.lexmill.subword.kernels.layout import (
    LONGEST_PIECE,
    NO_ID,
    PLACED_VALUES,
    Piece,
    Stored,
)
from cython.cimports.lexmill.subword.kernels.split import Split
from cython.cimports.lexmill.subword.kernels.steps import Pieces, Step
from cython.cimports.libc.stdint import int64_t, uint32_t

# A shorter text is done sooner than the GIL could be handed over.
WORTH_RELEASING = cython.declare(cython.const[cython.int], 2048)
# How far before its share of a text a thread starts, to fall into step with the one before.
RUN_UP = cython.declare(cython.const[cython.int], 1024)


@cython.final
@cython.cclass
class Encoder(Step):
    """One thread's way through a pipeline, at the end of the steps that begin at `front`.

    `split` finds the words; without one, each piece is a word. With `start_matters`, the text's
    first word may differ from the same word elsewhere, so it is not cached.
    """

    front = cython.declare(Step, visibility="public")
    split: Split
    cache: WordCache
    start_matters: cython.bint
    before: cython.const[uint32_t][::1]
    after: cython.const[uint32_t][::1]
    numbers: list[int | None]  # the `int` of each id, made once
    ids: Buffer
    starts: Buffer
    ends: Buffer
    first_word: int64_t
    next_word: int64_t
    longest_text = cython.declare(cython.Py_ssize_t, visibility="readonly")

    def __init__(
        self,
        split: Split | None,
        cache: WordCache,
        start_matters: bool,
        frame: tuple[list[int], list[int]],
        numbers: list[int | None],
    ) -> None:
        self.split = split
        self.cache = cache
        self.start_matters = start_matters
        self.before = np.array(frame[0], np.uint32)
        self.after = np.array(frame[1], np.uint32)
        self.numbers = numbers
        self.ids = Buffer(np.uint32)
        self.starts = Buffer(np.int64)
        self.ends = Buffer(np.int64)

    def encode(self, text: str, framed: cython.bint) -> list[int]:
        self.encode_text(text, framed)
        ids = cython.cast(cython.pointer[uint32_t], self.ids.data)
        result: list[int] = PyList_New(self.ids.size)
        index: cython.Py_ssize_t
        for index in range(self.ids.size):
            number = self.numbers[ids[index]]
            if number is None:
                number = self.numbers[ids[index]] = ids[index]
            Py_INCREF(number)
            PyList_SET_ITEM(result, index, number)
        return result

    def count(self, text: str, framed: cython.bint) -> int:
        self.encode_text(text, framed)
        return self.ids.size

    def encode_texts(self, texts: Texts, framed: cython.bint, ids: Buffer) -> Any:
        """Add the texts' ids to `ids`, and return its size after each."""
        result = np.empty(texts.count, np.int64)
        row_ends: int64_t[::1] = result
        own: Buffer = self.ids
        self.ids = ids
        index: cython.Py_ssize_t
        with cython.nogil:
            for index in range(texts.count):
                self.add_text(texts.items + index, framed)
                row_ends[index] = ids.size
        self.ids = own
        return result

    def scan(self, text: str) -> tuple[Any, Any, Any]:
        """The ids, starts and ends. The cache must be one that keeps places."""
        whole: Text = view(text)
        self.ids.size = 0
        self.starts.reserve(whole.length // 3)
        self.ends.reserve(whole.length // 3)
        with cython.nogil:
            self.add_text(cython.address(whole), False)
        return self.ids.finish(), self.starts.finish(), self.ends.finish()

    def encode_share(self, pieces: Pieces, start: int64_t, end: int64_t) -> tuple[Any, int, int]:
        """Encode the words that begin within some bytes of the output of the front steps.

        Returns the ids, and where the first word from `start` on and that from `end` on begin.
        Shares fit together if those places agree.
        """
        stored = cython.cast(cython.pointer[Stored], pieces.stored.data)
        first: int64_t = start
        following: int64_t = end
        index: cython.Py_ssize_t
        self.ids.size = 0
        with cython.nogil:
            self.ids.reserve((end - start) // 2)
            for index in range(pieces.stored.size):
                offset: int64_t = stored[index].start
                if stored[index].end <= start or offset >= end:
                    continue
                piece: Piece = pieces.piece(index)
                self.add_part(cython.address(piece), start - offset, end - offset)
                if offset < start:
                    first = offset + self.first_word
                following = offset + self.next_word
        return self.ids.finish(), first, following

    @cython.cfunc
    def encode_text(self, text: str, framed: cython.bint) -> cython.int:
        whole: Text = view(text)
        self.ids.size = 0
        if whole.length < WORTH_RELEASING:
            return self.add_text(cython.address(whole), framed)
        with cython.nogil:
            return self.add_text(cython.address(whole), framed)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_text(self, text: cython.pointer[Text], framed: cython.bint) -> cython.int:
        encoded = cython.declare(Text)
        as_utf8(text, self.data, cython.address(encoded))
        self.longest_text = max(self.longest_text, encoded.length)
        piece: Piece = Piece(encoded.data, encoded.length, cython.NULL, NO_ID, True)
        if self.cache.keeps_places:
            piece.origins = self.number_characters(encoded.data, encoded.length)
        if framed and self.before.shape[0]:
            self.ids.append(cython.address(self.before[0]), self.before.shape[0])
        self.front.feed(cython.address(piece))
        if framed and self.after.shape[0]:
            self.ids.append(cython.address(self.after[0]), self.after.shape[0])
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(cython.NULL)
    def number_characters(
        self, data: cython.p_const_uchar, length: cython.Py_ssize_t
    ) -> cython.pointer[uint32_t]:
        """For each byte, the index of its character."""
        if length > LONGEST_PIECE:
            with cython.gil:
                raise ValueError("offsets are given for texts of up to 2 GiB; cut this one up")
        origins = cython.cast(cython.pointer[uint32_t], self.origins.reserve(length))
        count: uint32_t = 0
        index: cython.Py_ssize_t
        for index in range(length):
            count += data[index] & 0xC0 != 0x80
            origins[index] = count - 1
        return origins

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def feed(self, piece: cython.pointer[cython.const[Piece]]) -> cython.int:
        return self.add_part(piece, 0, piece.length) if piece.length else 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_part(
        self, piece: cython.pointer[cython.const[Piece]], start: int64_t, end: int64_t
    ) -> cython.int:
        """Add the words of a piece that begin from `start` up to `end`."""
        self.first_word = piece.length
        self.next_word = piece.length
        if piece.token != NO_ID or self.split is None:
            return self.add_whole(piece, 0, piece.length) if start <= 0 else 0
        text: Text = Text(piece.data, piece.length, 1, True, False)
        self.split.open(piece, utf8.character_start(cython.address(text), max(start - RUN_UP, 0)))
        starts: cython.pointer[int64_t] = self.split.reader.starts
        ends: cython.pointer[int64_t] = self.split.reader.ends
        count: cython.Py_ssize_t = self.split.read()
        while count:
            first: cython.Py_ssize_t = 0
            while first < count and starts[first] < start:
                first += 1
            if first < count:
                self.first_word = min(self.first_word, starts[first])
            while count > first and starts[count - 1] >= end:
                count -= 1
                self.next_word = starts[count]
            if first < count and self.start_matters and piece.at_start and starts[first] == 0:
                self.add_whole(piece, 0, ends[0])
                first += 1
            self.add_words(piece, starts + first, ends + first, first, count - first)
            count = self.split.read() if self.next_word == piece.length else 0
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_words(
        self,
        piece: cython.pointer[cython.const[Piece]],
        starts: cython.pointer[int64_t],
        ends: cython.pointer[int64_t],
        first: cython.Py_ssize_t,
        count: cython.Py_ssize_t,
    ) -> cython.int:
        self.cache.look_up(piece, starts, ends, self.split.reader.kinds + first, count)
        if not piece.origins:
            return self.cache.copy_ids(count, self.ids)
        index: cython.Py_ssize_t
        for index in range(count):
            size: uint32_t = self.cache.found[index].payload[0]
            self.add_placed(self.cache.values(index), size, piece.origins + starts[index])
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def add_whole(
        self, piece: cython.pointer[cython.const[Piece]], start: int64_t, end: int64_t
    ) -> cython.int:
        """Add an added token, or a word that is not to be cached."""
        added = cython.declare(uint32_t[3], [piece.token, 0, piece.length - 1])
        values: cython.pointer[uint32_t] = added
        size: cython.Py_ssize_t = PLACED_VALUES if piece.origins else 1
        if piece.token == NO_ID:
            size = self.cache.encode_once(piece, start, end)
            values = cython.cast(cython.pointer[uint32_t], self.cache.encoded.data)
        if piece.origins:
            return self.add_placed(values, size, piece.origins + start)
        return self.ids.append(values, size)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1)
    def add_placed(
        self,
        values: cython.pointer[uint32_t],
        size: cython.Py_ssize_t,
        origins: cython.pointer[cython.const[uint32_t]],
    ) -> cython.int:
        count: cython.Py_ssize_t = size // PLACED_VALUES
        done: cython.Py_ssize_t = self.ids.size
        if done + count > min(self.ids.capacity, self.starts.capacity):
            self.ids.reserve(count)
            self.starts.reserve(count)
            self.ends.reserve(count)
        ids = cython.cast(cython.pointer[uint32_t], self.ids.data) + done
        starts = cython.cast(cython.pointer[int64_t], self.starts.data) + done
        ends = cython.cast(cython.pointer[int64_t], self.ends.data) + done
        index: cython.Py_ssize_t
        for index in range(count):
            ids[index] = values[0]
            starts[index] = origins[values[1]]
            ends[index] = origins[values[2]] + 1
            values += PLACED_VALUES
        self.ids.size = self.starts.size = self.ends.size = done + count
        return 0


def extend(ids: Buffer, more: cython.const[uint32_t][::1]) -> None:
    with cython.nogil:
        ids.append(cython.address(more[0]), more.shape[0])
