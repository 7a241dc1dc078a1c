"""Lays words out as the weighted symbols that structs.pxd describes."""

from typing import Any

import cython
import numpy as np
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.subword.training.structs import SEPARATOR, WEIGHT_BITS

from lexmill.core.errors import InputError

Letter = cython.fused_type(uint8_t, uint32_t)
MAX_LENGTH = 2**32 - 1


def lay_out(
    letters: cython.const[Letter][::1],
    bounds: cython.const[int64_t][::1],
    counts: cython.const[int64_t][::1],
    first_symbols: cython.const[uint32_t][::1],
    later_symbols: cython.const[uint32_t][::1],
) -> Any:
    """Word i is `letters[bounds[i]:bounds[i + 1]]`; the two tables give each letter's symbol."""
    copies = np.count_nonzero(np.asarray(counts).view(np.uint8).reshape(-1, 8), axis=1)
    size = 1 + int(copies @ (np.diff(bounds) + 1))
    if size > MAX_LENGTH:
        raise InputError(
            f"the distinct words have more than {MAX_LENGTH:,} letters; train on a sample"
        )
    result = np.full(size, SEPARATOR, np.uint32)
    text: uint32_t[::1] = result
    position: intp_t = 1
    word: intp_t
    index: intp_t
    for word in range(len(counts)):
        start = bounds[word]
        length = bounds[word + 1] - start
        count = counts[word]
        place: uint32_t = 0
        while count:
            if count & 0xFF:
                weight: uint32_t = place << 8 | count & 0xFF
                text[position] = first_symbols[letters[start]] << WEIGHT_BITS | weight
                for index in range(1, length):
                    symbol = later_symbols[letters[start + index]]
                    text[position + index] = symbol << WEIGHT_BITS | weight
                position += length + 1
            count >>= 8
            place += 1
    return result
