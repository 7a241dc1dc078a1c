"""BPE: a word's bytes or characters become symbols, and the symbols are merged."""

from collections.abc import Sequence

import cython
from cython.cimports.lexmill.scanner.kernels.layout import CODE_POINTS, trailing_zeros
from cython.cimports.lexmill.subword.kernels.layout import (
    LANE_COUNT,
    LANE_SYMBOLS,
    NO_ID,
    Character,
    Lane,
    Lanes,
    Piece,
)
from cython.cimports.lexmill.subword.kernels.model import Model, Tokens
from cython.cimports.lexmill.subword.kernels.pairs import Merges
from cython.cimports.lexmill.subword.kernels.steps import Pieces, read_character
from cython.cimports.lexmill.subword.kernels.tournament import merge_long
from cython.cimports.libc.stdint import int32_t, int64_t, uint32_t, uint64_t
from cython.cimports.libc.stdlib import calloc, free

# A character's symbol may depend on its place in the word; `characters` has a table for each.
CONTINUING = cython.declare(cython.int, 1)
FINAL = cython.declare(cython.int, 2)


class Bpe(Model):
    """Starts from characters if `alphabets` are given, and else from bytes.

    `alphabets` holds one table from character to id, or four: for a word's first character, a
    later one, and the same two as its last. A character that is not there becomes its
    `byte_symbols`, or else `unknown`, or else nothing. A word in `whole_words` is not merged.
    """

    def __init__(
        self,
        merges: Merges,
        byte_symbols: Sequence[int],
        alphabets: Sequence[dict[str, int]] = (),
        unknown: int = NO_ID,
        fuse_unknown: bool = False,
    ) -> None:
        self.merges = merges
        self.byte_symbols = byte_symbols
        self.affixed = len(alphabets) > 1
        self.unknown = unknown
        self.fuse_unknown = fuse_unknown
        if not alphabets:
            return
        # Ids plus one, so that the pages which no character falls on are never touched.
        self.characters = cython.cast(
            cython.pointer[int32_t], calloc(4 * CODE_POINTS, cython.sizeof(int32_t))
        )
        if not self.characters:
            raise MemoryError
        for variant, alphabet in enumerate(alphabets[:4]):
            for character, symbol in alphabet.items():
                self.characters[variant * CODE_POINTS + ord(character)] = symbol + 1

    def __dealloc__(self) -> None:
        free(self.characters)
        free(self.wholes)

    def encode(self, words: Pieces, out: Tokens) -> cython.int:
        lanes = cython.declare(Lanes)
        count: cython.Py_ssize_t = 0
        index: cython.Py_ssize_t
        for index in range(words.stored.size):
            word: Piece = words.piece(index)
            if not _fill_lane(self, cython.address(word), lanes + count):
                _flush(self, lanes, count, out)
                count = 0
                _encode_long(self, cython.address(word), out)
                continue
            count += 1
            if count == LANE_COUNT:
                _flush(self, lanes, count, out)
                count = 0
        return _flush(self, lanes, count, out)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _fill_lane(model: Bpe, word: cython.pointer[Piece], lane: cython.pointer[Lane]) -> cython.bint:
    """Put a word's symbols in a lane, if they fit."""
    count: cython.Py_ssize_t = _symbols(model, word, lane.symbols + 1, lane.ends + 1, LANE_SYMBOLS)
    lane.count = count
    return count >= 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _flush(
    model: Bpe, lanes: cython.pointer[Lane], count: cython.Py_ssize_t, out: Tokens
) -> cython.int:
    model.merges.merge_lanes(lanes, count)
    out.ids.reserve(count * LANE_SYMBOLS)
    ids = cython.cast(cython.pointer[uint32_t], out.ids.data)
    word_ends = cython.cast(cython.pointer[int64_t], out.word_ends.reserve(count))
    size: cython.Py_ssize_t = out.ids.size
    index: cython.Py_ssize_t
    for index in range(count):
        lane: cython.pointer[Lane] = lanes + index
        left: uint64_t = lane.alive & ~cython.cast(uint64_t, 1)
        while left & (left - 1):
            ids[size] = lane.symbols[trailing_zeros(left)]
            size += 1
            left &= left - 1
        word_ends[index] = size
        if out.wants_bounds:
            _add_bounds(lane, out)
    out.ids.size = size
    out.word_ends.size += count
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _add_bounds(lane: cython.pointer[Lane], out: Tokens) -> cython.int:
    bounds = cython.cast(cython.pointer[uint32_t], out.bounds.reserve(2 * LANE_SYMBOLS))
    lane.ends[0] = 0
    left: uint64_t = lane.alive & ~cython.cast(uint64_t, 1)
    while left & (left - 1):
        bounds[0] = lane.ends[trailing_zeros(left) - 1]
        left &= left - 1
        bounds[1] = lane.ends[trailing_zeros(left) - 1]
        bounds += 2
        out.bounds.size += 2
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _encode_long(model: Bpe, word: cython.pointer[Piece], out: Tokens) -> cython.int:
    room: cython.Py_ssize_t = word.length + 4
    per_place: cython.Py_ssize_t = 2 * cython.sizeof(uint64_t) + 3 * cython.sizeof(uint32_t)
    tree = cython.cast(cython.pointer[uint64_t], out.borrow(room * per_place))
    symbols = cython.cast(cython.pointer[uint32_t], tree + 2 * room)
    ends: cython.pointer[uint32_t] = symbols + room
    sizes: cython.pointer[uint32_t] = ends + room
    count: cython.Py_ssize_t = _symbols(model, word, symbols, ends, room)
    if count:
        merge_long(model.merges, symbols, count, sizes, tree)
    place: cython.Py_ssize_t = 0
    while place < count:
        out.add(symbols[place], ends[place - 1] if place else 0, ends[place + sizes[place] - 1])
        place += sizes[place]
    return out.end_word()


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _symbols(
    model: Bpe,
    word: cython.pointer[Piece],
    symbols: cython.pointer[uint32_t],
    ends: cython.pointer[uint32_t],
    room: cython.Py_ssize_t,
) -> cython.Py_ssize_t:
    """Write each symbol and the byte at which it ends. Return their number; -1 past `room`."""
    if model.whole_words is not None:
        node: cython.Py_ssize_t = model.whole_words.walk(word.data, word.length)
        if node >= 0 and model.whole_words.nodes[node].value != NO_ID:
            symbols[0] = model.whole_words.nodes[node].value
            ends[0] = word.length
            return 1
    if model.characters:
        return _character_symbols(model, word, symbols, ends, room)
    return _byte_symbols(model, word, symbols, ends, room)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _byte_symbols(
    model: Bpe,
    word: cython.pointer[Piece],
    symbols: cython.pointer[uint32_t],
    ends: cython.pointer[uint32_t],
    room: cython.Py_ssize_t,
) -> cython.Py_ssize_t:
    if word.length > room:
        return -1
    count: cython.Py_ssize_t = 0
    position: cython.Py_ssize_t
    for position in range(word.length):
        symbol: int32_t = model.byte_symbols[word.data[position]]
        symbols[count] = symbol
        ends[count] = position + 1
        count += symbol != NO_ID
    return count


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _character_symbols(
    model: Bpe,
    word: cython.pointer[Piece],
    symbols: cython.pointer[uint32_t],
    ends: cython.pointer[uint32_t],
    room: cython.Py_ssize_t,
) -> cython.Py_ssize_t:
    data: cython.p_const_uchar = word.data
    length: cython.Py_ssize_t = word.length
    count: cython.Py_ssize_t = 0
    position: cython.Py_ssize_t = 0
    dropped: cython.Py_ssize_t = 0  # as in `tokenizers`, later tokens move up into the gap
    unknown_end: cython.Py_ssize_t = -1
    index: cython.Py_ssize_t
    while position < length:
        found: Character = Character(data[position], 1)
        if found.point >= 0x80:
            found = read_character(data + position, length - position)
        if count + found.size > room:
            return -1
        end: cython.Py_ssize_t = position + found.size
        if model.affixed:
            found.point += CODE_POINTS * (CONTINUING * (position > 0) + FINAL * (end == length))
        symbol: int32_t = model.characters[found.point] - 1
        if symbol != NO_ID:
            symbols[count] = symbol
            ends[count] = end - dropped
            count += 1
        elif _has_bytes(model, data + position, found.size):
            for index in range(position, end):
                symbols[count] = model.byte_symbols[data[index]]
                ends[count] = index + 1 - dropped
                count += 1
        elif model.unknown != NO_ID:
            count -= model.fuse_unknown and unknown_end == position
            symbols[count] = model.unknown
            ends[count] = end
            count += 1
            unknown_end = end
        else:
            dropped += found.size
        position = end
    return count


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _has_bytes(model: Bpe, data: cython.p_const_uchar, size: cython.Py_ssize_t) -> cython.bint:
    symbols: int32_t = 0
    index: cython.Py_ssize_t
    for index in range(size):
        symbols |= model.byte_symbols[data[index]]
    return symbols >= 0
