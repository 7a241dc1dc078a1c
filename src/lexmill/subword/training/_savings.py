"""What each token of a WordPiece vocabulary is worth."""

from typing import Any

import cython
import numpy as np
from cython import address, declare
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.subword._steps import Pieces
from cython.cimports.lexmill.subword.models._trie import Trie
from cython.cimports.lexmill.subword.structs import *


def savings(
    trie: Trie, size: int, prefix: bytes, words: Pieces, counts: cython.const[int64_t][::1]
) -> Any:
    """For each of `size` ids, how many more tokens the words would take without it.

    That may be fewer than none, where the longest token leaves an awkward rest.
    """
    result = np.zeros(size, np.int64)
    saved: int64_t[::1] = result
    inner = max(trie.walk(prefix, len(prefix)), 0)
    # How many tokens the word takes from each byte on.
    rest: int64_t[::1] = np.zeros(words.lengths().max() + 1, np.int64)
    token = declare(int32_t)
    other = declare(int32_t)
    index: intp_t
    start: intp_t
    length: intp_t
    with cython.nogil:
        for index in range(counts.shape[0]):
            word: Piece = words.piece(index)
            rest[word.length] = 0
            for start in range(word.length - 1, 0, -1):
                left = word.length - start
                length = trie.longest(inner, word.data + start, left, address(token))
                rest[start] = 1 + rest[start + length]
            node: intp_t = 0
            start = 0
            while start < word.length:
                data = word.data + start
                length = trie.longest(node, data, word.length - start, address(token))
                if length == 0:
                    break
                shorter = trie.longest(node, data, length - 1, address(other))
                if shorter:
                    saved[token] += counts[index] * (rest[start + shorter] - rest[start + length])
                node = inner
                start += length
    return result
