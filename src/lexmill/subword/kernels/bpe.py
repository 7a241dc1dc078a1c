"""BPE: a word's bytes or characters become symbols, and the symbols are merged."""

from collections.abc import Sequence

import cython
from cython.cimports.lexmill.scanner.kernels.layout import (
    BASIC_PLANE,
    CODE_POINTS,
    Character,
    trailing_zeros,
)
from cython.cimports.lexmill.scanner.kernels.utf8 import read_character
from cython.cimports.lexmill.subword.kernels.layout import (
    ASCII,
    LANE_COUNT,
    LANE_SYMBOLS,
    NO_ID,
    Lane,
    Piece,
    Whole,
)
from cython.cimports.lexmill.subword.kernels.model import Model, Tokens
from cython.cimports.lexmill.subword.kernels.pairs import Merges
from cython.cimports.lexmill.subword.kernels.steps import Pieces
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

    def encode(self, words: Pieces, out: Tokens) -> cython.int:
        room: cython.Py_ssize_t = min(words.stored.size, LANE_COUNT) * cython.sizeof(Lane)
        lanes = cython.cast(cython.pointer[Lane], out.scratch.reserve(room))
        count: cython.Py_ssize_t = 0
        index: cython.Py_ssize_t
        for index in range(words.stored.size):
            word: Piece = words.piece(index)
            _fill_lane(self, cython.address(word), lanes + count)
            count += 1
            if count == LANE_COUNT:
                _flush(self, lanes, count, words, out)
                count = 0
        return _flush(self, lanes, count, words, out)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _fill_lane(model: Bpe, word: cython.pointer[Piece], lane: cython.pointer[Lane]) -> cython.void:
    """Put a word's symbols in a lane. One that does not fit leaves it empty, to keep its turn."""
    lane.keyed = (
        model.shortcuts is not None
        and model.whole_words is None
        and word.length <= LANE_SYMBOLS
        and _fill_with_ascii(model, word.data, word.length, lane)
    )
    if not lane.keyed:
        lane.count = max(_symbols(model, word, lane.symbols + 1, lane.ends + 1, LANE_SYMBOLS), 0)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _fill_with_ascii(
    model: Bpe, data: cython.p_const_uchar, length: cython.Py_ssize_t, lane: cython.pointer[Lane]
) -> cython.bint:
    """Set the keys as well, from the dense table, if the word is all ASCII that the model has."""
    keys: cython.pointer[uint32_t] = model.shortcuts.ascii_keys[0]
    previous: uint32_t = 0
    place: cython.Py_ssize_t
    for place in range(length):
        byte: uint32_t = data[place]
        symbol: int32_t = model.byte_symbols[byte]
        if byte >= ASCII or symbol == NO_ID:
            return False
        lane.keys[place] = keys[previous * ASCII + byte] | place
        lane.symbols[place + 1] = symbol
        lane.ends[place + 1] = place + 1
        previous = byte
    lane.count = length
    return True


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _flush(
    model: Bpe, lanes: cython.pointer[Lane], count: cython.Py_ssize_t, words: Pieces, out: Tokens
) -> cython.int:
    model.merges.merge_lanes(lanes, count)
    out.ids.reserve(count * LANE_SYMBOLS)
    ids = cython.cast(cython.pointer[uint32_t], out.ids.data)
    word_ends = cython.cast(cython.pointer[int64_t], out.word_ends.reserve(count))
    size: cython.Py_ssize_t = out.ids.size
    index: cython.Py_ssize_t
    for index in range(count):
        lane: cython.pointer[Lane] = lanes + index
        if lane.count == 0:
            word: Piece = words.piece(out.word_ends.size + index)
            out.ids.size = size
            _encode_long(model, cython.address(word), out)
            out.ids.reserve(count * LANE_SYMBOLS)
            ids = cython.cast(cython.pointer[uint32_t], out.ids.data)
            size = out.ids.size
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
    tree = cython.cast(cython.pointer[uint64_t], out.spare.reserve(room * per_place))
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
    return 0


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
    data: cython.p_const_uchar = word.data
    length: cython.Py_ssize_t = word.length
    count: cython.Py_ssize_t = 0
    position: cython.Py_ssize_t = 0
    while position < length:
        if count == room:
            return -1
        symbol: int32_t = model.byte_symbols[data[position]]
        size: cython.Py_ssize_t = 1
        if data[position] >= 0xC0 and model.shortcuts is not None:
            found: Character = read_character(data + position, length - position)
            whole: Whole = model.shortcuts.wholes[found.point if found.point < BASIC_PLANE else 0]
            end: cython.Py_ssize_t = position + found.size
            before: uint64_t = model.shortcuts.left_class[data[position - 1]] if position else 0
            after: uint32_t = model.shortcuts.right_class[data[end]] if end < length else 0
            if whole.symbol and not (whole.left_thieves & before) | (whole.right_thieves & after):
                symbol = whole.symbol - 1
                size = found.size
        position += size
        symbols[count] = symbol
        ends[count] = position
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
