"""Finds the places at which a text may be cut, looking at as little of it as will do."""

import functools
from typing import Any

import cython
from cython import address, bint, cast, declare, p_void, pointer, sizeof, void
from cython.cimports.cpython.unicode import Py_UNICODE_ISSPACE, PyUnicode_READ
from cython.cimports.lexmill.chunks._breaks import *
from cython.cimports.lexmill.core._memory import resize
from cython.cimports.lexmill.core._text import view
from cython.cimports.lexmill.core.structs import NEWLINE, Text
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.scanner.run._reader import Reader
from cython.cimports.libc.stdlib import free

STYLES = {SENTENCES: "sentences", WORDS: "words", CHARACTERS: "characters"}
# Most sentences are shorter than this.
FIRST_WINDOW = declare(intp_t, 256)


@functools.cache
def _tables(level: int) -> Any:
    """Imported on first use, so that loading a tokenizer does not wait for the styles."""
    from lexmill.splitters import Splitter

    return Splitter(STYLES[level]).scanner.tables


class Breaks:
    def __init__(self, text: str) -> None:
        """The caller keeps the text alive."""
        self.text = view(text)

    def __dealloc__(self) -> None:
        free(self.ends)

    def last_end(self, level: int_t, limit: intp_t) -> intp_t:
        """The last place up to `limit` at which a unit ends; `done` or less if no new one does."""
        if level == PARAGRAPHS:
            return _last_paragraph_end(self, limit)
        if level == LINES:
            return _last_line_end(self, self.done, limit, 1)
        if level == SPACES:
            while limit > self.done and not _ends_word(self, limit):
                limit -= 1
        if level in (SPACES, CODE_POINTS) or limit <= self.done:
            return limit - _is_within_pair(self, limit)
        first = self.done
        if level == SENTENCES and limit - self.done > 2 * FIRST_WINDOW:
            first = limit - FIRST_WINDOW
        if level == self.level and self.known_from < limit <= self.known_to:
            first = self.known_from
        _scan(self, level, max(first, self.done), limit)
        if not self.count or self.ends[0] > limit:
            _scan(self, level, self.done, limit)
        index = _count_up_to(self, limit)
        limit = self.ends[index - 1] if index else NOWHERE
        return limit - _is_within_pair(self, limit)

    def word_end(self, place: intp_t) -> intp_t:
        """The next end of a word, if there is one nearby."""
        end: intp_t
        for end in range(place, min(place + NEARBY, self.text.length)):
            if _ends_word(self, end):
                return end
        return place

    def space_end(self, place: intp_t) -> intp_t:
        """The end of the white space that begins here, less the indentation of a new line."""
        end = place
        line_start: intp_t = 0
        while end < place + NEARBY and _is_space(self, end):
            end += 1
            if _at(self, end - 1) == NEWLINE:
                line_start = end
        return line_start if line_start and end < self.text.length else end

    def word_start(self, place: intp_t, limit: intp_t) -> intp_t:
        """The first start of a word from `place` on, or `limit`."""
        highest: uint32_t = 0
        start: intp_t
        for start in range(place, limit):
            if _is_space(self, start - 1) and not _is_space(self, start):
                return start
            highest = max(highest, _at(self, start))
        if limit < self.done or highest < 0x80:
            return limit
        # Some scripts have no spaces.
        _scan(self, WORDS, place - 1, limit)
        start = _first_start(self, place, limit)
        return start + _is_within_pair(self, start)

    def sentence_start(self, place: intp_t, limit: intp_t) -> intp_t:
        """The first start of a sentence from `place` on, or `limit`."""
        if not (_is_known(self, SENTENCES, place, limit) or _has_terminator(self, place, limit)):
            return limit
        _scan(self, SENTENCES, place, limit)
        return _first_start(self, place, limit)


@cython.cfunc
@cython.exceptval(check=False)
def _is_known(breaks: Breaks, level: int_t, first: intp_t, last: intp_t) -> bint:
    return level == breaks.level and breaks.known_from <= first and last <= breaks.known_to


@cython.cfunc
def _scan(breaks: Breaks, level: int_t, first: intp_t, last: intp_t) -> void:
    """See that `ends` is known from `first` to `last`. One scan mostly serves a whole chunk."""
    if _is_known(breaks, level, first, last):
        return
    begin = max(first - NEARBY, breaks.start)
    end = min(last + NEARBY + NEARBY // 2, breaks.text.length)
    window: Text = breaks.text
    window.data += begin * window.width
    window.length = end - begin
    if level != breaks.level:
        breaks.reader = Reader(_tables(level))
        breaks.level = level
    if window.length > breaks.capacity:
        memory = resize(breaks.ends, window.length * sizeof(end))
        breaks.ends = cast(pointer[intp_t], memory)
        breaks.capacity = window.length
    breaks.known_from = first
    breaks.known_to = last + NEARBY
    breaks.count = 0
    breaks.reader.open(window)
    index: intp_t
    while breaks.reader.read():
        for index in range(breaks.reader.count):
            breaks.ends[breaks.count] = begin + breaks.reader.ends[index]
            # The first ends were judged without what precedes them.
            breaks.count += breaks.ends[breaks.count] >= first - 2
    if end < breaks.text.length and breaks.count:
        breaks.count -= 1  # It ends only because the window does.


@cython.cfunc
@cython.exceptval(check=False)
def _count_up_to(breaks: Breaks, limit: intp_t) -> intp_t:
    count = breaks.count
    while count and breaks.ends[count - 1] > limit:
        count -= 1
    return count


@cython.cfunc
@cython.exceptval(check=False)
def _first_start(breaks: Breaks, place: intp_t, limit: intp_t) -> intp_t:
    """A token starts where the white space after another's end does."""
    index: intp_t
    for index in range(_count_up_to(breaks, limit)):
        start = breaks.ends[index]
        while start < limit and _is_space(breaks, start):
            start += 1
        if start >= place:
            return start
    return limit


@cython.cfunc
@cython.exceptval(check=False)
def _last_paragraph_end(breaks: Breaks, limit: intp_t) -> intp_t:
    """Only the text after `searched` is new."""
    if limit > breaks.searched:
        end = _last_line_end(breaks, breaks.searched, limit, 2)
        if end > breaks.searched:
            breaks.paragraph_end = end
        breaks.searched = limit
    if limit >= breaks.paragraph_end:
        return breaks.paragraph_end
    return _last_line_end(breaks, breaks.done, limit, 2)


@cython.cfunc
@cython.exceptval(check=False)
def _last_line_end(breaks: Breaks, done: intp_t, limit: intp_t, newlines: int_t) -> intp_t:
    """The last end of text up to `limit` that so many line breaks follow, or else `done`."""
    place = limit
    while place < limit + NEARBY and _is_space(breaks, place):
        place += 1
    while place > done:
        place = _after_last_newline(address(breaks.text), done, place)
        seen: int_t = 0
        while place > done and _is_space(breaks, place - 1):
            place -= 1
            seen += _at(breaks, place) == NEWLINE
        if seen >= newlines:
            break
    return place


@cython.cfunc
@cython.exceptval(check=False)
def _after_last_newline(text: pointer[Text], first: intp_t, place: intp_t) -> intp_t:
    """Or `first`. Bytes are tested 32 at a time, in a loop that the compiler vectorizes."""
    data = cast(p_void, text.data)
    index: intp_t
    while place > first:
        stop = max(place - 32 // text.width, first)
        found: uint8_t = stop == first
        if not found:
            block = text.data + stop * text.width
            for index in range(32):
                found |= block[index] == NEWLINE
        while found and place > stop:
            if PyUnicode_READ(text.width, data, place - 1) == NEWLINE:
                return place
            place -= 1
        place = stop
    return first


@cython.cfunc
@cython.exceptval(check=False)
def _has_terminator(breaks: Breaks, start: intp_t, end: intp_t) -> bint:
    """Whether a sentence could end here; finding out for sure costs much more."""
    place: intp_t
    for place in range(start, end):
        character: cython.Py_UCS4 = _at(breaks, place)
        if character in ".!?।؟" and _is_space(breaks, place + 1):
            return True
        if character in "。！？”":
            return True
    return False


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _ends_word(breaks: Breaks, place: intp_t) -> bint:
    return _is_space(breaks, place) and not _is_space(breaks, place - 1)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _is_space(breaks: Breaks, place: intp_t) -> bint:
    return place < breaks.text.length and Py_UNICODE_ISSPACE(_at(breaks, place))


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _at(breaks: Breaks, place: intp_t) -> uint32_t:
    return PyUnicode_READ(breaks.text.width, cast(p_void, breaks.text.data), place)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _is_within_pair(breaks: Breaks, place: intp_t) -> bint:
    """The styles see two characters in a surrogate pair, but a tokenizer sees one."""
    return (
        0 < place < breaks.text.length
        and 0xDC00 <= _at(breaks, place) < 0xE000
        and 0xD800 <= _at(breaks, place - 1) < 0xDC00
    )
