"""One pass of a lexer over a text or a file: picks a reader, and puts indentation after it."""

from typing import Any

import cython
from cython.cimports.lexmill.lexer.kernels import layout
from cython.cimports.lexmill.lexer.kernels.indentation import Indenter
from cython.cimports.lexmill.lexer.kernels.layout import Batch, Level, Stack
from cython.cimports.lexmill.lexer.kernels.memory import reserve_spans
from cython.cimports.lexmill.lexer.kernels.modes import ModeReader
from cython.cimports.lexmill.lexer.kernels.plan import Plan
from cython.cimports.lexmill.lexer.kernels.source import Source
from cython.cimports.lexmill.scanner.kernels.reader import Reader
from cython.cimports.lexmill.scanner.kernels.text import view
from cython.cimports.libc.stdint import int64_t
from cython.cimports.libc.stdlib import free

from lexmill.lexer import faults
from lexmill.lexer.errors import error_at
from lexmill.lexer.stream import Stream


class Feed:
    """Each `read` fills `batch` with spans of `source`, and returns their number.

    When that is 0, `next_window` may bring another source. If `lenient`, faults are no errors.
    """

    def __dealloc__(self) -> None:
        free(self.indented.starts)

    def begin(self, plan: Plan, text: object, file: object, lenient: cython.bint) -> cython.int:
        self.plan = plan
        self.lenient = lenient
        if not isinstance(text, str):
            self.stream = Stream(text)
            file = self.stream.name if file is None else file
            text = ""
        self.source = Source.__new__(Source)
        self.source.text = text
        self.source.file = file
        if plan.roles:
            self.indenter = Indenter.__new__(Indenter, plan)
        if plan.switches or self.stream is not None:
            self.modes = ModeReader.__new__(ModeReader, plan)
        else:
            self.reader = Reader(plan.tables[0])
        return _open(self, 0)

    def read(self) -> cython.Py_ssize_t:
        if self.indenter is None:
            self.read_plain()
            return self.batch.count
        out: cython.pointer[Batch] = cython.address(self.indented)
        out.count = 0
        while out.count == 0 and not self.indenter.finished:
            self.read_plain()
            reserve_spans(out, self.indenter.room(self.batch.count))
            if self.batch.count:
                self.indenter.run(cython.address(self.batch), out)
            elif self.partial:
                break
            else:
                self.indenter.finish(out)
        self.batch = self.indented
        return self.batch.count

    def read_plain(self) -> cython.int:
        """Fill `batch` with the spans as they are before indentation."""
        if self.reader is None:
            self.modes.read()
            self.batch = self.modes.batch
            return 0
        self.batch.count = self.reader.read()
        self.batch.starts = self.reader.starts
        self.batch.ends = self.reader.ends
        self.batch.kinds = self.reader.kinds
        self.batch.may_have_faults = self.reader.may_have_gaps
        return 0

    def next_window(self) -> cython.bint:
        if not self.partial:
            return False
        position: int64_t = self.source.origin + self.modes.position
        needed: int64_t = position
        openers: list[int] = _positions(self.modes.stack)
        if self.indenter is not None:
            openers += _positions(self.indenter.brackets)
            if self.indenter.line_start >= 0:
                needed = min(needed, self.indenter.line_start)
        self.source = self.stream.window_after(self.source, needed, openers)
        _open(self, position - self.source.origin)
        return True

    def is_fatal(self, kind: cython.int) -> cython.bint:
        """Whether a kind of fault raises."""
        return not self.lenient or kind == self.plan.error + layout.TOO_DEEP

    def error(self, kind: cython.int, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> Any:
        """The `LexError` for a span that is a fault."""
        grammar = self.plan.grammar
        fault: cython.int = kind - self.plan.error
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


@cython.cfunc
@cython.exceptval(-1)
def _open(feed: Feed, position: cython.Py_ssize_t) -> cython.int:
    feed.text = view(feed.source.text)
    feed.partial = feed.stream is not None and not feed.stream.ended
    if feed.indenter is not None:
        feed.indenter.text = feed.text
        feed.indenter.origin = feed.source.origin
    if feed.reader is not None:
        return feed.reader.open(feed.text)
    return feed.modes.open(feed.source.text, feed.source.origin, position, feed.partial)


@cython.cfunc
def _positions(stack: Stack) -> list[int]:
    return [stack.levels[depth].position for depth in range(1, stack.depth + 1)]
