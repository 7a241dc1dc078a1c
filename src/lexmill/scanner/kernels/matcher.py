"""Finds one token with the DFA itself: one longer than a block, or one that needs `regex`."""

from typing import Any

import cython
from cython.cimports.cpython.unicode import PyUnicode_DecodeUTF8
from cython.cimports.lexmill.scanner.kernels import utf8
from cython.cimports.lexmill.scanner.kernels.failures import Failures
from cython.cimports.lexmill.scanner.kernels.layout import (
    CHECKPOINT_SHIFT,
    DEAD,
    NEWLINE,
    NO_RULE,
    PyUnicode_FromKindAndData,
    Text,
)
from cython.cimports.lexmill.scanner.kernels.signals import heed_signals
from cython.cimports.lexmill.scanner.kernels.tables import Tables
from cython.cimports.lexmill.scanner.kernels.text import view


class Matcher:
    """`match` finds a token's `end` and `kind`. The DFA died at `reached`, after `last_state`."""

    def __cinit__(self, tables: Tables) -> None:
        self.tables = tables
        self.failures = Failures.__new__(Failures)

    def open(self, text: Text) -> cython.void:
        self.text = text
        self.has_string = False
        self.known_position = 0
        self.known_index = 0
        if self.failures.count:
            self.failures.clear()

    def match(self, position: cython.Py_ssize_t) -> cython.int:
        before: cython.int = class_before(self.tables, cython.address(self.text), position)
        self.reached = _walk(self, position, self.tables.starts[before], False)
        if self.reached - self.end > 1 << CHECKPOINT_SHIFT:
            _walk(self, self.end, self.end_state, True)
        column: cython.int = class_at(self.tables, cython.address(self.text), position)
        if self.tables.needs_regex[column]:
            with cython.gil:
                _try_regex(self, position, self.tables.candidates[column])
        return 0


def token_at(tables: Tables, text: Any, position: cython.Py_ssize_t) -> tuple[int, int, int]:
    """The kind and end of the token at a place in the text, and the DFA's last living state."""
    matcher: Matcher = Matcher.__new__(Matcher, tables)  # type: ignore[call-arg]
    matcher.open(view(text))
    matcher.match(position)
    return matcher.kind, matcher.end, matcher.last_state


def class_at(
    tables: Tables, text: cython.pointer[cython.const[Text]], position: cython.Py_ssize_t
) -> cython.int:
    if position >= text.length:
        return tables.edge
    point: cython.uint = utf8.code_point(text, position)
    if position == text.length - 1 and point == NEWLINE:
        return tables.final_newline
    return tables.classes[point]


def class_before(
    tables: Tables, text: cython.pointer[cython.const[Text]], position: cython.Py_ssize_t
) -> cython.int:
    if position == 0:
        return tables.edge
    return class_at(tables, text, utf8.character_start(text, position - 1))


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def _walk(
    matcher: Matcher, position: cython.Py_ssize_t, state: cython.int, doomed: cython.bint
) -> cython.Py_ssize_t:
    """Run the DFA until it dies, and return where. A `doomed` run is recorded as a failure."""
    text: cython.pointer[Text] = cython.address(matcher.text)
    first_checkpoint: cython.Py_ssize_t = position >> CHECKPOINT_SHIFT
    checkpoint: cython.Py_ssize_t = first_checkpoint
    work_done: cython.Py_ssize_t = 0
    while state != DEAD:
        matcher.last_state = state
        if position >> CHECKPOINT_SHIFT != checkpoint:
            checkpoint = position >> CHECKPOINT_SHIFT
            heed_signals(cython.address(work_done), 1 << CHECKPOINT_SHIFT)
            if matcher.failures.contains(checkpoint, state):
                break
            if doomed:
                matcher.failures.add(checkpoint, state, first_checkpoint)
        cell: cython.Py_ssize_t = state * matcher.tables.width
        cell += class_at(matcher.tables, text, position)
        if matcher.tables.accepts[cell] != NO_RULE:
            matcher.end = position
            matcher.kind = matcher.tables.accepts[cell]
            matcher.end_state = state
        state = matcher.tables.targets[cell]
        position = utf8.character_end(text, position) if text.encoded else position + 1
    return position


@cython.cfunc
@cython.exceptval(-1)
def _try_regex(matcher: Matcher, position: cython.Py_ssize_t, candidates: list[Any]) -> cython.int:
    """Let the rules that the `regex` package matches contest the DFA's token."""
    text: cython.pointer[Text] = cython.address(matcher.text)
    index: cython.Py_ssize_t = _string_index(matcher, position)
    kind: cython.int
    for kind, match in candidates:
        if matcher.tables.first_wins and kind > matcher.kind:
            break
        found = match(matcher.string, index)
        length: cython.Py_ssize_t = 0 if found is None else found.end() - index
        if length <= 0:
            continue
        end: cython.Py_ssize_t = position
        for _ in range(length):
            end = min(utf8.character_end(text, end), text.length)
        ahead: cython.bint = end > matcher.end or (end == matcher.end and kind < matcher.kind)
        if ahead or matcher.tables.first_wins:
            matcher.end = end
            matcher.kind = kind
    return 0


@cython.cfunc
@cython.exceptval(-1)
def _string_index(matcher: Matcher, position: cython.Py_ssize_t) -> cython.Py_ssize_t:
    """See that `matcher.string` holds the text, and return the index of `position` in it."""
    text: Text = matcher.text
    if not matcher.has_string:
        if text.encoded:
            data = cython.cast(cython.p_const_char, text.data)
            matcher.string = PyUnicode_DecodeUTF8(data, text.length, cython.NULL)
        else:
            matcher.string = PyUnicode_FromKindAndData(text.width, text.data, text.length)
        matcher.has_string = True
    if not text.encoded:
        return position
    known: cython.Py_ssize_t = matcher.known_position
    matcher.known_index += utf8.count_characters(text.data + known, position - known)
    matcher.known_index -= utf8.count_characters(text.data + position, known - position)
    matcher.known_position = position
    return matcher.known_index
