"""Text reaches a model through a chain of steps, each of which feeds pieces to the next.

A step holds its own scratch, so a chain belongs to one thread at a time.
"""

from collections.abc import Iterable
from typing import Any

import cython
import numpy as np
from cython import NULL, address, cast, declare, pointer, sizeof, void
from cython.cimports.lexmill.core import _utf8 as utf8
from cython.cimports.lexmill.core._buffer import Buffer
from cython.cimports.lexmill.core._text import view
from cython.cimports.lexmill.core._texts import as_utf8
from cython.cimports.lexmill.core.structs import Character, Text
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.subword.structs import *


class Step:
    """A subclass defines `take`. It sends on parts of the piece, or builds a new one to send."""

    def __cinit__(self) -> None:
        self.data = Buffer(np.uint8)
        self.origins = Buffer(np.uint32)

    def feed(self, piece: pointer[Piece]) -> int_t:
        if piece.token != NO_ID:
            return self.next.feed(piece)
        self.data.size = 0
        self.origins.size = 0
        return self.take(piece) if piece.length else 0

    def take(self, piece: pointer[Piece]) -> int_t:
        return self.next.feed(piece)

    def keep(self, piece: pointer[Piece], start: intp_t, end: intp_t) -> int_t:
        """Add part of `piece` to the one being built."""
        if piece.origins:
            self.origins.append(piece.origins + start, end - start)
        return self.data.append(piece.data + start, end - start)

    def write(self, data: bytes_t, length: intp_t, piece: pointer[Piece], place: intp_t) -> int_t:
        """Add new bytes, which stand for the character at `place` in `piece`."""
        index: intp_t
        if piece.origins:
            origins = self.origins.reserve_uint32s(length)
            for index in range(length):
                origins[index] = piece.origins[place]
            self.origins.size += length
        return self.data.append(data, length)

    def send(self, piece: pointer[Piece], opening: intp_t) -> int_t:
        """Send on what was built, in the place of `piece`."""
        built: Piece = piece[0]
        built.data = self.data.data
        built.length = self.data.size
        built.opening = opening
        if piece.origins:
            built.origins = self.origins.uint32s
        return self.next.feed(address(built)) if built.length else 0

    def send_part(self, piece: pointer[Piece], start: intp_t, end: intp_t, token: int32_t) -> int_t:
        if start >= end:
            return 0
        part: Piece = piece[0]
        part.data += start
        part.length = end - start
        part.token = token
        part.opening = max(min(piece.opening, end) - start, 0)
        if piece.origins:
            part.origins += start
        return self.next.feed(address(part))

    def lead_to(self, step: Any) -> None:
        self.next = step

    def feed_text(self, text: object) -> None:
        piece = declare(Piece)
        scratch: Buffer = Buffer(np.uint8)
        text_piece(text, scratch, address(piece))
        with cython.nogil:
            self.feed(address(piece))


class Pieces(Step):
    """The end of a chain: a list of pieces, copied end to end into one buffer."""

    def __init__(self, texts: Iterable[str | bytes] = ()) -> None:
        self.entries = Buffer(np.dtype(f"V{sizeof(PieceEntry)}"))
        piece = declare(Piece)
        scratch: Buffer = Buffer(np.uint8)
        for text in texts:
            text_piece(text, scratch, address(piece))
            self.feed(address(piece))

    def feed(self, piece: pointer[Piece]) -> int_t:
        entry = cast(pointer[PieceEntry], self.entries.reserve(1))
        entry.start = self.data.size
        entry.end = entry.start + piece.length
        entry.token = piece.token
        entry.opening = piece.opening
        self.entries.size += 1
        return self.keep(piece, 0, piece.length)

    def clear(self) -> void:
        self.entries.size = 0
        self.data.size = 0
        self.origins.size = 0

    def piece(self, index: intp_t) -> Piece:
        entry = cast(pointer[PieceEntry], self.entries.data) + index
        length: intp_t = entry.end - entry.start
        return Piece(self.data.data + entry.start, length, NULL, entry.token, entry.opening)

    def drain(self) -> list[str]:
        texts = [self[index].decode() for index in range(self.entries.size)]
        self.clear()
        return texts

    def lengths(self) -> Any:
        result = np.empty(self.entries.size, np.int64)
        lengths: int64_t[::1] = result
        index: intp_t
        for index in range(self.entries.size):
            lengths[index] = self.piece(index).length
        return result

    def __len__(self) -> int:
        return self.entries.size

    def __getitem__(self, index: intp_t) -> bytes:
        if not 0 <= index < self.entries.size:
            raise IndexError(index)
        piece: Piece = self.piece(index)
        return piece.data[: piece.length]


def text_piece(text: object, scratch: Buffer, piece: pointer[Piece]) -> int_t:
    """Point `piece` at the UTF-8 of a `str` or `bytes`, which the caller keeps alive."""
    encoded = declare(Text)
    if isinstance(text, bytes):
        encoded.data = cast(bytes, text)
        encoded.length = len(text)
    else:
        whole: Text = view(text)
        as_utf8(address(whole), scratch, address(encoded))
    piece[0] = Piece(encoded.data, encoded.length, NULL, NO_ID, 1)
    return 0


def previous_character(piece: pointer[Piece], position: intp_t) -> intp_t:
    text: Text = Text(piece.data, piece.length, 1, True, False)
    return utf8.character_start(address(text), position - 1)


def run_end(piece: pointer[Piece], start: intp_t, members: cython.const[uint8_t][::1]) -> intp_t:
    """Where the run of `members`, a flag for each code point up to the last, ends."""
    while start < piece.length:
        found: Character = utf8.read_character(piece.data + start, piece.length - start)
        if found.point >= members.shape[0] or not members[found.point]:
            break
        start += found.size
    return start


def run_start(
    piece: pointer[Piece], end: intp_t, floor: intp_t, members: cython.const[uint8_t][::1]
) -> intp_t:
    while end > floor:
        start = previous_character(piece, end)
        point = utf8.read_character(piece.data + start, end - start).point
        if point >= members.shape[0] or not members[point]:
            break
        end = start
    return max(end, floor)
