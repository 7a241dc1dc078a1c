"""Unigram: the tokens whose scores have the highest sum, by Viterbi's algorithm."""

import cython
from cython import NULL, address, bint, cast, declare, pointer, sizeof, void
from cython.cimports.lexmill.core._signals import check_signals
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.subword.models._model import ModelKernel, Tokens
from cython.cimports.lexmill.subword.models._trie import LABEL_BITS, LABEL_MASK, Node, Trie
from cython.cimports.lexmill.subword.models.unigram._viterbi import LARGEST_SUM, Path
from cython.cimports.lexmill.subword.structs import *
from cython.cimports.libc.math import INFINITY, fabs

from lexmill.core.errors import InputError

SIGNAL_CHECK_BYTES = declare(intp_t, 1 << 16)
WORK_OF_A_BYTE = declare(intp_t, 4)


class Unigram(ModelKernel):
    """A character that is no token scores `unknown_score`, and a run of them is one token.

    That token is `unknown`, or one for each byte if `byte_tokens` lists them.
    """

    def __init__(
        self,
        trie: Trie,
        scores: cython.const[float64_t][::1],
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

    def encode_word(self, data: bytes_t, length: intp_t, out: Tokens) -> int_t:
        return self.add_best(data, length, self.search(data, length, 0, out), out)

    def search(
        self, data: bytes_t, length: intp_t, so_far: float64_t, out: Tokens
    ) -> pointer[Path]:
        """In single precision, `out.spare` gets the second best score at each place."""
        paths = cast(pointer[Path], out.scratch.reserve((length + 1) * sizeof(Path)))
        paths[0] = Path(so_far, NO_ID, 1)
        if self.single_precision:
            runners_up = out.spare.reserve((length + 1) * sizeof(float32_t))
            _search(self, data, length, paths, cast(pointer[float32_t], runners_up), True)
        else:
            _search(self, data, length, paths, NULL, False)
        return paths

    def add_best(self, data: bytes_t, length: intp_t, paths: pointer[Path], out: Tokens) -> int_t:
        _reverse(paths, length)
        start: intp_t = 0
        index: intp_t
        while start < length:
            end = start + paths[start].length
            token = paths[start].token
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
def _refuse(data: bytes_t, length: intp_t) -> int_t:
    """Apart, because a function with Python locals takes the GIL on every call."""
    text = data[:length].decode(errors="replace")[:20]
    raise InputError(f"the model has no token for {text!r}; give it an unk_id")


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(-1, check=False)
def _search(
    model: Unigram,
    data: bytes_t,
    length: intp_t,
    paths: pointer[Path],
    runners_up: pointer[float32_t],
    single_precision: bint,
) -> int_t:
    """Find the best path to the end of each character. Of equal ones the first found stays."""
    nodes = model.trie.nodes
    scores = address(model.scores[0])
    index: intp_t
    for index in range(1, length + 1):
        paths[index] = Path(-INFINITY, NO_ID, 1)
        if single_precision:
            runners_up[index] = -INFINITY
    start: intp_t = 0
    work_done: intp_t = 0
    next_check = SIGNAL_CHECK_BYTES
    while start < length:
        so_far = paths[start].score
        if single_precision and fabs(so_far) > LARGEST_SUM:
            for index in range(start, min(start + model.longest_token, length) + 1):
                paths[index].score = cast(float32_t, paths[index].score - so_far)
            so_far = 0
        lead: uint32_t = data[start]
        size: intp_t = 1 + (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0)
        size = min(size, length - start)
        known: bint = False
        link = nodes[0].link
        for index in range(start, length):
            byte: uint32_t = data[index]
            node: Node = nodes[(link >> LABEL_BITS) + byte]
            link = node.link
            if link & LABEL_MASK != byte + 1:
                break
            if node.value != NO_ID:
                known |= index + 1 - start == size
                score = so_far + scores[node.value]
                if single_precision:
                    score = _rounded(score, paths + index + 1, runners_up + index + 1)
                _relax(paths + index + 1, score, node.value, index + 1 - start)
        if not known:
            score = so_far + model.unknown_score
            if single_precision:
                score = _rounded(score, paths + start + size, runners_up + start + size)
            _relax(paths + start + size, score, NO_ID, size)
        start += size
        if start >= next_check:
            next_check += SIGNAL_CHECK_BYTES
            check_signals(address(work_done), SIGNAL_CHECK_BYTES * WORK_OF_A_BYTE)
    return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _rounded(score: float32_t, path: pointer[Path], runner_up: pointer[float32_t]) -> float32_t:
    """The score in single precision. The lower of it and the path's may be the `runner_up`."""
    loser: float32_t = min(score, cast(float32_t, path.score))
    runner_up[0] = max(runner_up[0], loser)
    return score


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _relax(path: pointer[Path], score: float64_t, token: int32_t, length: uint32_t) -> void:
    better = -cast(int32_t, score > path.score)
    path.score = score if score > path.score else path.score
    path.token ^= (path.token ^ token) & better
    path.length ^= (path.length ^ length) & better


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _reverse(paths: pointer[Path], end: intp_t) -> void:
    """Move each token of the best path from where it ends to where it starts."""
    last: Path = paths[end]
    while end > 0:
        end -= last.length
        earlier: Path = paths[end]
        paths[end] = last
        last = earlier
