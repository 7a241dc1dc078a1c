"""Finds where chunks end and begin.

Tokens depend on their neighbours, so counts of pieces only suggest how far a chunk can reach. The
chunk itself is counted before it is accepted, which is what makes the budget certain.
"""

from typing import Any

import cython
from cython.cimports.cpython.exc import PyErr_CheckSignals
from cython.cimports.cpython.unicode import PyUnicode_Substring
from cython.cimports.lexmill.chunks.kernels.breaks import (
    CODE_POINTS,
    NOWHERE,
    SPACES,
    Breaks,
)

# In tokens: by how much a sum of pieces may exceed their whole, and how close is close enough.
SEAM_TOKENS = cython.declare(cython.Py_ssize_t, 2)
CLOSE_TOKENS = cython.declare(cython.Py_ssize_t, 24)
# In characters a token.
USUAL_RATIO = cython.declare(cython.double, 4.5)
HIGHEST_RATIO = cython.declare(cython.double, 16)

# About how many tokens a chunk has if it ends at `place`.
Mark = cython.struct(place=cython.Py_ssize_t, tokens=cython.Py_ssize_t)
_new_tuple = cython.declare(object, tuple.__new__)


@cython.final
@cython.cclass
class Cutter:
    """The budget seems to run out between the marks `under` and `over`."""

    count: Any
    text: str
    breaks: Breaks
    length: cython.Py_ssize_t
    max_tokens: cython.Py_ssize_t
    overlap: cython.Py_ssize_t
    frame: cython.Py_ssize_t
    ratio: cython.double
    piece: str  # the chunk last tried
    tokens: cython.Py_ssize_t  # and its count
    under: Mark
    over: Mark

    def __init__(self, count: Any, text: str, max_tokens: Any, overlap: Any, frame: int) -> None:
        self.count = count
        self.text = text
        self.breaks = Breaks(text)
        self.length = len(text)
        self.max_tokens = min(max_tokens, 2**40)
        self.overlap = min(overlap, 2**39)
        self.frame = frame
        self.ratio = USUAL_RATIO

    def chunks(self, chunk_type: Any) -> list[Any]:
        breaks: Breaks = self.breaks
        found: list[Any] = []
        last_start: cython.Py_ssize_t = NOWHERE
        while breaks.done < self.length:
            PyErr_CheckSignals()
            if not self._find_chunk():
                breaks.start = breaks.done  # The overlap gives way before a word is cut.
                continue
            if breaks.start == last_start:
                found.pop()  # The overlap holds all of it.
            last_start = breaks.start
            breaks.done = breaks.start + len(self.piece)
            fields = (self.piece, breaks.start, breaks.done, self.tokens)
            found.append(_new_tuple(chunk_type, fields))
            self._learn_ratio(len(self.piece), self.tokens - self.frame)
            overlaps: cython.bint = self.overlap > 0 and breaks.done < self.length
            breaks.start = self._overlap_start() if overlaps else breaks.done
        return found

    @cython.cfunc
    def _find_chunk(self) -> cython.bint:
        breaks: Breaks = self.breaks
        self.piece = ""
        self.under = Mark(breaks.start, self.frame)
        self.over = Mark(self.length + 1, 0)
        self._try_likeliest()
        self._close_in()
        if self.over.place > self.length and self._fits(self.length):
            return True
        level: cython.int
        for level in range(1 + (CODE_POINTS if breaks.start == breaks.done else SPACES)):
            end: cython.Py_ssize_t = breaks.last_end(level, min(self.over.place, self.length))
            while end > breaks.done:
                if (level > SPACES or self._may_fit(end)) and self._fits_with_space(end):
                    return True
                end = breaks.last_end(level, end - self._retreat(level, end))
        if breaks.start == breaks.done:
            raise ValueError(
                f"the character {self.piece!r} at offset {breaks.start} takes {self.tokens} "
                f"tokens; raise max_tokens from {self.max_tokens}"
            )
        return False

    @cython.cfunc
    def _try_likeliest(self) -> cython.void:
        """The first piece to be counted is the likeliest chunk, which often spares a recount."""
        breaks: Breaks = self.breaks
        reach: cython.double = (self.max_tokens - self.frame) * self.ratio
        end: cython.Py_ssize_t = self.length
        level: cython.int
        if breaks.start + reach < self.length:
            for level in range(SPACES + 1):
                end = breaks.last_end(level, breaks.start + cython.cast(cython.Py_ssize_t, reach))
                if end > breaks.done:
                    break
        if end > breaks.done:
            after: cython.Py_ssize_t = breaks.space_end(end)
            self._fits(after)
            if after == self.length and self.tokens <= self.max_tokens:
                end = after
            self._note(end, self.tokens - (self._count(end, after) if after > end else 0))

    @cython.cfunc
    def _close_in(self) -> cython.void:
        """Bring `over` to a little past the budget's end, unless the text ends first."""
        while self.over.place > self.length and self.under.place < self.length:
            left: cython.Py_ssize_t = self.max_tokens + SEAM_TOKENS + 1 - self.under.tokens
            step = cython.cast(cython.Py_ssize_t, (left + CLOSE_TOKENS // 4) * self.ratio)
            self._may_fit(self.breaks.word_end(min(self.under.place + step + 1, self.length)))
        while self.over.tokens > self.max_tokens + CLOSE_TOKENS:
            width: cython.Py_ssize_t = self.over.place - self.under.place
            share: cython.double = self.max_tokens + CLOSE_TOKENS // 3 - self.under.tokens
            share = max(share / (self.over.tokens - self.under.tokens), 0.1)
            step = cython.cast(cython.Py_ssize_t, width * share)
            place: cython.Py_ssize_t = self.breaks.word_end(self.under.place + step + 1)
            if place >= self.over.place:
                break
            self._may_fit(place)

    @cython.cfunc
    def _may_fit(self, end: cython.Py_ssize_t) -> cython.bint:
        """Estimate by counting from the nearer mark."""
        under: Mark = self.under
        over: Mark = self.over
        if end <= under.place or end >= over.place:
            return end <= under.place
        if over.place <= self.length and over.place - end < end - under.place:
            return self._note(end, over.tokens - self._count(end, over.place))
        tokens: cython.Py_ssize_t = self._count(under.place, end)
        self._learn_ratio(end - under.place, tokens)
        return self._note(end, under.tokens + tokens)

    @cython.cfunc
    @cython.exceptval(check=False)
    def _note(self, place: cython.Py_ssize_t, tokens: cython.Py_ssize_t) -> cython.bint:
        if tokens > self.max_tokens + SEAM_TOKENS:
            self.over = Mark(place, tokens)
            return False
        self.under = Mark(place, tokens)
        return True

    @cython.cfunc
    @cython.exceptval(check=False)
    def _learn_ratio(self, characters: cython.Py_ssize_t, tokens: cython.Py_ssize_t) -> cython.void:
        """A piece weighs by its tokens, and what was known by half a budget."""
        weight: cython.double = 0.5 * self.max_tokens
        self.ratio = min((self.ratio * weight + characters) / (weight + tokens), HIGHEST_RATIO)

    @cython.cfunc
    def _count(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
        return self.count(PyUnicode_Substring(self.text, start, end), False)

    @cython.cfunc
    def _fits(self, end: cython.Py_ssize_t) -> cython.bint:
        if end - self.breaks.start != len(self.piece):
            self.piece = PyUnicode_Substring(self.text, self.breaks.start, end)
            self.tokens = self.count(self.piece, True)
        return self.tokens <= self.max_tokens

    @cython.cfunc
    def _fits_with_space(self, end: cython.Py_ssize_t) -> cython.bint:
        """Take the white space after `end` too, if it fits."""
        after: cython.Py_ssize_t = self.breaks.space_end(end)
        if self._fits(after):
            return True
        excess: cython.Py_ssize_t = self.tokens - self.max_tokens
        return after > end and excess <= self._count(end, after) and self._fits(end)

    @cython.cfunc
    def _retreat(self, level: cython.int, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """How far to go back from an end that failed. Ends between words are tried one by one."""
        if level <= SPACES:
            return 1
        excess: cython.double = self.tokens - self.max_tokens
        step: cython.double = (end - self.breaks.start) * excess / (2 * self.tokens)
        return max(cython.cast(cython.Py_ssize_t, step), 1)

    @cython.cfunc
    def _overlap_start(self) -> cython.Py_ssize_t:
        """The earliest word that the overlap can hold, or a sentence that keeps half of it."""
        done: cython.Py_ssize_t = self.breaks.done
        place: cython.Py_ssize_t = self.breaks.start
        tokens: cython.Py_ssize_t = self.tokens - self.frame
        if tokens <= self.overlap:
            return place
        best: cython.Py_ssize_t = done
        too_early: cython.Py_ssize_t = place
        while True:
            # Aim by the density of what was last counted.
            length: cython.double = (done - place) * (self.overlap / max(1.0 * tokens, 1.0))
            place = max(done - cython.cast(cython.Py_ssize_t, length), too_early + 1)
            place = self.breaks.word_start(place, best)
            if place >= best:
                break
            tokens = self._count(place, done)
            if tokens > self.overlap:
                too_early = place
            else:
                best = place
                if tokens * 8 >= self.overlap * 7:
                    break
        too_late: cython.Py_ssize_t = (best + done) // 2 + 1
        place = self.breaks.sentence_start(best, min(too_late, done))
        if best < place < min(too_late, done) and self._count(place, done) <= self.overlap:
            return place
        return best
