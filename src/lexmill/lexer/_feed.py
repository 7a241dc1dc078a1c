"""One pass of a lexer over a text or a file: picks a reader, and puts indentation after it."""

from typing import Any

import cython
from cython import bint
from cython.cimports.lexmill.core._text import view
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.lexer import structs as layout
from cython.cimports.lexmill.lexer._indentation import Indenter
from cython.cimports.lexmill.lexer._modes import ModeReader
from cython.cimports.lexmill.lexer._plan import Plan
from cython.cimports.lexmill.lexer._source import Source
from cython.cimports.lexmill.lexer.structs import Level, Stack
from cython.cimports.lexmill.scanner.run._reader import Reader

from lexmill.lexer import faults
from lexmill.lexer.errors import error_at
from lexmill.lexer.stream import Stream
from lexmill.scanner.scanner import array_kernels
from lexmill.scanner.spans import Spans


class Feed:
    """`reader` gives the spans of `source`. When it has no more, `next_window` may bring another.

    If `lenient`, faults are no errors.
    """

    def begin(self, plan: Plan, text: object, file: object, lenient: bint) -> int_t:
        self.plan = plan
        self.lenient = lenient
        if not isinstance(text, str):
            self.stream = Stream(text, plan.grammar.look_behind)
            file = self.stream.name if file is None else file
            text = ""
        self.source = Source.__new__(Source)
        self.source.text = text
        self.source.file = file
        if plan.switches or self.stream is not None:
            self.reader = self.modes = ModeReader.__new__(ModeReader, plan)
        else:
            self.reader = Reader(plan.tables[0])
            self.reader.open(view(text))
        if plan.roles:
            self.reader = self.indenter = Indenter.__new__(Indenter, plan, self.reader)
        return 0 if self.modes is None else _resume(self, 0)

    def next_window(self) -> bint:
        if self.modes is None or not self.modes.partial:
            return False
        position: int64_t = self.source.origin + self.modes.position
        needed = position
        openers: list[int] = _positions(self.modes.stack)
        if self.indenter is not None:
            openers += _positions(self.indenter.brackets)
            if self.indenter.line_start >= 0:
                needed = min(needed, self.indenter.line_start)
        self.source = self.stream.window_after(self.source, needed, openers)
        _resume(self, position - self.source.origin)
        return True

    def is_fatal(self, kind: int_t) -> bint:
        """Whether a kind of fault raises."""
        return not self.lenient or kind == self.plan.error + layout.TOO_DEEP

    def settle_faults(self) -> None:
        """Raise at a fault among the spans just read, or give it the id of ERROR."""
        reader: Reader = self.reader
        index: intp_t
        for index in range(reader.count):
            kind: int_t = reader.kinds[index]
            if self.plan.handling[kind] == layout.FAULT:
                if self.is_fatal(kind):
                    raise self.error(kind, reader.starts[index], reader.ends[index])
                reader.kinds[index] = self.plan.error

    def error(self, kind: int_t, start: intp_t, end: intp_t) -> Any:
        """The `LexError` for a span that is a fault."""
        grammar = self.plan.grammar
        fault = kind - self.plan.error
        offset: int64_t = self.source.origin + start
        opener: Level
        if fault == layout.OPEN_MODE:
            opener = self.modes.stack.levels[self.modes.stack.depth]
            offset = opener.position
            problem = faults.open_mode(grammar, opener.value)
        elif fault == layout.OPEN_BRACKET:
            opener = self.indenter.brackets.levels[self.indenter.brackets.depth]
            offset = opener.position
            problem = faults.open_bracket(grammar, opener.value)
        elif fault == layout.STRAY_POP:
            problem = faults.stray_pop(self.source.text[start:end])
        elif fault == layout.STRAY_BRACKET:
            problem = faults.stray_bracket(self.source.text[start:end])
        elif fault == layout.BAD_DEDENT:
            problem = faults.BAD_DEDENT
        elif fault == layout.MIXED_TABS:
            problem = faults.MIXED_TABS
        elif fault == layout.TOO_DEEP:
            problem = faults.too_deep(layout.MAX_NESTING)
        else:
            mode = max(fault - layout.UNMATCHED_IN_MODE, 0)
            problem = faults.unmatched(grammar, mode, self.source.text, start)
        source = self.source if offset >= self.source.origin else self.stream.passed[offset]
        return error_at(source, offset, problem)


def scan(plan: Plan, text: Any, file: object, lenient: bint) -> Spans:
    view(text)  # A file is no text here.
    feed: Feed = Feed.__new__(Feed)
    feed.begin(plan, text, file, lenient)
    kinds, starts, ends = array_kernels().collect(feed.reader, feed.settle_faults)
    return Spans(text, kinds, starts, ends)


@cython.cfunc
@cython.exceptval(-1)
def _resume(feed: Feed, position: intp_t) -> int_t:
    partial: bint = feed.stream is not None and not feed.stream.ended
    if feed.indenter is not None:
        feed.indenter.origin = feed.source.origin
        feed.indenter.partial = partial
    return feed.modes.resume(feed.source.text, feed.source.origin, position, partial)


@cython.cfunc
def _positions(stack: Stack) -> list[int]:
    return [stack.levels[depth].position for depth in range(1, stack.depth + 1)]
