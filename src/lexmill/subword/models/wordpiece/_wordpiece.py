"""WordPiece: the longest entry that fits, again and again."""

import cython
from cython import address, declare
from cython.cimports.lexmill.core import _utf8 as utf8
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.subword.models._model import ModelKernel, Tokens
from cython.cimports.lexmill.subword.models._trie import Trie


@cython.final
@cython.cclass
class WordPiece(ModelKernel):
    """A word with a part that nothing fits is `unknown`. With no `prefix`, words stay whole."""

    trie: Trie
    continuation: intp_t  # the node after the prefix, or -1
    unknown: int32_t
    longest_word: intp_t  # in characters

    def __init__(self, trie: Trie, prefix: bytes | None, unknown: int, longest_word: int) -> None:
        self.trie = trie
        self.continuation = -1 if prefix is None else trie.walk(prefix, len(prefix))
        self.unknown = unknown
        self.longest_word = longest_word

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def encode_word(self, data: bytes_t, length: intp_t, out: Tokens) -> int_t:
        if length > self.longest_word and utf8.count_characters(data, length) > self.longest_word:
            return out.add(self.unknown, 0, length)
        token = declare(int32_t)
        first = out.ids.size
        node: intp_t = 0
        start: intp_t = 0
        size: intp_t
        while start < length and node >= 0:
            size = self.trie.longest(node, data + start, length - start, address(token))
            if size == 0:
                break
            out.add(token, start, start + size)
            start += size
            node = self.continuation
        if start == length:
            return 0
        out.ids.size = first
        out.bounds.size = 2 * first if out.wants_bounds else 0
        return out.add(self.unknown, 0, length)
