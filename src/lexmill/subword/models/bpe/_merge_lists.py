"""Builds BPE's merges from what the files give: a list of pairs, or only the tokens' ranks."""

from typing import Any

import cython
import numpy as np
from cython import address, cast, declare, pointer
from cython.cimports.lexmill.core._buffer import Buffer
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.subword._steps import Pieces, text_piece
from cython.cimports.lexmill.subword.models._model import Tokens
from cython.cimports.lexmill.subword.models.bpe._bpe import Bpe
from cython.cimports.lexmill.subword.models.bpe._pairs import Merges
from cython.cimports.lexmill.subword.structs import *
from cython.cimports.lexmill.wordtable._index import WordIndex
from cython.cimports.lexmill.wordtable._words import WordList
from cython.cimports.libc.string import memchr

from lexmill.core.errors import InputError

MERGES_AT_ONCE = declare(intp_t, 1024)


def resolve_merges(
    merges: list[Any], tokens: WordList, ids: cython.const[int32_t][::1], prefix: bytes
) -> Any:
    """A row of left, right and resulting id for each merge, which is "a b" or a pair of strings."""
    merges = merges.copy()  # A merge's own methods could shorten the caller's list.
    vocabulary: WordIndex = WordIndex.of(tokens)
    if vocabulary.words.count != len(ids):
        raise InputError("two tokens differ only in lone surrogates")
    resolved = np.empty((len(merges), 3), np.int32)
    rows: int32_t[:, ::1] = resolved
    spellings: Buffer = Buffer(np.uint8)
    scratch: Buffer = Buffer(np.uint8)
    starts: int64_t[:, ::1] = np.empty((MERGES_AT_ONCE, 3), np.int64)
    ends: int64_t[:, ::1] = np.empty((MERGES_AT_ONCE, 3), np.int64)
    first: intp_t
    index: intp_t
    part: intp_t
    for first in range(len(merges))[::MERGES_AT_ONCE]:
        count: intp_t = min(len(merges) - first, MERGES_AT_ONCE)
        spellings.size = 0
        for index in range(count):
            starts[index, 1] = spellings.size
            middle = _spell(
                merges[first + index], len(prefix), spellings, scratch, address(ends[index, 1])
            )
            if middle < 0:
                merge = merges[first + index]
                raise InputError(f"merge {first + index + 1}, {merge!r}, is not a pair of tokens")
            starts[index, 0] = starts[index, 2] = ends[index, 1]
            ends[index, 0] = middle
            ends[index, 2] = spellings.size
        spans: pointer[int64_t] = address(starts[0, 0])
        numbers: pointer[int32_t] = address(rows[first, 0])
        vocabulary.number_spans(
            spellings.data, spellings.size, spans, address(ends[0, 0]), 3 * count, False, numbers
        )
        for part in range(3 * count):
            if numbers[part] < 0:
                index = part // 3
                token = spellings.data[spans[part] : ends[index, part % 3]].decode(errors="replace")
                raise InputError(
                    f"merge {first + index + 1}, {merges[first + index]!r}, needs {token!r}, "
                    "which the vocabulary lacks"
                )
            numbers[part] = ids[numbers[part]]
    return resolved


@cython.cfunc
def _spell(
    merge: Any, prefix_length: intp_t, out: Buffer, scratch: Buffer, right_end: pointer[int64_t]
) -> int64_t:
    """Write the right token, the left, and the right less its prefix; return the left's end."""
    left = declare(Piece)
    right = declare(Piece)
    start: int64_t = out.size
    if isinstance(merge, str):
        text_piece(merge, scratch, address(left))
        space = cast(bytes_t, memchr(left.data, 0x20, left.length))
        if not space:
            return -1
        out.append(space + 1, left.data + left.length - space - 1)
        left.length = space - left.data
    elif len(merge) == 2:
        left_token, right_token = merge  # A piece only points at its text, so that is held.
        text_piece(right_token, scratch, address(right))
        out.append(right.data, right.length)
        text_piece(left_token, scratch, address(left))
    else:
        return -1
    right_end[0] = out.size
    start = min(start + prefix_length, out.size)
    out.reserve(left.length + right_end[0] - start)
    out.append(left.data, left.length)
    left_end: int64_t = out.size
    out.append(out.data + start, right_end[0] - start)
    return left_end


def listed_merges(rows: cython.const[int32_t][:, ::1]) -> Merges:
    merges: Merges = Merges(len(rows), len(rows))
    rank: intp_t
    for rank in range(len(rows)):
        merges.add(rows[rank, 0], rows[rank, 1], rank, rows[rank, 2])
    return merges


def derive_merges(
    model: Bpe,
    tokens: Pieces,
    ids: cython.const[int32_t][::1],
    ranks: cython.const[int32_t][::1],
    shortest_first: cython.const[int64_t][::1],
) -> Any:
    """Give `model` the merges by which any two tokens that spell a third merge at its rank.

    However a token comes about, its own letters merge as they would alone, so only one of its
    splits is ever used: that which the shorter tokens leave. Returns each token's two halves; a
    token that no merge makes has NO_ID for the second, and for both if the model cannot reach it.
    """
    result = np.full((len(tokens), 2), NO_ID, np.int32)
    halves: int32_t[:, ::1] = result
    batch: Pieces = Pieces()
    out: Tokens = Tokens()
    first: intp_t = 0
    index: intp_t
    while first < len(shortest_first):
        _gather(tokens, shortest_first[first:], batch)
        out.clear()
        model.encode(batch, out)
        parts = out.ids.uint32s
        ends = out.word_ends.int64s
        start: int64_t = 0
        for index in range(batch.entries.size):
            token = shortest_first[first + index]
            if ends[index] - start == 2:
                model.merges.add(parts[start], parts[start + 1], ranks[token], ids[token])
                halves[token, 1] = parts[start + 1]
            if 1 <= ends[index] - start <= 2:
                halves[token, 0] = parts[start]
            start = ends[index]
        first += batch.entries.size
    return result


@cython.cfunc
def _gather(tokens: Pieces, order: cython.const[int64_t][::1], batch: Pieces) -> int_t:
    """Fill `batch` with the first tokens in `order` that are of one length."""
    batch.clear()
    length = tokens.piece(order[0]).length
    index: intp_t
    for index in range(min(len(order), MERGES_AT_ONCE)):
        token: Piece = tokens.piece(order[index])
        if token.length != length:
            break
        batch.feed(address(token))
    return 0
