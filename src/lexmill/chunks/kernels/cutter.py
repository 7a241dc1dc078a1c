"""Finds where chunks end and begin.

Tokens depend on their neighbours, so counts of pieces only suggest how far a chunk can reach. The
chunk itself is counted before it is accepted, which is what makes the budget certain.
"""

import functools
from typing import Any

import cython

# The places to cut at, best first. Those named for a style are the ends of its tokens.
LEVELS = ("paragraphs", "sentences", "lines", "spaces", "words", "characters", "code points")
LEVELS_BETWEEN_WORDS = LEVELS[:4]

NOWHERE = cython.declare(cython.Py_ssize_t, -1)
# How far to look for a word's end, or past a place to judge it, in characters.
NEARBY = cython.declare(cython.Py_ssize_t, 64)
# In tokens: by how much a sum of pieces may exceed their whole, and how close is close enough.
SEAM_TOKENS = cython.declare(cython.Py_ssize_t, 3)
CLOSE_TOKENS = cython.declare(cython.Py_ssize_t, 16)
# In characters a token.
USUAL_RATIO = cython.declare(cython.double, 4.5)
HIGHEST_RATIO = cython.declare(cython.double, 16)


@functools.cache
def _splitter(style: str) -> Any:
    """Imported on first use, so that loading a tokenizer does not wait for the styles."""
    from lexmill.splitters import Splitter

    return Splitter(style)


@cython.final
@cython.cclass
class Cutter:
    """The chunk in the making begins at `start`; what lies before `done` is in earlier ones."""

    count: Any
    text: str
    length: cython.Py_ssize_t
    max_tokens: cython.Py_ssize_t
    overlap: cython.Py_ssize_t
    frame: cython.Py_ssize_t
    ratio: cython.double
    start: cython.Py_ssize_t
    done: cython.Py_ssize_t
    piece: str  # the text last tried
    tokens: cython.Py_ssize_t  # and its count
    scanned_style: str
    scanned_limit: cython.Py_ssize_t
    scanned_ends: list[int]

    def __init__(self, count: Any, text: str, max_tokens: Any, overlap: Any) -> None:
        self.count = count
        self.text = text
        self.length = len(text)
        self.max_tokens = min(max_tokens, 2**40)
        self.overlap = min(overlap, 2**39)
        self.frame = count("", True)
        self.ratio = USUAL_RATIO
        self.start = 0
        self.done = 0

    def chunks(self, chunk_type: Any) -> list[Any]:
        found: list[Any] = []
        last_start: cython.Py_ssize_t = NOWHERE
        while self.done < self.length:
            if not self._find_chunk():
                self.start = self.done  # The overlap gives way before a word is cut.
                continue
            if self.start == last_start:
                found.pop()  # The overlap holds all of it.
            last_start = self.start
            self.done = self.start + len(self.piece)
            fields = (self.piece, self.start, self.done, self.tokens)
            found.append(tuple.__new__(chunk_type, fields))
            overlaps: cython.bint = self.overlap > 0 and self.done < self.length
            self.start = self._overlap_start() if overlaps else self.done
        return found

    @cython.cfunc
    def _find_chunk(self) -> cython.bint:
        self.piece = ""
        self.scanned_style = ""
        room: cython.Py_ssize_t = self.max_tokens - self.frame
        if self.length - self.start <= room * self.ratio and self._fits(self.length):
            return True
        reach: cython.Py_ssize_t = self._reach_by_guess(room)
        if reach == self.length and self._fits(reach):
            return True
        level: str
        for level in LEVELS if self.start == self.done else LEVELS_BETWEEN_WORDS:
            end: cython.Py_ssize_t = self._last_end(level, reach)
            while end > self.done:
                if self._fits_with_space(end):
                    return True
                end = self._last_end(level, end - self._retreat(level, end))
        if self.start == self.done:
            raise ValueError(
                f"the character {self.piece!r} at offset {self.start} takes {self.tokens} tokens; "
                f"raise max_tokens from {self.max_tokens}"
            )
        return False

    @cython.cfunc
    def _fits(self, end: cython.Py_ssize_t) -> cython.bint:
        if end - self.start != len(self.piece):
            self.piece = self.text[self.start : end]
            self.tokens = self.count(self.piece, True)
        return self.tokens <= self.max_tokens

    @cython.cfunc
    def _fits_with_space(self, end: cython.Py_ssize_t) -> cython.bint:
        """Take the white space after `end` too, if it fits, but leave the next line its indent."""
        after: cython.Py_ssize_t = end
        while after < end + NEARBY and self._is_space(after):
            after += 1
        if after < self.length:
            after = self.text.rfind("\n", end, after) + 1 or after
        if self._fits(after):
            return True
        return (
            after > end and self.tokens - 4 * (after - end) <= self.max_tokens and self._fits(end)
        )

    @cython.cfunc
    def _retreat(self, level: str, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """How far to go back from an end that failed. Ends between words are tried one by one."""
        if level in LEVELS_BETWEEN_WORDS:
            return 1
        excess: cython.Py_ssize_t = self.tokens - self.max_tokens
        return max((end - self.start) * excess // (2 * self.tokens), 1)

    @cython.cfunc
    def _reach_by_guess(self, room: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Count the likeliest chunk first, since then only the text past it is left to count."""
        limit: cython.Py_ssize_t = self.start + cython.cast(cython.Py_ssize_t, room * self.ratio)
        if self.piece:  # All the rest was tried, and is too much.
            limit = self.start + len(self.piece) * self.max_tokens // self.tokens
        end: cython.Py_ssize_t = NOWHERE
        level: str
        for level in LEVELS_BETWEEN_WORDS:
            if end <= self.done and limit < self.length:
                end = self._last_end(level, limit)
        if end > self.done:
            self._fits_with_space(end)
            left: cython.Py_ssize_t = self.max_tokens - self.tokens
            if 2 * self.tokens > self.max_tokens:
                self.ratio = min(len(self.piece) / (self.tokens - self.frame + 0.5), HIGHEST_RATIO)
            if left >= -2 * CLOSE_TOKENS:
                return self._reach(self.start + len(self.piece), left + SEAM_TOKENS)
        return self._reach(self.start, room + SEAM_TOKENS)

    @cython.cfunc
    def _reach(self, place: cython.Py_ssize_t, left: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """A place a little past the point at which `left` tokens are used up, or the text's end."""
        longest: cython.Py_ssize_t = self.length
        while left >= 0 and place < self.length:
            aim: cython.double = 0.9 * left if left > 2 * CLOSE_TOKENS else left + 1.0
            step: cython.Py_ssize_t = min(cython.cast(cython.Py_ssize_t, aim * self.ratio), longest)
            end: cython.Py_ssize_t = self._word_end(min(place + step + 1, self.length))
            tokens: cython.Py_ssize_t = self.count(self.text[place:end], False)
            if tokens > CLOSE_TOKENS or end - place > NEARBY:
                self.ratio = min((self.ratio + (end - place) / (tokens + 0.5)) / 2, HIGHEST_RATIO)
            if tokens > left + CLOSE_TOKENS and step > NEARBY:
                longest = step * 3 // 4
            else:
                left -= tokens
                place = end
        return place

    @cython.cfunc
    def _word_end(self, place: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """The next end of a word, if there is one nearby."""
        end: cython.Py_ssize_t
        for end in range(place, min(place + NEARBY, self.length)):
            if self._is_space(end) and not self._is_space(end - 1):
                return end
        return place

    @cython.cfunc
    def _last_end(self, level: str, limit: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """The last place up to `limit` at which a unit ends; `done` or less if no new one does."""
        if level == "paragraphs" or level == "lines":
            return self._last_line_end(limit, 1 + (level == "paragraphs"))
        if level == "spaces":
            while limit > self.done and (self._is_space(limit - 1) or not self._is_space(limit)):
                limit -= 1
        elif level != "code points":
            for end in reversed(self._token_ends(level, limit)):
                if self.start + end <= limit:
                    return self.start + end
            return NOWHERE
        return limit

    @cython.cfunc
    def _token_ends(self, style: str, limit: cython.Py_ssize_t) -> list[int]:
        """Counted from `start`, up to `limit` at least. One scan mostly serves a whole chunk."""
        if style != self.scanned_style or limit > self.scanned_limit:
            self.scanned_style = style
            self.scanned_limit = limit + (limit - self.start) // 8
            end: cython.Py_ssize_t = self.scanned_limit + NEARBY
            self.scanned_ends = _splitter(style).scan(self.text[self.start : end]).ends.tolist()
            if end < self.length and self.scanned_ends:
                self.scanned_ends.pop()  # It ends only because the window does.
        return self.scanned_ends

    @cython.cfunc
    def _last_line_end(self, limit: cython.Py_ssize_t, breaks: cython.int) -> cython.Py_ssize_t:
        """The last end of text up to `limit` that so many line breaks follow."""
        place: cython.Py_ssize_t = limit
        while place < limit + NEARBY and self._is_space(place):
            place += 1
        while True:
            place = self.text.rfind("\n", self.done, place)
            seen: cython.int = 1
            while place > self.done and self._is_space(place - 1):
                place -= 1
                seen += self.text[place] == "\n"
            if seen >= breaks or place <= self.done:
                return place

    @cython.cfunc
    def _overlap_start(self) -> cython.Py_ssize_t:
        """The earliest word that the overlap can hold, or a sentence that keeps half of it."""
        if self.tokens - self.frame <= self.overlap:
            return self.start
        best: cython.Py_ssize_t = self.done
        too_early: cython.Py_ssize_t = self.start
        tokens: cython.Py_ssize_t = self.tokens - self.frame
        place: cython.Py_ssize_t = self.start
        while True:
            # Aim by the density of what was last counted.
            place = self.done - (self.done - place) * self.overlap // max(tokens, 1)
            place = self._word_start(max(place, too_early + 1), best)
            if place >= best:
                break
            tokens = self.count(self.text[place : self.done], False)
            if tokens > self.overlap:
                too_early = place
            else:
                best = place
                if tokens * 8 >= self.overlap * 7:
                    break
        return self._sentence_start(best)

    @cython.cfunc
    def _sentence_start(self, best: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """The first start of a sentence from `best` on, if it is no more than halfway to `done`."""
        middle: cython.Py_ssize_t = (best + self.done) // 2
        if self.scanned_style != "sentences":
            if not self._has_terminator(best, middle):
                return best
            self.start = max(best - NEARBY, self.start)
        place: cython.Py_ssize_t
        for end in self._token_ends("sentences", middle):
            place = self.start + end
            while place < middle and self._is_space(place):
                place += 1
            if self._is_space(place):
                continue
            if place == best or (best < place <= middle and self._within_overlap(place)):
                return place
        return best

    @cython.cfunc
    def _has_terminator(self, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.bint:
        """Whether a sentence could end here; finding out for sure costs much more."""
        place: cython.Py_ssize_t
        for place in range(start, end):
            character: cython.Py_UCS4 = self.text[place]
            if character in ".!?।؟" and self._is_space(place + 1):
                return True
            if character in "。！？”":
                return True
        return False

    @cython.cfunc
    def _within_overlap(self, place: cython.Py_ssize_t) -> cython.bint:
        return self.count(self.text[place : self.done], False) <= self.overlap

    @cython.cfunc
    def _word_start(self, place: cython.Py_ssize_t, limit: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """The first start of a word from `place` on, or `limit`."""
        start: cython.Py_ssize_t
        for start in range(place, limit):
            if self._is_space(start - 1) and not self._is_space(start):
                return start
        if place < limit == self.done and not self.text[place:limit].isascii():
            # Some scripts have no spaces.
            window: cython.Py_ssize_t = max(place - NEARBY, self.start)
            for offset in _splitter("words").scan(self.text[window:limit]).starts.tolist():
                if window + offset >= place:
                    return window + offset
        return limit

    @cython.cfunc
    @cython.inline
    def _is_space(self, place: cython.Py_ssize_t) -> cython.bint:
        if place >= self.length:
            return False
        character: cython.Py_UCS4 = self.text[place]
        return character.isspace()
