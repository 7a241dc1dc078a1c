"""Finds one token with the DFA itself: one longer than a block, or one that needs `regex`."""

from typing import Any

import cython
from cython import NULL, address, bint, cast, pointer, void
from cython.cimports.cpython.unicode import PyUnicode_DecodeUTF8
from cython.cimports.lexmill.core import _utf8 as utf8
from cython.cimports.lexmill.core._signals import check_signals
from cython.cimports.lexmill.core._text import view
from cython.cimports.lexmill.core.structs import NEWLINE, Text
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.scanner.run._failures import Failures
from cython.cimports.lexmill.scanner.run._tables import Tables
from cython.cimports.lexmill.scanner.structs import *


class Matcher:
    """`match` finds a token's `end` and `kind`. The DFA died at `reached`, after `last_state`."""

    def __cinit__(self, tables: Tables) -> None:
        self.tables = tables
        self.failures = Failures.__new__(Failures)

    def open(self, text: Text) -> void:
        self.text = text
        self.has_string = False
        self.known_position = 0
        self.known_index = 0
        if self.failures.count:
            self.failures.clear()

    def match(self, position: intp_t) -> int_t:
        before = class_before(self.tables, address(self.text), position)
        self.reached = _walk(self, position, self.tables.starts[before], False)
        if self.reached - self.end > 1 << CHECKPOINT_SHIFT:
            _walk(self, self.end, self.end_state, True)
        column = class_at(self.tables, address(self.text), position)
        if self.tables.needs_regex[column]:
            with cython.gil:
                _try_regex(self, position, self.tables.candidates[column])
        return 0


def token_at(tables: Tables, text: Any, position: intp_t) -> tuple[int, int, int]:
    """The kind and end of the token at a place in the text, and the DFA's last living state."""
    matcher: Matcher = Matcher.__new__(Matcher, tables)  # type: ignore[call-arg]
    matcher.open(view(text))
    matcher.match(position)
    return matcher.kind, matcher.end, matcher.last_state


def class_at(tables: Tables, text: pointer[Text], position: intp_t) -> int_t:
    if position >= text.length:
        return tables.edge
    point = utf8.code_point(text, position)
    if position == text.length - 1 and point == NEWLINE:
        return tables.final_newline
    return tables.classes[point]


def class_before(tables: Tables, text: pointer[Text], position: intp_t) -> int_t:
    if position == 0:
        return tables.edge
    return class_at(tables, text, utf8.character_start(text, position - 1))


@cython.cfunc
@cython.nogil
def _walk(matcher: Matcher, position: intp_t, state: int_t, doomed: bint) -> intp_t:
    """Run the DFA until it dies, and return where. A `doomed` run is recorded as a failure."""
    text = address(matcher.text)
    first_checkpoint = position >> CHECKPOINT_SHIFT
    checkpoint = first_checkpoint
    work_done: intp_t = 0
    while state != DEAD:
        matcher.last_state = state
        if position >> CHECKPOINT_SHIFT != checkpoint:
            checkpoint = position >> CHECKPOINT_SHIFT
            check_signals(address(work_done), 1 << CHECKPOINT_SHIFT)
            if matcher.failures.contains(checkpoint, state):
                break
            if doomed:
                matcher.failures.add(checkpoint, state, first_checkpoint)
        cell: intp_t = state * matcher.tables.width
        cell += class_at(matcher.tables, text, position)
        if matcher.tables.accepts[cell] != NO_RULE:
            matcher.end = position
            matcher.kind = matcher.tables.accepts[cell]
            matcher.end_state = state
        state = matcher.tables.targets[cell]
        position = utf8.character_end(text, position) if text.encoded else position + 1
    return position


@cython.cfunc
def _try_regex(matcher: Matcher, position: intp_t, candidates: list[Any]) -> int_t:
    """Let the rules that the `regex` package matches contest the DFA's token."""
    text = address(matcher.text)
    index = _string_index(matcher, position)
    kind: int_t
    for kind, match in candidates:
        if matcher.tables.first_wins and kind > matcher.kind:
            break
        found = match(matcher.string, index)
        length: intp_t = 0 if found is None else found.end() - index
        if length <= 0:
            continue
        end = position
        for _ in range(length):
            end = min(utf8.character_end(text, end), text.length)
        ahead: bint = end > matcher.end or (end == matcher.end and kind < matcher.kind)
        if ahead or matcher.tables.first_wins:
            matcher.end = end
            matcher.kind = kind
    return 0


@cython.cfunc
def _string_index(matcher: Matcher, position: intp_t) -> intp_t:
    """See that `matcher.string` holds the text, and return the index of `position` in it."""
    text: Text = matcher.text
    if not matcher.has_string:
        if text.encoded:
            data = cast(cython.p_const_char, text.data)
            matcher.string = PyUnicode_DecodeUTF8(data, text.length, NULL)
        else:
            matcher.string = PyUnicode_FromKindAndData(text.width, text.data, text.length)
        matcher.has_string = True
    if not text.encoded:
        return position
    known = matcher.known_position
    matcher.known_index += utf8.count_characters(text.data + known, position - known)
    matcher.known_index -= utf8.count_characters(text.data + position, known - position)
    matcher.known_position = position
    return matcher.known_index
