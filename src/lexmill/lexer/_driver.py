"""One pass of a lexer over a text or a file: chains the readers, and turns faults into errors."""

from typing import Any

import cython
from cython import bint
from cython.cimports.lexmill.core._text import view
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.lexer._indentation import Indenter
from cython.cimports.lexmill.lexer._modes import ModeReader
from cython.cimports.lexmill.lexer._plan import Plan
from cython.cimports.lexmill.lexer._source import Source
from cython.cimports.lexmill.lexer.structs import *
from cython.cimports.lexmill.scanner.run._reader import Reader

from lexmill.lexer.errors import error_at, quoted
from lexmill.lexer.stream import Stream
from lexmill.scanner.scanner import array_kernels
from lexmill.scanner.spans import Spans

PROBLEMS = {
    STRAY_POP: "{} closes a mode, but none is open; remove it, or add what it closes",
    STRAY_BRACKET: "{} does not close the bracket last opened; remove it, or pair them up",
    BAD_DEDENT: "this indentation is that of no enclosing block; line it up with one",
    MIXED_TABS: "tabs and spaces are mixed so that this line's block depends on the width of a "
    "tab; indent with only one of them",
    TOO_DEEP: f"this is nested more than {MAX_NESTING:,} deep; "
    "close some modes, brackets or blocks first",
}


class Driver:
    """`reader` gives the spans of `source`. When it has no more, `next_window` may bring some."""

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
        return not self.lenient or kind == self.plan.error + TOO_DEEP

    def check_faults(self) -> None:
        """Raise at a fault among the spans just read, or give it the id of ERROR."""
        reader: Reader = self.reader
        index: intp_t
        for index in range(reader.count):
            kind: int_t = reader.kinds[index]
            if self.plan.handling[kind] == FAULT:
                if self.is_fatal(kind):
                    raise self.error(kind, reader.starts[index], reader.ends[index])
                reader.kinds[index] = self.plan.error

    def error(self, kind: int_t, start: intp_t, end: intp_t) -> Any:
        """The `LexError` for a span that is a fault."""
        grammar = self.plan.grammar
        fault = kind - self.plan.error
        offset: int64_t = self.source.origin + start
        if fault == OPEN_MODE:
            opener = self.modes.stack.levels[self.modes.stack.depth]
            offset, name = opener.position, grammar.mode_names[opener.value]
            problem = f"the text ends inside mode {name}, which began here; close it"
        elif fault == OPEN_BRACKET:
            opener = self.indenter.brackets.levels[self.indenter.brackets.depth]
            offset = opener.position
            problem = f"this bracket is never closed; add its {grammar.closers[opener.value - 1]}"
        elif fault in PROBLEMS:
            problem = PROBLEMS[fault].format(quoted(self.source.text[start:end]))
        else:
            mode = max(fault - UNMATCHED_IN_MODE, 0)
            problem = grammar.why_unmatched(mode, self.source.text, start)
        source = self.source if offset >= self.source.origin else self.stream.passed[offset]
        return error_at(source, offset, problem)


def scan(plan: Plan, text: Any, file: object, lenient: bint) -> Spans:
    view(text)  # A file is no text here.
    driver: Driver = Driver.__new__(Driver)
    driver.begin(plan, text, file, lenient)
    kinds, starts, ends = array_kernels().collect(driver.reader, driver.check_faults)
    return Spans(text, kinds, starts, ends)


@cython.cfunc
def _resume(driver: Driver, position: intp_t) -> int_t:
    partial: bint = driver.stream is not None and not driver.stream.ended
    if driver.indenter is not None:
        driver.indenter.origin = driver.source.origin
        driver.indenter.partial = partial
    return driver.modes.resume(driver.source.text, driver.source.origin, position, partial)


@cython.cfunc
def _positions(stack: Stack) -> list[int]:
    return [stack.levels[depth].position for depth in range(1, stack.depth + 1)]
