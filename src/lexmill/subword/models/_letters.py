"""Questions about the characters of all a vocabulary's tokens."""

from typing import Any

import cython
import numpy as np
from cython import NULL, address, cast, declare, pointer, sizeof
from cython.cimports.lexmill.core import _utf8 as utf8
from cython.cimports.lexmill.core._buffer import Buffer, int32_buffer
from cython.cimports.lexmill.core._utf8 import read_character
from cython.cimports.lexmill.core.structs import CODE_POINTS, Character, Text
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.subword._steps import Pieces
from cython.cimports.lexmill.subword.structs import *
from cython.cimports.lexmill.wordtable._words import WordList
from cython.cimports.libc.stdlib import calloc, free


def as_pieces(words: WordList) -> Pieces:
    """The words in the form that a model or a `Trie` takes."""
    pieces: Pieces = Pieces()
    pieces.data.reserve(words.data.size)
    pieces.entries.reserve(words.count)
    index: intp_t
    for index in range(words.count):
        word: Text = words.word(index)
        piece: Piece = Piece(word.data, word.length, NULL, NO_ID, 1)
        pieces.feed(address(piece))
    return pieces


def spelled(words: WordList, alphabet: str) -> WordList:
    """The words with each byte written as that character of the alphabet, all below U+0800."""
    letters: WordList = WordList.of(list(alphabet))
    result: WordList = WordList(words.count, 2 * words.data.size + 1)
    index: intp_t
    position: intp_t
    for index in range(words.count):
        word: Text = words.word(index)
        out = result.data.data + result.data.size
        size: intp_t = 0
        for position in range(word.length):
            letter: Text = letters.word(word.data[position])
            out[size] = letter.data[0]
            out[size + letter.length - 1] = letter.data[letter.length - 1]
            size += letter.length
        result.end_word(size)
    return result


def unspelled(words: WordList, alphabet: str) -> WordList:
    """The inverse of `spelled`. A word with a character outside the alphabet becomes empty."""
    table = np.full(ord(max(alphabet)) + 2, -1, np.int32)
    table[list(map(ord, alphabet))] = range(len(alphabet))
    byte_of: int32_t[::1] = table
    beyond: uint32_t = len(table) - 1
    result: WordList = WordList(words.count, words.data.size + 1)
    index: intp_t
    for index in range(words.count):
        word: Text = words.word(index)
        size: intp_t = 0
        position: intp_t = 0
        seen: int32_t = 0
        while position < word.length:
            found: Character = read_character(word.data + position, word.length - position)
            byte = byte_of[min(found.point, beyond)]
            result.data.data[result.data.size + size] = byte
            seen |= byte
            size += 1
            position += found.size
        result.end_word(size if seen >= 0 else 0)
    return result


def character_counts(words: WordList) -> Any:
    result = np.empty(words.count, np.int32)
    counts: int32_t[::1] = result
    index: intp_t
    for index in range(words.count):
        word: Text = words.word(index)
        counts[index] = utf8.count_characters(word.data, word.length)
    return result


@cython.final
@cython.cclass
class UnionFind:
    """Joins characters that stand side by side in a word, unless one is a space or `marker`."""

    parents: pointer[int32_t]  # plus one, so that pages without a member stay untouched
    members: Buffer
    before_space = declare(set, visibility="readonly")  # characters that a space follows

    def __init__(self, words: WordList, marker: cython.Py_UCS4) -> None:
        self.parents = cast(pointer[int32_t], calloc(CODE_POINTS, sizeof(int32_t)))
        if not self.parents:
            raise MemoryError
        self.members = int32_buffer(1024)
        self.before_space = set()
        index: intp_t
        for index in range(words.count):
            self.add(words.word(index), marker)

    def __dealloc__(self) -> None:
        free(self.parents)

    def groups(self) -> list[list[str]]:
        """The disjoint sets, largest first."""
        groups: dict[int, list[str]] = {}
        members = self.members.int32s
        index: intp_t
        for index in range(self.members.size):
            groups.setdefault(self.root(members[index]), []).append(chr(members[index]))
        return sorted(groups.values(), key=len, reverse=True)

    @cython.cfunc
    def add(self, word: Text, marker: uint32_t) -> int_t:
        previous: int32_t = -1
        position: intp_t = 0
        while position < word.length:
            found: Character = read_character(word.data + position, word.length - position)
            position += found.size
            if found.point in (marker, ord(" ")):
                if previous >= 0:
                    self.before_space.add(chr(previous))
                previous = -1
                continue
            root = self.root(found.point)
            if previous >= 0:
                self.parents[root] = self.root(previous) + 1
            previous = found.point
        return 0

    @cython.cfunc
    @cython.inline
    @cython.exceptval(-1, check=False)
    def root(self, point: int32_t) -> int32_t:
        if not self.parents[point]:
            self.parents[point] = point + 1
            self.members.append(address(point), 1)
        while self.parents[point] != point + 1:
            self.parents[point] = self.parents[self.parents[point] - 1]
            point = self.parents[point] - 1
        return point
