"""Lets words be cached for a Unigram model that adds scores as sentencepiece does.

That library keeps one sum for a whole text, in single precision, so a near tie within a word may
fall either way. `Drafter` gives a word its tokens only if no rounding could change them, and else
its bytes, as marks. `Settler` then follows the sum through a text and searches those words again.
"""

from typing import Any

import cython
from cython.cimports.lexmill.scanner.kernels.buffer import Buffer, bytes_buffer
from cython.cimports.lexmill.scanner.kernels.layout import Text
from cython.cimports.lexmill.scanner.kernels.signals import heed_signals
from cython.cimports.lexmill.subword.kernels.layout import NO_ID, NO_SYMBOL, Path
from cython.cimports.lexmill.subword.kernels.model import Model, Tokens
from cython.cimports.lexmill.subword.kernels.unigram import LARGEST_SUM, Unigram
from cython.cimports.lexmill.vocabulary.kernels.words import WordList
from cython.cimports.libc.math import INFINITY, fabs
from cython.cimports.libc.stdint import int64_t, uint8_t, uint32_t
from cython.cimports.libc.string import memcmp

# Half the last place of a sum near LARGEST_SUM, and a little for the draft's own rounding.
ROUNDING = 2**-8 + 2**-14
FIRST_MARK = NO_SYMBOL - 256

_ROUNDING = cython.declare(cython.double, ROUNDING)
_FIRST_MARK = cython.declare(uint32_t, FIRST_MARK)
# No partial sum within a drafted word is larger, so none reaches LARGEST_SUM from a safe one.
REACH = cython.declare(cython.double, 500)
SAFE_SUM = cython.declare(cython.double, LARGEST_SUM - 4 * REACH)
MARKER = cython.declare(bytes, "▁".encode())
_MARKER = cython.declare(cython.p_const_char, MARKER)
MARKER_SIZE = cython.declare(cython.int, 3)


@cython.final
@cython.cclass
class Drafter(Model):
    """`generous` is the model with ROUNDING added to every score."""

    generous: Unigram

    def __init__(self, generous: Unigram) -> None:
        self.generous = generous

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def encode_word(
        self, data: cython.p_const_uchar, length: cython.Py_ssize_t, out: Tokens
    ) -> cython.int:
        paths: cython.pointer[Path] = self.generous.search(data, length, 0, out)
        if _is_sure(paths, cython.cast(cython.p_float, out.spare.data), length):
            return self.generous.add_best(data, length, paths, out)
        index: cython.Py_ssize_t
        for index in range(length):
            out.add(_FIRST_MARK + data[index], index, index + 1)
        return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _is_sure(
    paths: cython.pointer[Path], rivals: cython.p_float, length: cython.Py_ssize_t
) -> cython.bint:
    """Whether the best path wins everywhere, though each of its tokens be rounded down."""
    end: cython.Py_ssize_t
    for end in range(length + 1):
        if REACH < fabs(paths[end].score) < INFINITY:
            return False
    # Counted back from the end, this is the number of tokens that the path may still have.
    allowance: cython.double = INFINITY
    end = length
    while end > 0:
        if paths[end].token == NO_ID:
            return False
        allowance = min(allowance, (paths[end].score - rivals[end]) / (2 * _ROUNDING)) - 1
        end -= paths[end].length
    return allowance > 0


@cython.final
@cython.cclass
class Settler:
    """`own` flags the ids that the model makes; any other is an added token, and ends a text."""

    model: Unigram
    spellings: WordList
    own: cython.const[uint8_t][::1]

    def __init__(self, model: Unigram, spellings: WordList, own: Any) -> None:
        self.model = model
        self.spellings = spellings
        self.own = own

    def settle(
        self, drafts: cython.const[uint32_t][::1], offsets: cython.const[int64_t][::1]
    ) -> tuple[Any, Any]:
        """The ids of the rows between these offsets, and their number up to the end of each."""
        out: Tokens = Tokens()
        word: Buffer = bytes_buffer(0)
        row: cython.Py_ssize_t
        with cython.nogil:
            for row in range(offsets.shape[0] - 1):
                count: cython.Py_ssize_t = offsets[row + 1] - offsets[row]
                if count:
                    self.settle_row(cython.address(drafts[offsets[row]]), count, word, out)
                out.end_word()
        return out.ids.finish(), out.word_ends.finish()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def settle_row(
        self,
        drafts: cython.pointer[cython.const[uint32_t]],
        count: cython.Py_ssize_t,
        word: Buffer,
        out: Tokens,
    ) -> cython.int:
        total: cython.float = 0
        work: cython.Py_ssize_t = 0
        index: cython.Py_ssize_t = 0
        while index < count:
            start: cython.Py_ssize_t = index
            while index < count and self.is_own(drafts[index]):
                if fabs(total) > SAFE_SUM and (index == start or self.begins_word(drafts + index)):
                    break
                total += cython.cast(cython.float, self.model.scores[drafts[index]])
                index += 1
            while index < count and drafts[index] < _FIRST_MARK and not self.is_own(drafts[index]):
                total = 0
                index += 1
            if index > start:
                out.ids.append(drafts + start, index - start)
            else:
                index += self.spell(drafts + index, count - index, word)
                paths: cython.pointer[Path] = self.model.search(word.data, word.size, total, out)
                total = paths[word.size].score
                self.model.add_best(word.data, word.size, paths, out)
            heed_signals(cython.address(work), index - start)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def spell(
        self, drafts: cython.pointer[cython.const[uint32_t]], count: cython.Py_ssize_t, word: Buffer
    ) -> cython.Py_ssize_t:
        """Put the text of the first word in `word`, and return how many ids it has."""
        word.size = 0
        index: cython.Py_ssize_t = 0
        if drafts[0] >= _FIRST_MARK:
            while index < count and drafts[index] >= _FIRST_MARK:
                index += 1
            data = cython.cast(cython.p_uchar, word.reserve(index))
            for count in range(index):
                data[count] = drafts[count] - _FIRST_MARK
            word.size = index
            return index
        while index < count and self.is_own(drafts[index]):
            if index and self.begins_word(drafts + index):
                break
            spelling: Text = self.spellings.word(drafts[index])
            word.append(spelling.data, spelling.length)
            index += 1
        return index

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def is_own(self, token: uint32_t) -> cython.bint:
        return token < self.own.shape[0] and self.own[token]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def begins_word(self, token: cython.pointer[cython.const[uint32_t]]) -> cython.bint:
        """Whether it begins with the marker, and the token before it does not end with one."""
        this: Text = self.spellings.word(token[0])
        last: Text = self.spellings.word((token - 1)[0])
        return _has_marker(this, 0) and not _has_marker(last, last.length - MARKER_SIZE)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _has_marker(text: Text, place: cython.Py_ssize_t) -> cython.bint:
    return text.length >= MARKER_SIZE and memcmp(text.data + place, _MARKER, MARKER_SIZE) == 0
