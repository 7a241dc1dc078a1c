"""Steps that add to a piece, trim it or replace parts of it."""

import cython
from cython import bint, cast, p_char, pointer
from cython.cimports.lexmill.core._utf8 import read_character
from cython.cimports.lexmill.core.structs import Text
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.scanner.run._reader import Reader
from cython.cimports.lexmill.scanner.run._tables import Tables
from cython.cimports.lexmill.subword._steps import Step, previous_character, run_end, run_start
from cython.cimports.lexmill.subword.normalize.structs import WIDEST_CHARACTER
from cython.cimports.lexmill.subword.structs import *
from cython.cimports.libc.string import memcpy


@cython.final
@cython.cclass
class Prefix(Step):
    """Puts `prefix` before a piece, unless it begins with one of the characters in `unless`."""

    prefix: bytes
    prefix_data: bytes_t
    prefix_length: intp_t
    unless: cython.const[uint8_t][::1]
    only_at_start: bint

    def __init__(self, prefix: str, unless: bytes = b"\0", only_at_start: bool = False) -> None:
        self.prefix = prefix.encode()
        self.prefix_data = self.prefix
        self.prefix_length = len(self.prefix)
        self.unless = unless
        self.only_at_start = only_at_start

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def take(self, piece: pointer[Piece]) -> int_t:
        first: uint32_t = read_character(piece.data, piece.length).point
        present: bint = first < self.unless.shape[0] and self.unless[first]
        if present or (self.only_at_start and not piece.opening):
            return self.next.feed(piece)
        self.write(self.prefix_data, self.prefix_length, piece, 0)
        self.keep(piece, 0, piece.length)
        return self.send(piece, piece.opening and piece.opening + self.prefix_length)


@cython.final
@cython.cclass
class Strip(Step):
    """Drops the characters of `left` from the start, and those of `right` from the end."""

    left: cython.const[uint8_t][::1]
    right: cython.const[uint8_t][::1]

    def __init__(self, left: bytes, right: bytes) -> None:
        self.left = left
        self.right = right

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def take(self, piece: pointer[Piece]) -> int_t:
        start = run_end(piece, 0, self.left)
        end = run_start(piece, piece.length, start, self.right)
        return self.send_part(piece, start, end, NO_ID)


@cython.final
@cython.cclass
class Replace(Step):
    """Replaces each span that a scanner finds; the new text stands for its last character."""

    reader: Reader
    content: bytes
    content_data: bytes_t
    content_length: intp_t

    def __init__(self, tables: Tables, content: str) -> None:
        self.reader = Reader(tables)
        self.content = content.encode()
        self.content_data = self.content
        self.content_length = len(self.content)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def take(self, piece: pointer[Piece]) -> int_t:
        self.reader.open(Text(piece.data, piece.length, 1, True, False))
        count = self.reader.read()
        if count == 0:
            return self.next.feed(piece)
        opening = min(piece.opening, self.reader.starts[0])
        if previous_character(piece, self.reader.ends[0]) < piece.opening:
            opening += self.content_length
        done: intp_t = 0
        index: intp_t
        while count:
            for index in range(count):
                self.keep(piece, done, self.reader.starts[index])
                done = self.reader.ends[index]
                self.write(self.content_data, self.content_length, piece, done - 1)
            count = self.reader.read()
        self.keep(piece, done, piece.length)
        return self.send(piece, opening)


@cython.final
@cython.cclass
class ByteMap(Step):
    """Writes each byte as the one to four bytes that a table gives for it."""

    spellings: uint32_t[256]
    lengths: uint8_t[256]

    def __init__(self, spellings: list[bytes]) -> None:
        byte: int_t
        spelling: bytes
        for byte, spelling in zip(range(256), spellings, strict=True):
            padded: bytes = spelling.ljust(WIDEST_CHARACTER)
            memcpy(self.spellings + byte, cast(p_char, padded), 4)
            self.lengths[byte] = min(len(spelling), WIDEST_CHARACTER)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def take(self, piece: pointer[Piece]) -> int_t:
        data = piece.data
        out = cast(pointer[uint8_t], self.data.reserve(WIDEST_CHARACTER * piece.length))
        size: intp_t = 0
        index: intp_t
        for index in range(piece.length):
            byte = data[index]
            memcpy(out + size, self.spellings + byte, WIDEST_CHARACTER)
            size += self.lengths[byte]
        self.data.size = size
        if piece.origins:
            origins = self.origins.reserve_uint32s(size)
            for index in range(piece.length):
                for size in range(WIDEST_CHARACTER):
                    origins[size] = piece.origins[index]
                origins += self.lengths[data[index]]
        opening: intp_t = 0
        for index in range(min(piece.opening, piece.length)):
            opening += self.lengths[data[index]]
        return self.send(piece, opening)
