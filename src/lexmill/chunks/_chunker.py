"""Finds where chunks end and begin.

Tokens depend on their neighbours, so counts of pieces only suggest how far a chunk can reach. The
chunk itself is counted before it is accepted, which is what makes the budget certain.
"""

from typing import Any

import cython
from cython import bint, cast, declare, void
from cython.cimports.cpython.exc import PyErr_CheckSignals
from cython.cimports.cpython.unicode import PyUnicode_Substring
from cython.cimports.lexmill.chunks._breaks import CODE_POINTS, NOWHERE, SPACES, Breaks
from cython.cimports.lexmill.core.typedefs import *

from lexmill.core.errors import InputError

# In tokens: by how much a sum of pieces may exceed their whole, and how close is close enough.
SLACK_TOKENS = declare(intp_t, 2)
CLOSE_TOKENS = declare(intp_t, 24)
# In characters a token.
USUAL_RATIO = declare(float64_t, 4.5)
HIGHEST_RATIO = declare(float64_t, 16)

# About how many tokens a chunk has if it ends at `place`.
Estimate = cython.struct(place=intp_t, tokens=intp_t)
_new_tuple = declare(object, tuple.__new__)


@cython.final
@cython.cclass
class Chunker:
    """The budget seems to run out between the estimates `under` and `over`."""

    count: Any  # as `chunk` takes it
    text: str
    breaks: Breaks
    length: intp_t
    max_tokens: intp_t
    overlap: intp_t
    specials: intp_t  # how many special tokens the model adds to a text
    ratio: float64_t  # characters a token, as a moving average
    piece: str  # the chunk last tried
    tokens: intp_t  # and its count
    under: Estimate
    over: Estimate

    def __init__(self, count: Any, text: str, max_tokens: Any, overlap: Any, specials: int) -> None:
        self.count = count
        self.text = text
        self.breaks = Breaks(text)
        self.length = len(text)
        self.max_tokens = min(max_tokens, 2**40)
        self.overlap = min(overlap, 2**39)
        self.specials = specials
        self.ratio = USUAL_RATIO

    def chunks(self, chunk_type: Any) -> list[Any]:
        breaks = self.breaks
        found: list[Any] = []
        last_start = NOWHERE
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
            self._learn_ratio(len(self.piece), self.tokens - self.specials)
            overlaps: bint = self.overlap > 0 and breaks.done < self.length
            breaks.start = self._overlap_start() if overlaps else breaks.done
        return found

    @cython.cfunc
    def _find_chunk(self) -> bint:
        breaks = self.breaks
        self.piece = ""
        self.under = Estimate(breaks.start, self.specials)
        self.over = Estimate(self.length + 1, 0)
        self._try_likeliest()
        self._close_in()
        if self.over.place > self.length and self._fits(self.length):
            return True
        level: int_t
        for level in range(1 + (CODE_POINTS if breaks.start == breaks.done else SPACES)):
            end = breaks.last_end(level, min(self.over.place, self.length))
            while end > breaks.done:
                if (level > SPACES or self._may_fit(end)) and self._fits_with_space(end):
                    return True
                end = breaks.last_end(level, end - self._retreat(level, end))
        if breaks.start == breaks.done:
            raise InputError(
                f"the character {self.piece!r} at offset {breaks.start} takes {self.tokens} "
                f"tokens; raise max_tokens from {self.max_tokens}"
            )
        return False

    @cython.cfunc
    def _try_likeliest(self) -> void:
        """The first piece to be counted is the likeliest chunk, which often spares a recount."""
        breaks = self.breaks
        reach = (self.max_tokens - self.specials) * self.ratio
        end = self.length
        level: int_t
        if breaks.start + reach < self.length:
            for level in range(SPACES + 1):
                end = breaks.last_end(level, breaks.start + cast(intp_t, reach))
                if end > breaks.done:
                    break
        if end > breaks.done:
            after = breaks.space_end(end)
            self._fits(after)
            if after == self.length and self.tokens <= self.max_tokens:
                end = after
            self._record(end, self.tokens - (self._count(end, after) if after > end else 0))

    @cython.cfunc
    def _close_in(self) -> void:
        """Bring `over` to a little past the budget's end, unless the text ends first."""
        while self.over.place > self.length and self.under.place < self.length:
            left = self.max_tokens + SLACK_TOKENS + 1 - self.under.tokens
            step = cast(intp_t, (left + CLOSE_TOKENS // 4) * self.ratio)
            self._may_fit(self.breaks.word_end(min(self.under.place + step + 1, self.length)))
        while self.over.tokens > self.max_tokens + CLOSE_TOKENS:
            width = self.over.place - self.under.place
            fraction = self.max_tokens + CLOSE_TOKENS // 3 - self.under.tokens
            fraction = max(fraction / (self.over.tokens - self.under.tokens), 0.1)
            step = cast(intp_t, width * fraction)
            place = self.breaks.word_end(self.under.place + step + 1)
            if place >= self.over.place:
                break
            self._may_fit(place)

    @cython.cfunc
    def _may_fit(self, end: intp_t) -> bint:
        """Estimate by counting from the nearer of `under` and `over`."""
        under, over = self.under, self.over
        if end <= under.place or end >= over.place:
            return end <= under.place
        if over.place <= self.length and over.place - end < end - under.place:
            return self._record(end, over.tokens - self._count(end, over.place))
        tokens = self._count(under.place, end)
        self._learn_ratio(end - under.place, tokens)
        return self._record(end, under.tokens + tokens)

    @cython.cfunc
    @cython.exceptval(check=False)
    def _record(self, place: intp_t, tokens: intp_t) -> bint:
        if tokens > self.max_tokens + SLACK_TOKENS:
            self.over = Estimate(place, tokens)
            return False
        self.under = Estimate(place, tokens)
        return True

    @cython.cfunc
    @cython.exceptval(check=False)
    def _learn_ratio(self, characters: intp_t, tokens: intp_t) -> void:
        """A piece weighs by its tokens, and what was known by half a budget."""
        weight = 0.5 * self.max_tokens
        self.ratio = min((self.ratio * weight + characters) / (weight + tokens), HIGHEST_RATIO)

    @cython.cfunc
    def _count(self, start: intp_t, end: intp_t) -> intp_t:
        return self.count(PyUnicode_Substring(self.text, start, end), False)

    @cython.cfunc
    def _fits(self, end: intp_t) -> bint:
        if end - self.breaks.start != len(self.piece):
            self.piece = PyUnicode_Substring(self.text, self.breaks.start, end)
            self.tokens = self.count(self.piece, True)
        return self.tokens <= self.max_tokens

    @cython.cfunc
    def _fits_with_space(self, end: intp_t) -> bint:
        """Take the white space after `end` too, if it fits."""
        after = self.breaks.space_end(end)
        if self._fits(after):
            return True
        excess = self.tokens - self.max_tokens
        return after > end and excess <= self._count(end, after) and self._fits(end)

    @cython.cfunc
    def _retreat(self, level: int_t, end: intp_t) -> intp_t:
        """How far to go back from an end that failed. Ends between words are tried one by one."""
        if level <= SPACES:
            return 1
        excess: float64_t = self.tokens - self.max_tokens
        step = (end - self.breaks.start) * excess / (2 * self.tokens)
        return max(cast(intp_t, step), 1)

    @cython.cfunc
    def _overlap_start(self) -> intp_t:
        """The earliest word that the overlap can hold, or a sentence that keeps half of it."""
        done = self.breaks.done
        place = self.breaks.start
        tokens = self.tokens - self.specials
        if tokens <= self.overlap:
            return place
        best = done
        too_early = place
        while True:
            # Aim by the density of what was last counted.
            length = (done - place) * (self.overlap / max(1.0 * tokens, 1.0))
            place = max(done - cast(intp_t, length), too_early + 1)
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
        too_late = (best + done) // 2 + 1
        place = self.breaks.sentence_start(best, min(too_late, done))
        if best < place < min(too_late, done) and self._count(place, done) <= self.overlap:
            return place
        return best
