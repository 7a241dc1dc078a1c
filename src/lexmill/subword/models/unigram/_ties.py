"""Lets words be cached for a Unigram model that adds scores as sentencepiece does.

That library keeps one sum for a whole text, in single precision, so a near tie within a word may
fall either way. `TieMarker` gives a word its tokens only if no rounding could change them, and else
a mark for each of its bytes: the id FIRST_MARK + byte. That is what is cached. `TieResolver` then
follows the sum through a text, and searches the marked words again.
"""

from typing import Any

import cython
from cython import address, bint, cast, declare, pointer
from cython.cimports.lexmill.core._buffer import Buffer, bytes_buffer
from cython.cimports.lexmill.core._signals import check_signals
from cython.cimports.lexmill.core.structs import Text
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.subword.models._model import ModelKernel, Tokens
from cython.cimports.lexmill.subword.models.unigram._viterbi import LARGEST_SUM, Path, Unigram
from cython.cimports.lexmill.subword.structs import *
from cython.cimports.lexmill.wordtable._words import WordList
from cython.cimports.libc.math import INFINITY, fabs
from cython.cimports.libc.string import memcmp

# Half the last place of a sum near LARGEST_SUM, and a little for the first search's own rounding.
ROUNDING = 2**-8 + 2**-14
FIRST_MARK = NO_SYMBOL - 256

_ROUNDING = declare(float64_t, ROUNDING)
_FIRST_MARK = declare(uint32_t, FIRST_MARK)
# No partial sum within an unmarked word is larger, so none reaches LARGEST_SUM from a safe one.
REACH = declare(float64_t, 500)
SAFE_SUM = declare(float64_t, LARGEST_SUM - 4 * REACH)
MARKER = declare(bytes, "▁".encode())
_MARKER = declare(cython.p_const_char, MARKER)
MARKER_SIZE = declare(int_t, 3)


@cython.final
@cython.cclass
class TieMarker(ModelKernel):
    """`inflated` is the model with ROUNDING added to every score."""

    inflated: Unigram

    def __init__(self, inflated: Unigram) -> None:
        self.inflated = inflated

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def encode_word(self, data: bytes_t, length: intp_t, out: Tokens) -> int_t:
        paths = self.inflated.search(data, length, 0, out)
        if _is_sure(paths, cast(pointer[float32_t], out.spare.data), length):
            return self.inflated.add_best(data, length, paths, out)
        index: intp_t
        for index in range(length):
            out.add(_FIRST_MARK + data[index], index, index + 1)
        return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _is_sure(paths: pointer[Path], runners_up: pointer[float32_t], length: intp_t) -> bint:
    """Whether the best path wins everywhere, though each of its tokens be rounded down."""
    end: intp_t
    for end in range(length + 1):
        if REACH < fabs(paths[end].score) < INFINITY:
            return False
    # Counted back from the end, this is the number of tokens that the path may still have.
    allowance = INFINITY
    end = length
    while end > 0:
        if paths[end].token == NO_ID:
            return False
        allowance = min(allowance, (paths[end].score - runners_up[end]) / (2 * _ROUNDING)) - 1
        end -= paths[end].length
    return allowance > 0


@cython.final
@cython.cclass
class TieResolver:
    """`own` flags the ids that the model makes; any other is an added token, and ends a text."""

    model: Unigram
    spellings: WordList
    own: cython.const[uint8_t][::1]

    def __init__(self, model: Unigram, spellings: WordList, own: Any) -> None:
        self.model = model
        self.spellings = spellings
        self.own = own

    def resolve(
        self, ids: cython.const[uint32_t][::1], offsets: cython.const[int64_t][::1]
    ) -> tuple[Any, Any]:
        """The ids of the rows between these offsets, and their number up to the end of each."""
        out: Tokens = Tokens()
        word: Buffer = bytes_buffer(0)
        row: intp_t
        with cython.nogil:
            for row in range(offsets.shape[0] - 1):
                count: intp_t = offsets[row + 1] - offsets[row]
                if count:
                    self.resolve_row(address(ids[offsets[row]]), count, word, out)
                out.end_word()
        return out.ids.finish(), out.word_ends.finish()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def resolve_row(self, ids: ids_t, count: intp_t, word: Buffer, out: Tokens) -> int_t:
        total: float32_t = 0
        work: intp_t = 0
        index: intp_t = 0
        while index < count:
            start = index
            while index < count and self.is_own(ids[index]):
                if fabs(total) > SAFE_SUM and (index == start or self.begins_word(ids + index)):
                    break
                total += cast(float32_t, self.model.scores[ids[index]])
                index += 1
            while index < count and ids[index] < _FIRST_MARK and not self.is_own(ids[index]):
                total = 0
                index += 1
            if index > start:
                out.ids.append(ids + start, index - start)
            else:
                index += self.spell(ids + index, count - index, word)
                paths = self.model.search(word.data, word.size, total, out)
                total = paths[word.size].score
                self.model.add_best(word.data, word.size, paths, out)
            check_signals(address(work), index - start)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def spell(self, ids: ids_t, count: intp_t, word: Buffer) -> intp_t:
        """Put the text of the first word in `word`, and return how many ids it has."""
        word.size = 0
        index: intp_t = 0
        if ids[0] >= _FIRST_MARK:
            while index < count and ids[index] >= _FIRST_MARK:
                index += 1
            data = cast(pointer[uint8_t], word.reserve(index))
            for count in range(index):
                data[count] = ids[count] - _FIRST_MARK
            word.size = index
            return index
        while index < count and self.is_own(ids[index]):
            if index and self.begins_word(ids + index):
                break
            spelling: Text = self.spellings.word(ids[index])
            word.append(spelling.data, spelling.length)
            index += 1
        return index

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def is_own(self, token: uint32_t) -> bint:
        return token < self.own.shape[0] and self.own[token]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def begins_word(self, token: ids_t) -> bint:
        """Whether it begins with the marker, and the token before it does not end with one."""
        this: Text = self.spellings.word(token[0])
        last: Text = self.spellings.word((token - 1)[0])
        return _has_marker(this, 0) and not _has_marker(last, last.length - MARKER_SIZE)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _has_marker(text: Text, place: intp_t) -> bint:
    return text.length >= MARKER_SIZE and memcmp(text.data + place, _MARKER, MARKER_SIZE) == 0
