"""What each token of a WordPiece vocabulary is worth."""

from typing import Any

import cython
import numpy as np
from cython.cimports.lexmill.subword.kernels.layout import Piece
from cython.cimports.lexmill.subword.kernels.steps import Pieces
from cython.cimports.lexmill.subword.kernels.trie import Trie
from cython.cimports.libc.stdint import int32_t, int64_t


def savings(
    trie: Trie, size: int, prefix: bytes, words: Pieces, counts: cython.const[int64_t][::1]
) -> Any:
    """For each of `size` ids, how many more tokens the words would take without it.

    That may be fewer than none, where the longest token leaves an awkward rest.
    """
    result = np.zeros(size, np.int64)
    saved: int64_t[::1] = result
    inner: cython.Py_ssize_t = max(trie.walk(prefix, len(prefix)), 0)
    # How many tokens the word takes from each byte on.
    rest: int64_t[::1] = np.zeros(words.lengths().max() + 1, np.int64)
    token = cython.declare(int32_t)
    other = cython.declare(int32_t)
    index: cython.Py_ssize_t
    start: cython.Py_ssize_t
    length: cython.Py_ssize_t
    with cython.nogil:
        for index in range(counts.shape[0]):
            word: Piece = words.piece(index)
            rest[word.length] = 0
            for start in range(word.length - 1, 0, -1):
                left: cython.Py_ssize_t = word.length - start
                length = trie.longest(inner, word.data + start, left, cython.address(token))
                rest[start] = 1 + rest[start + length]
            node: cython.Py_ssize_t = 0
            start = 0
            while start < word.length:
                data: cython.p_const_uchar = word.data + start
                length = trie.longest(node, data, word.length - start, cython.address(token))
                if length == 0:
                    break
                shorter: cython.Py_ssize_t = trie.longest(
                    node, data, length - 1, cython.address(other)
                )
                if shorter:
                    saved[token] += counts[index] * (rest[start + shorter] - rest[start + length])
                node = inner
                start += length
    return result
