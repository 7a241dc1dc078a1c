"""The step that finds added tokens, such as `<|endoftext|>`, before any other split."""

from collections.abc import Callable
from typing import Any

import cython
import numpy as np
from cython import address, bint, cast, declare, pointer
from cython.cimports.lexmill.core._utf8 import read_character
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.subword import _steps as steps
from cython.cimports.lexmill.subword._steps import Pieces, Step
from cython.cimports.lexmill.subword.models._trie import Trie
from cython.cimports.lexmill.subword.pretokenize.structs import *
from cython.cimports.lexmill.subword.structs import *
from cython.cimports.libc.string import memchr

FEW_FIRST_BYTES = declare(int_t, 3)


@cython.final
@cython.cclass
class AddedTable:
    """The tokens' spellings, with the id and the options of each."""

    trie: Trie
    ids: cython.const[int32_t][::1]
    options: cython.const[uint8_t][::1]
    spaces: cython.const[uint8_t][::1]  # a flag for each code point
    is_word: Any
    rare_firsts: cython.const[uint8_t][::1]  # every first byte, if a search for each pays
    beginnings: cython.const[uint8_t][:, ::1]  # by first and second byte

    def __init__(
        self,
        spellings: list[bytes],
        ids: list[int],
        options: list[int],
        spaces: bytes,
        is_word: Callable[[str], object],
    ) -> None:
        self.trie = Trie(Pieces(spellings))
        self.ids = np.array(ids, np.int32)
        self.options = np.array(options, np.uint8)
        self.spaces = spaces
        self.is_word = is_word
        beginnings = np.zeros((256, 256), np.uint8)
        for beginning in {spelling[:2] for spelling in spellings}:
            beginnings[tuple(beginning)] = True
        self.beginnings = beginnings
        firsts = bytes({spelling[0] for spelling in spellings})
        rare = len(firsts) <= FEW_FIRST_BYTES and b" " not in firsts
        self.rare_firsts = firsts if rare else b""


@cython.final
@cython.cclass
class AddedTokens(Step):
    """Takes the leftmost and then longest spelling, and sends on it and the text around it."""

    table: AddedTable
    done: intp_t  # how much of the piece has been sent on
    next_places: intp_t[3]  # the next place of each of the rare first bytes

    def __init__(self, table: AddedTable) -> None:
        self.table = table

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def take(self, piece: pointer[Piece]) -> int_t:
        number = declare(int32_t)
        self.done = 0
        for number in range(FEW_FIRST_BYTES):
            self.next_places[number] = -1
        start = _candidate(self, piece, 0)
        while start < piece.length:
            length = self.table.trie.longest(
                0, piece.data + start, piece.length - start, address(number)
            )
            if length:
                _found(self, piece, start, start + length, number)
            start = _candidate(self, piece, start + max(length, 1))
        return self.send_part(piece, self.done, piece.length, NO_ID)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _candidate(step: AddedTokens, piece: pointer[Piece], start: intp_t) -> intp_t:
    """The first place from `start` on where a token may begin; the piece's length if none."""
    data = piece.data
    if step.table.rare_firsts.shape[0] == 0:
        beginnings = address(step.table.beginnings[0, 0])
        while start + 1 < piece.length:
            if beginnings[cast(uint16_t, data[start] << 8 | data[start + 1])]:
                break
            start += 1
        return start
    nearest = piece.length
    index: intp_t
    for index in range(step.table.rare_firsts.shape[0]):
        if step.next_places[index] < start:
            byte = step.table.rare_firsts[index]
            at = cast(bytes_t, memchr(data + start, byte, piece.length - start))
            step.next_places[index] = at - data if at else piece.length
        nearest = min(nearest, step.next_places[index])
    return nearest


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _found(
    step: AddedTokens, piece: pointer[Piece], start: intp_t, end: intp_t, number: int32_t
) -> int_t:
    """Send on the text before this token and the token, if it counts here."""
    options = step.table.options[number]
    if options & IGNORED:
        return 0
    if options & SINGLE_WORD:
        if start > 0 and _in_word(step.table, piece, steps.previous_character(piece, start)):
            return 0
        if end < piece.length and _in_word(step.table, piece, end):
            return 0
    if options & STRIPS_LEFT:
        start = steps.run_start(piece, start, step.done, step.table.spaces)
    if options & STRIPS_RIGHT:
        end = steps.run_end(piece, max(end, step.done), step.table.spaces)
    step.send_part(piece, step.done, start, NO_ID)
    step.done = end
    return step.send_part(piece, start, end, step.table.ids[number])


@cython.cfunc
@cython.with_gil
@cython.exceptval(-1, check=False)
def _in_word(table: AddedTable, piece: pointer[Piece], position: intp_t) -> bint:
    point: cython.Py_UCS4 = read_character(piece.data + position, piece.length - position).point
    return bool(table.is_word(point))
