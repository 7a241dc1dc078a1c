"""`str.lower` and NFC for UTF-8 in bulk.

Nearly every character is changed in place or not at all, going by a table that is filled from
Python's own answers as characters turn up. Text with any other character is left to Python.
"""

import unicodedata
from itertools import groupby
from typing import Any

import cython
import regex
from cython import NULL, address, bint, cast, declare, p_char, pointer, void
from cython.cimports.cpython.unicode import PyUnicode_DecodeUTF8
from cython.cimports.lexmill.core import _utf8 as utf8
from cython.cimports.lexmill.core._buffer import Buffer, int64_buffer
from cython.cimports.lexmill.core.structs import BLOCK, Decoded, Text
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.vectors.structs import (
    CLASS_SHIFT,
    KNOWN,
    MAY_COMPOSE,
    ODD_CASE,
    POINT_MASK,
    FoldTable,
)
from cython.cimports.lexmill.wordtable._words import WordList
from cython.cimports.libc.string import memcpy

_ALWAYS_COMPOSED = regex.compile(r"\p{NFC_QC=Yes}")
MANY_MARKS = 32
_RUN_OF_MARKS = regex.compile(rf"\p{{M}}{{{MANY_MARKS},}}")
_table = declare(FoldTable)


def lower_ascii(data: bytes_t, length: intp_t, out: pointer[uint8_t]) -> void:
    """Copy UTF-8 with A to Z lowered. `out` may be `data`."""
    index: intp_t
    for index in range(length):
        out[index] = data[index] | (cast(uint8_t, data[index] - ord("A")) < 26) << 5


def lower_text(text: pointer[Text], scratch: Buffer) -> int_t:
    """Point a view of UTF-8 at its lower case, in `scratch`, where it may lie already."""
    if text.data != scratch.data:
        scratch.size = 0
        text.data = cast(
            pointer[uint8_t], memcpy(scratch.reserve(text.length), text.data, text.length)
        )
    if _fold(text, True, ODD_CASE, None):
        with cython.gil:
            lowered: bytes = _decoded(text[0]).lower().encode()
            scratch.size = 0
            scratch.append(cast(p_char, lowered), len(lowered))
            text.data = scratch.data
            text.length = scratch.size
    return 0


def fold_words(words: WordList, lowercase: bint) -> WordList:
    """The words in NFC, and in lower case if asked. `words` is used up."""
    text: Text = Text(words.data.data, words.data.size, 1, True, False)
    hard: Buffer = int64_buffer(8)
    with cython.nogil:
        _fold(address(text), lowercase, MAY_COMPOSE | ODD_CASE * lowercase, hard)
    if hard.size == 0:
        return words

    folded: WordList = WordList(words.count, words.data.size)
    hard.append(address(text.length), 1)
    next_hard = hard.int64s
    index: intp_t
    for index in range(words.count):
        word: Text = words.word(index)
        if next_hard[0] >= words.bounds()[index + 1]:
            folded.append(word.data, word.length)
            continue
        while next_hard[0] < words.bounds()[index + 1]:
            next_hard += 1
        string = _decoded(word).lower() if lowercase else _decoded(word)
        encoded: bytes = _composed(string).encode()
        folded.append(encoded, len(encoded))
    return folded


def _composed(word: str) -> str:
    """Python sorts marks by insertion, in quadratic time: so a long run is sorted beforehand."""
    if len(word) > MANY_MARKS:
        word = _RUN_OF_MARKS.sub(_sorted_marks, word)
    return unicodedata.normalize("NFC", word)


def _sorted_marks(run: Any) -> str:
    marks = "".join([unicodedata.normalize("NFD", mark) for mark in run[0]])
    parts = groupby(marks, lambda mark: unicodedata.combining(mark) > 0)
    return "".join(["".join(sorted(part, key=unicodedata.combining)) for _, part in parts])


@cython.cfunc
def _decoded(text: Text) -> str:
    return PyUnicode_DecodeUTF8(cast(p_char, text.data), text.length, NULL)


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def _fold(text: pointer[Text], lowercase: bint, flags: uint32_t, hard: Buffer | None) -> int_t:
    """Lower what can be, in place. `hard` lists the characters with `flags`; None stops at one."""
    data = cast(pointer[uint8_t], text.data)
    length = text.length
    index: intp_t
    if lowercase:
        lower_ascii(data, length, data)

    block = declare(Decoded)
    start: intp_t = length if text.ascii else 0
    last_class: uint32_t = 0
    while start < length:
        end = utf8.character_start(text, min(start + BLOCK, length))
        utf8.decode(text, start, end, address(block))
        for index in range(block.count):
            point = block.points[index]
            offset: int64_t = start + block.offsets[index]
            facts = _facts(point)
            if lowercase and facts & POINT_MASK != point:
                _overwrite(data + offset, block.sizes[index], facts & POINT_MASK)
                facts = _facts(facts & POINT_MASK)
            # Marks out of their canonical order are not in NFC either.
            if 0 < facts >> CLASS_SHIFT < last_class:
                facts |= MAY_COMPOSE
            last_class = facts >> CLASS_SHIFT
            if facts & flags:
                if hard is None:
                    return True
                hard.append(address(offset), 1)
        start = end
    return False


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _overwrite(place: pointer[uint8_t], size: int64_t, point: uint32_t) -> void:
    encoded = declare(uint8_t[8])
    character: Text = Text(cast(pointer[uint8_t], address(point)), 1, 4, False, False)
    memcpy(place, encoded, min(size, utf8.encode(address(character), 0, 1, encoded)))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(0)
def _facts(point: uint32_t) -> uint32_t:
    if _table[point] == 0:
        with cython.gil:
            _table[point] = _learn(chr(point))
    return _table[point]


def _learn(character: str) -> int:
    lower = character.lower()
    facts = KNOWN | unicodedata.combining(character) << CLASS_SHIFT
    sizes = {len(text.encode(errors="surrogatepass")) for text in (character, lower)}
    if len(lower) > 1 or len(sizes) > 1 or character == "Σ":
        facts |= ODD_CASE | ord(character)
    else:
        facts |= ord(lower)
    return facts if _ALWAYS_COMPOSED.match(character) else facts | MAY_COMPOSE
