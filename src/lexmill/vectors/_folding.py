"""Folding, which is `str.lower` and NFC, for UTF-8 in bulk. The constants are in the `.pxd`.

Nearly every character is changed in place or not at all, going by a table that is filled from
Python's own answers as characters turn up. Text with any other character is left to Python.
"""

import unicodedata
from itertools import groupby
from typing import Any

import cython
import regex
from cython import address, bint, cast, declare, p_char, pointer, void
from cython.cimports.lexmill.core import _utf8 as utf8
from cython.cimports.lexmill.core._buffer import Buffer, int64_buffer
from cython.cimports.lexmill.core.simd._primitives import simd
from cython.cimports.lexmill.core.structs import BLOCK, Decoded, Text
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.wordtable._words import WordList, decoded
from cython.cimports.libc.string import memcpy

_ALWAYS_COMPOSED = regex.compile(r"\p{NFC_QC=Yes}")
MANY_MARKS = 32
_RUN_OF_MARKS = regex.compile(rf"\p{{M}}{{{MANY_MARKS},}}")
_table = declare(PropertyTable)


def lower_ascii(data: bytes_t, length: intp_t, out: pointer[uint8_t]) -> void:
    """Copy UTF-8 with A to Z lowered. `out` may be `data`."""
    index: intp_t
    for index in range(length):
        out[index] = data[index] | (cast(uint8_t, data[index] - ord("A")) < 26) << 5


def lower_text(text: pointer[Text], scratch: Buffer) -> int_t:
    """Point a view of UTF-8 at its lower case, in `scratch`, where it may lie already."""
    if text.data != scratch.data:
        scratch.size = 0
        scratch.append(text.data, text.length)
        text.data = scratch.data
    if _fold(text, True, SPECIAL_CASING, None):
        with cython.gil:
            lowered: bytes = decoded(text[0]).lower().encode()
            scratch.size = 0
            scratch.append(cast(p_char, lowered), len(lowered))
            text.data = scratch.data
            text.length = scratch.size
    return 0


def fold_words(words: WordList, lowercase: bint) -> WordList:
    """The words in NFC, and in lower case if asked. `words` is used up."""
    text: Text = Text(words.data.data, words.data.size, 1, True, False)
    flagged: Buffer = int64_buffer(8)
    with cython.nogil:
        _fold(address(text), lowercase, MAY_COMPOSE | SPECIAL_CASING * lowercase, flagged)
    if flagged.size == 0:
        return words

    folded: WordList = WordList(words.count, words.data.size)
    flagged.append(address(text.length), 1)
    next_flagged = flagged.int64s
    index: intp_t
    for index in range(words.count):
        word: Text = words.word(index)
        if next_flagged[0] >= words.bounds()[index + 1]:
            folded.append(word.data, word.length)
            continue
        while next_flagged[0] < words.bounds()[index + 1]:
            next_flagged += 1
        string = decoded(word).lower() if lowercase else decoded(word)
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
@cython.nogil
@cython.exceptval(-1)
def _fold(text: pointer[Text], lowercase: bint, flags: uint32_t, flagged: Buffer | None) -> int_t:
    """Lower in place. `flagged` gets the offsets of characters with `flags`; None stops at one."""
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
        simd.decode(text, start, end, address(block))
        for index in range(block.wide_count):
            point = block.points[index]
            bounds = block.offsets + block.wide[index]
            offset: int64_t = start + bounds[0]
            properties = _properties(point)
            if lowercase and properties & POINT_MASK != point:
                _overwrite(data + offset, bounds[1] - bounds[0], properties & POINT_MASK)
                properties = _properties(properties & POINT_MASK)
            # Marks out of their canonical order are not in NFC either.
            if 0 < properties >> CLASS_SHIFT < last_class:
                properties |= MAY_COMPOSE
            last_class = properties >> CLASS_SHIFT
            if properties & flags:
                if flagged is None:
                    return True
                flagged.append(address(offset), 1)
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
def _properties(point: uint32_t) -> uint32_t:
    if _table[point] == 0:
        with cython.gil:
            _table[point] = _ask_python(chr(point))
    return _table[point]


def _ask_python(character: str) -> int:
    lower = character.lower()
    properties = KNOWN | unicodedata.combining(character) << CLASS_SHIFT
    sizes = {len(text.encode(errors="surrogatepass")) for text in (character, lower)}
    if len(lower) > 1 or len(sizes) > 1 or character == "Σ":
        properties |= SPECIAL_CASING | ord(character)
    else:
        properties |= ord(lower)
    return properties if _ALWAYS_COMPOSED.match(character) else properties | MAY_COMPOSE
