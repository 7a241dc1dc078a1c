"""BPE: a word's bytes or characters become symbols, and the symbols are merged. Plainly:

    ids = merge([byte_symbols[byte] for byte in word])

`_fill_lane` makes "lower" the symbols `l o w e r`, _pairs.py merges them with those of up to 255
other words, and `_flush` writes out `low er`. _shortcuts.py spares the first look-ups, and a word
of more than 62 symbols, too long for a lane, goes to _tournament.py.
"""

from collections.abc import Sequence

import cython
from cython import NULL, address, bint, cast, declare, pointer, sizeof, void
from cython.cimports.lexmill.core._utf8 import read_character
from cython.cimports.lexmill.core.structs import BASIC_PLANE, CACHE_LINE, CODE_POINTS, Character
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.subword._steps import PieceEntry, Pieces
from cython.cimports.lexmill.subword.models._model import ModelKernel, Tokens
from cython.cimports.lexmill.subword.models.bpe._pairs import Merges
from cython.cimports.lexmill.subword.models.bpe._tournament import merge_long
from cython.cimports.lexmill.subword.models.bpe.structs import *
from cython.cimports.lexmill.subword.structs import *
from cython.cimports.libc.stdlib import calloc, free

# A character's symbol may depend on its place in the word; `characters` has a table for each.
CONTINUING = declare(int_t, 1)
FINAL = declare(int_t, 2)


class Bpe(ModelKernel):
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
        self.characters = cast(pointer[int32_t], calloc(4 * CODE_POINTS, sizeof(int32_t)))
        if not self.characters:
            raise MemoryError
        for variant, alphabet in enumerate(alphabets[:4]):
            for character, symbol in alphabet.items():
                self.characters[variant * CODE_POINTS + ord(character)] = symbol + 1

    def __dealloc__(self) -> None:
        free(self.characters)

    def encode(self, words: Pieces, out: Tokens) -> int_t:
        room: intp_t = min(words.entries.size, LANE_COUNT) * sizeof(Lane)
        memory = cast(intp_t, out.scratch.reserve(room + CACHE_LINE))
        lanes = cast(pointer[Lane], memory + (-memory & CACHE_LINE - 1))
        count: intp_t = 0
        index: intp_t
        entries = cast(pointer[PieceEntry], words.entries.data)
        for index in range(words.entries.size):
            start, end = entries[index].start, entries[index].end
            word: Piece = Piece(words.data.data + start, end - start, NULL, NO_ID, 0)
            _fill_lane(self, address(word), lanes + count)
            count += 1
            if count == LANE_COUNT:
                _flush(self, lanes, count, words, out)
                count = 0
        return _flush(self, lanes, count, words, out)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _fill_lane(model: Bpe, word: pointer[Piece], lane: pointer[Lane]) -> void:
    """Put a word's symbols in a lane. One that does not fit leaves it empty, to keep its turn."""
    lane.keyed = (
        model.shortcuts is not None
        and model.whole_words is None
        and word.length <= LANE_SYMBOLS
        and _fill_with_ascii(model, word.data, word.length, lane)
    )
    if not lane.keyed:
        out: Symbols = Symbols(address(lane.symbols[1]), address(lane.ends[1]), LANE_SYMBOLS)
        lane.count = max(_symbols(model, word, out), 0)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _fill_with_ascii(model: Bpe, data: bytes_t, length: intp_t, lane: pointer[Lane]) -> bint:
    """Set the keys as well, from the dense table, if the word is all ASCII that the model has."""
    keys = model.shortcuts.ascii_keys[0]
    previous: uint32_t = 0
    seen: int32_t = 0
    place: intp_t
    for place in range(length):
        byte: uint32_t = data[place]
        if byte >= ASCII:
            return False
        symbol = model.byte_symbols[byte]
        seen |= symbol
        lane.keys[place] = keys[previous + byte] | place
        lane.symbols[place + 1] = symbol
        lane.ends[place + 1] = place + 1
        previous = byte * ASCII
    lane.count = length
    return seen >= 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _flush(model: Bpe, lanes: pointer[Lane], count: intp_t, words: Pieces, out: Tokens) -> int_t:
    model.merges.merge_lanes(lanes, count)
    out.ids.reserve(count * LANE_SYMBOLS)
    ids = out.ids.uint32s
    word_ends = out.word_ends.reserve_int64s(count)
    size = out.ids.size
    index: intp_t
    for index in range(count):
        lane = lanes + index
        if lane.count == 0:
            word: Piece = words.piece(out.word_ends.size + index)
            out.ids.size = size
            _encode_long(model, address(word), out)
            out.ids.reserve(count * LANE_SYMBOLS)
            ids = out.ids.uint32s
            size = out.ids.size
        left = lane.alive & ~cast(uint64_t, 1)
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
def _add_bounds(lane: pointer[Lane], out: Tokens) -> int_t:
    bounds = out.bounds.reserve_uint32s(2 * LANE_SYMBOLS)
    lane.ends[0] = 0
    left = lane.alive & ~cast(uint64_t, 1)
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
def _encode_long(model: Bpe, word: pointer[Piece], out: Tokens) -> int_t:
    room = word.length + 4
    per_place: intp_t = 2 * sizeof(uint64_t) + 3 * sizeof(uint32_t)
    tree = cast(pointer[uint64_t], out.spare.reserve(room * per_place))
    symbols = cast(pointer[uint32_t], tree + 2 * room)
    ends = symbols + room
    sizes = ends + room
    count = _symbols(model, word, Symbols(symbols, ends, room))
    if count:
        merge_long(model.merges, symbols, count, sizes, tree)
    place: intp_t = 0
    while place < count:
        out.add(symbols[place], ends[place - 1] if place else 0, ends[place + sizes[place] - 1])
        place += sizes[place]
    return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _symbols(model: Bpe, word: pointer[Piece], out: Symbols) -> intp_t:
    """Write each symbol and the byte at which it ends. Return their number; -1 past `room`."""
    if model.whole_words is not None:
        node = model.whole_words.walk(word.data, word.length)
        if node >= 0 and model.whole_words.nodes[node].value != NO_ID:
            out.ids[0] = model.whole_words.nodes[node].value
            out.ends[0] = word.length
            return 1
    if model.characters:
        return _character_symbols(model, word, out)
    return _byte_symbols(model, word, out)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _byte_symbols(model: Bpe, word: pointer[Piece], out: Symbols) -> intp_t:
    data = word.data
    length = word.length
    count: intp_t = 0
    position: intp_t = 0
    while position < length:
        if count == out.room:
            return -1
        symbol: int32_t = model.byte_symbols[data[position]]
        size: intp_t = 1
        if data[position] >= 0xC0 and model.shortcuts is not None:
            found: Character = read_character(data + position, length - position)
            point: uint32_t = found.point if found.point < BASIC_PLANE else 0
            own: CharacterToken = model.shortcuts.character_tokens[point]
            end = position + found.size
            before: uint64_t = model.shortcuts.left_class[data[position - 1]] if position else 0
            after: uint32_t = model.shortcuts.right_class[data[end]] if end < length else 0
            if own.symbol and not (own.left_conflicts & before) | (own.right_conflicts & after):
                symbol = own.symbol - 1
                size = found.size
        position += size
        out.ids[count] = symbol
        out.ends[count] = position
        count += symbol != NO_ID
    return count


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _character_symbols(model: Bpe, word: pointer[Piece], out: Symbols) -> intp_t:
    data = word.data
    length = word.length
    count: intp_t = 0
    position: intp_t = 0
    dropped: intp_t = 0  # as in `tokenizers`, later tokens move up into the gap
    unknown_end = -1
    index: intp_t
    while position < length:
        found: Character = Character(data[position], 1)
        if found.point >= 0x80:
            found = read_character(data + position, length - position)
        if count + found.size > out.room:
            return -1
        end = position + found.size
        if model.affixed:
            found.point += CODE_POINTS * (CONTINUING * (position > 0) + FINAL * (end == length))
        symbol: int32_t = model.characters[found.point] - 1
        if symbol != NO_ID:
            out.ids[count] = symbol
            out.ends[count] = end - dropped
            count += 1
        elif _has_bytes(model, data + position, found.size):
            for index in range(position, end):
                out.ids[count] = model.byte_symbols[data[index]]
                out.ends[count] = index + 1 - dropped
                count += 1
        elif model.unknown != NO_ID:
            count -= model.fuse_unknown and unknown_end == position
            out.ids[count] = model.unknown
            out.ends[count] = end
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
def _has_bytes(model: Bpe, data: bytes_t, size: intp_t) -> bint:
    symbols: int32_t = 0
    index: intp_t
    for index in range(size):
        symbols |= model.byte_symbols[data[index]]
    return symbols >= 0
