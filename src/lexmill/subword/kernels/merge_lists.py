"""Builds BPE's merges from what the files give: a list of pairs, or only the tokens' ranks."""

from typing import Any

import cython
import numpy as np
from cython.cimports.lexmill.subword.kernels.bpe import Bpe
from cython.cimports.lexmill.subword.kernels.layout import NO_ID, Piece
from cython.cimports.lexmill.subword.kernels.model import Tokens
from cython.cimports.lexmill.subword.kernels.pairs import Merges
from cython.cimports.lexmill.subword.kernels.steps import Pieces
from cython.cimports.libc.stdint import int32_t, int64_t, uint32_t


def resolve_merges(merges: list[Any], vocabulary: dict[str, int], prefix_length: int) -> Any:
    """A row of left, right and resulting id for each merge, which is "a b" or a pair of strings."""
    resolved = np.empty((len(merges), 3), np.int32)
    rows: int32_t[:, ::1] = resolved
    rank: cython.Py_ssize_t
    left: str
    right: str
    for rank, merge in enumerate(merges):
        try:
            left, right = merge.split(" ") if isinstance(merge, str) else merge
            rows[rank, 0] = vocabulary[left]
            rows[rank, 1] = vocabulary[right]
            rows[rank, 2] = vocabulary[left + (right[prefix_length:] if prefix_length else right)]
        except KeyError as token:
            raise ValueError(
                f"merge {rank + 1}, {merge!r}, needs {token}, which the vocabulary lacks"
            ) from None
        except (ValueError, TypeError):
            raise ValueError(f"merge {rank + 1}, {merge!r}, is not a pair of tokens") from None
    return resolved


def listed_merges(rows: cython.const[int32_t][:, ::1]) -> Merges:
    merges: Merges = Merges(len(rows), len(rows))
    rank: cython.Py_ssize_t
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
    first: cython.Py_ssize_t = 0
    index: cython.Py_ssize_t
    while first < len(shortest_first):
        _gather(tokens, shortest_first[first:], batch)
        out.clear()
        model.encode(batch, out)
        parts = cython.cast(cython.pointer[uint32_t], out.ids.data)
        ends = cython.cast(cython.pointer[int64_t], out.word_ends.data)
        start: int64_t = 0
        for index in range(batch.stored.size):
            token: int64_t = shortest_first[first + index]
            if ends[index] - start == 2:
                model.merges.add(parts[start], parts[start + 1], ranks[token], ids[token])
                halves[token, 1] = parts[start + 1]
            if 1 <= ends[index] - start <= 2:
                halves[token, 0] = parts[start]
            start = ends[index]
        first += batch.stored.size
    return result


@cython.cfunc
def _gather(tokens: Pieces, order: cython.const[int64_t][::1], batch: Pieces) -> cython.int:
    """Fill `batch` with the first tokens in `order` that are of one length."""
    batch.clear()
    length: cython.Py_ssize_t = tokens.piece(order[0]).length
    index: cython.Py_ssize_t
    for index in range(min(len(order), 4096)):
        token: Piece = tokens.piece(order[index])
        if token.length != length:
            break
        batch.feed(cython.address(token))
    return 0
