"""Unigram: the tokens whose scores have the highest sum, by Viterbi's algorithm."""

import cython
from cython.cimports.lexmill.scanner.kernels.signals import heed_signals
from cython.cimports.lexmill.subword.kernels.layout import (
    LABEL_BITS,
    LABEL_MASK,
    NO_ID,
    Node,
    Path,
)
from cython.cimports.lexmill.subword.kernels.model import Model, Tokens
from cython.cimports.lexmill.subword.kernels.trie import Trie
from cython.cimports.lexmill.subword.kernels.unigram import LARGEST_SUM
from cython.cimports.libc.math import INFINITY, fabs
from cython.cimports.libc.stdint import int32_t, uint32_t

HEEDED_BYTES = cython.declare(cython.Py_ssize_t, 1 << 16)
WORK_OF_A_BYTE = cython.declare(cython.Py_ssize_t, 4)


class Unigram(Model):
    """A character that is no token scores `unknown_score`, and a run of them is one token.

    That token is `unknown`, or one for each byte if `byte_tokens` lists them.
    """

    def __init__(
        self,
        trie: Trie,
        scores: cython.const[cython.double][::1],
        *,
        unknown: int,
        unknown_score: float,
        byte_tokens: cython.const[int32_t][::1],
        longest_token: int,
        single_precision: bool,
    ) -> None:
        self.trie = trie
        self.scores = scores
        self.unknown = unknown
        self.unknown_score = unknown_score
        self.byte_tokens = byte_tokens
        self.longest_token = longest_token
        self.single_precision = single_precision

    def encode_word(
        self, data: cython.p_const_uchar, length: cython.Py_ssize_t, out: Tokens
    ) -> cython.int:
        return self.add_best(data, length, self.search(data, length, 0, out), out)

    def search(
        self,
        data: cython.p_const_uchar,
        length: cython.Py_ssize_t,
        so_far: cython.double,
        out: Tokens,
    ) -> cython.pointer[Path]:
        """In single precision, `out.spare` gets the second best score at each place."""
        paths = cython.cast(
            cython.pointer[Path], out.scratch.reserve((length + 1) * cython.sizeof(Path))
        )
        paths[0] = Path(so_far, NO_ID, 1)
        if self.single_precision:
            rivals = out.spare.reserve((length + 1) * cython.sizeof(cython.float))
            _search(self, data, length, paths, cython.cast(cython.p_float, rivals), True)
        else:
            _search(self, data, length, paths, cython.NULL, False)
        return paths

    def add_best(
        self,
        data: cython.p_const_uchar,
        length: cython.Py_ssize_t,
        paths: cython.pointer[Path],
        out: Tokens,
    ) -> cython.int:
        _reverse(paths, length)
        start: cython.Py_ssize_t = 0
        index: cython.Py_ssize_t
        while start < length:
            end: cython.Py_ssize_t = start + paths[start].length
            token: int32_t = paths[start].token
            if token != NO_ID:
                out.add(token, start, end)
                start = end
                continue
            while end < length and paths[end].token == NO_ID:
                end += paths[end].length
            if self.byte_tokens.shape[0]:
                for index in range(start, end):
                    out.add(self.byte_tokens[data[index]], start, end)
            elif self.unknown == NO_ID:
                _refuse(data + start, end - start)
            else:
                out.add(self.unknown, start, end)
            start = end
        return 0


@cython.cfunc
@cython.with_gil
@cython.exceptval(-1, check=False)
def _refuse(data: cython.p_const_uchar, length: cython.Py_ssize_t) -> cython.int:
    """Apart, because a function with Python locals takes the GIL on every call."""
    text = data[:length].decode(errors="replace")[:20]
    raise ValueError(f"the model has no token for {text!r}; give it an unk_id")


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(-1, check=False)
def _search(
    model: Unigram,
    data: cython.p_const_uchar,
    length: cython.Py_ssize_t,
    paths: cython.pointer[Path],
    rivals: cython.p_float,
    single_precision: cython.bint,
) -> cython.int:
    """Find the best path to the end of each character. Of equal ones the first found stays."""
    nodes: cython.pointer[Node] = model.trie.nodes
    scores: cython.pointer[cython.const[cython.double]] = cython.address(model.scores[0])
    index: cython.Py_ssize_t
    for index in range(1, length + 1):
        paths[index] = Path(-INFINITY, NO_ID, 1)
        if single_precision:
            rivals[index] = -INFINITY
    start: cython.Py_ssize_t = 0
    work_done: cython.Py_ssize_t = 0
    next_heed: cython.Py_ssize_t = HEEDED_BYTES
    while start < length:
        so_far: cython.double = paths[start].score
        if single_precision and fabs(so_far) > LARGEST_SUM:
            for index in range(start, min(start + model.longest_token, length) + 1):
                paths[index].score = cython.cast(cython.float, paths[index].score - so_far)
            so_far = 0
        lead: uint32_t = data[start]
        size: cython.Py_ssize_t = 1 + (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0)
        size = min(size, length - start)
        known: cython.bint = False
        link: uint32_t = nodes[0].link
        for index in range(start, length):
            byte: uint32_t = data[index]
            node: Node = nodes[(link >> LABEL_BITS) + byte]
            link = node.link
            if link & LABEL_MASK != byte + 1:
                break
            if node.value != NO_ID:
                known |= index + 1 - start == size
                score: cython.double = so_far + scores[node.value]
                if single_precision:
                    score = _rounded(score, paths + index + 1, rivals + index + 1)
                _offer(paths + index + 1, score, node.value, index + 1 - start)
        if not known:
            score = so_far + model.unknown_score
            if single_precision:
                score = _rounded(score, paths + start + size, rivals + start + size)
            _offer(paths + start + size, score, NO_ID, size)
        start += size
        if start >= next_heed:
            next_heed += HEEDED_BYTES
            heed_signals(cython.address(work_done), HEEDED_BYTES * WORK_OF_A_BYTE)
    return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _rounded(
    score: cython.float, path: cython.pointer[Path], rival: cython.p_float
) -> cython.float:
    """The score in single precision. Of it and the path's, the loser may be the new `rival`."""
    loser: cython.float = min(score, cython.cast(cython.float, path.score))
    rival[0] = max(rival[0], loser)
    return score


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _offer(
    path: cython.pointer[Path], score: cython.double, token: int32_t, length: uint32_t
) -> cython.void:
    better: int32_t = -cython.cast(int32_t, score > path.score)
    path.score = score if score > path.score else path.score
    path.token ^= (path.token ^ token) & better
    path.length ^= (path.length ^ length) & better


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _reverse(paths: cython.pointer[Path], end: cython.Py_ssize_t) -> cython.void:
    """Move each token of the best path from where it ends to where it starts."""
    last: Path = paths[end]
    while end > 0:
        end -= last.length
        earlier: Path = paths[end]
        paths[end] = last
        last = earlier
