"""A reader that can change modes, and stop short in a window on a file, as the scanner's cannot.

The machine of all the modes guesses at some pops (see `lexmill.lexer.contexts`). This keeps the
true stack, and takes a block's tokens for as long as each was found in the right mode.
"""

import cython
from cython.cimports.lexmill.lexer.kernels.layout import (
    MARGIN,
    MAX_NESTING,
    OPEN_MODE,
    STRAY_POP,
    TOO_DEEP,
    Batch,
    Level,
    ModeRule,
)
from cython.cimports.lexmill.lexer.kernels.memory import add_span, reserve_levels, reserve_spans
from cython.cimports.lexmill.lexer.kernels.plan import Plan
from cython.cimports.lexmill.scanner.kernels.layout import (
    BLOCK,
    ENOUGH_SPANS,
    KIND_SHIFT,
    MAX_SPANS,
    SMALLEST_BLOCK,
    Run,
    Text,
)
from cython.cimports.lexmill.scanner.kernels.matcher import Matcher, class_at, class_before
from cython.cimports.lexmill.scanner.kernels.runs import run_machine
from cython.cimports.lexmill.scanner.kernels.text import view
from cython.cimports.libc.stdint import int32_t, int64_t
from cython.cimports.libc.stdlib import free


class ModeReader:
    """Each `read` fills `batch`, which stays empty when the window has no more to give.

    Spans count from the window's start, and the stack from the file's, `origin` earlier.
    """

    def __cinit__(self, plan: Plan) -> None:
        self.plan = plan

    def __dealloc__(self) -> None:
        free(self.batch.starts)
        free(self.stack.levels)

    def open(
        self, string: object, origin: int64_t, position: cython.Py_ssize_t, partial: cython.bint
    ) -> cython.int:
        """Go on at `position` of a window. It is `partial` if the file has more text after it."""
        self.text = view(string)
        self.string = string
        self.origin = origin
        self.position = position
        self.partial = partial
        self.limit = self.text.length - (MARGIN if partial else 0)
        self.block_size = BLOCK
        self.held_start = -1
        self.matchers = [None] * len(self.plan.tables)
        return 0

    def read(self) -> cython.int:
        batch: cython.pointer[Batch] = cython.address(self.batch)
        reserve_spans(batch, min(self.text.length + 2, MAX_SPANS))
        while batch.count == 0 and self.position < self.limit:
            if self.held_start >= 0:
                _add_fault(self, self.held_start, self.position, self.held_kind)
                self.held_start = -1
            while batch.count < ENOUGH_SPANS and self.position < self.limit:
                _advance(self)
            if batch.may_have_faults:
                _join_faults(self)
        if batch.count == 0 and self.stack.depth and not (self.partial or self.finished):
            _add_fault(self, self.limit, self.limit, self.plan.error + OPEN_MODE)
            self.finished = True
        return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def _advance(reader: ModeReader) -> cython.int:
    """Take the tokens that the next block finishes, or else a single one."""
    run = cython.declare(Run)
    text: cython.pointer[Text] = cython.address(reader.text)
    start: cython.Py_ssize_t = reader.position
    length: cython.Py_ssize_t = min(reader.block_size, reader.limit - start)
    reserve_levels(cython.address(reader.stack), length)
    before: cython.int = class_before(reader.plan.machine, text, start)
    count: cython.Py_ssize_t = run_machine(
        reader.plan.machine,
        text,
        start,
        start + length,
        _context(reader) * reader.plan.machine.width + before,
        cython.address(run),
    )
    _take_spans(reader, cython.address(run), count)
    reader.block_size = min(2 * (reader.position - start) + SMALLEST_BLOCK, BLOCK)
    if reader.position == start:
        with cython.gil:
            _match_one(reader)
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _context(reader: ModeReader) -> cython.Py_ssize_t:
    outermost: cython.Py_ssize_t = max(reader.stack.depth + 1 - reader.plan.context_length, 0)
    context: cython.Py_ssize_t = reader.stack.levels[outermost].value
    depth: cython.Py_ssize_t
    for depth in range(outermost + 1, reader.stack.depth + 1):
        mode: cython.Py_ssize_t = reader.stack.levels[depth].value
        context = reader.plan.pushed[context * reader.plan.mode_count + mode]
    return context


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _take_spans(
    reader: ModeReader, run: cython.pointer[Run], mark_count: cython.Py_ssize_t
) -> cython.void:
    """Take tokens up to one that is of the wrong mode, or is a switch that cannot be made."""
    rules: cython.pointer[cython.const[ModeRule]] = reader.plan.rules
    level: cython.pointer[Level] = reader.stack.levels + reader.stack.depth
    floor: cython.pointer[Level] = reader.stack.levels
    batch: Batch = reader.batch
    origin: int64_t = reader.origin
    base: int64_t = reader.position
    position: int64_t = base
    highest: int32_t = 0
    index: cython.Py_ssize_t
    for index in range(1, mark_count + 1):
        mark: cython.Py_ssize_t = run.marks[index]
        rule: ModeRule = rules[run.notes[mark] >> KIND_SHIFT]
        outer: cython.pointer[Level] = level - rule.pops
        if rule.mode != level.value or outer < floor or outer + rule.pushes > floor + MAX_NESTING:
            break
        # Written for every token, so that a switch costs no branch.
        outer[1].position = origin + position
        outer[1].value = rule.target
        level = outer + rule.pushes
        batch.starts[batch.count] = position
        position = base + mark
        batch.ends[batch.count] = position
        batch.kinds[batch.count] = rule.kind
        batch.count += rule.kept
        highest = max(highest, rule.kind)
    reader.stack.depth = level - floor
    reader.batch.count = batch.count
    reader.batch.may_have_faults |= highest >= reader.plan.error
    reader.position = position


@cython.cfunc
@cython.exceptval(-1)
def _match_one(reader: ModeReader) -> cython.int:
    """Take one token with the DFA itself, or end the window where the token may run past it."""
    start: cython.Py_ssize_t = reader.position
    mode: cython.Py_ssize_t = reader.stack.levels[reader.stack.depth].value
    matcher: Matcher = _matcher(reader, mode)
    matcher.match(start)
    if reader.partial and _may_change(reader, matcher, mode):
        reader.limit = start
        return 0
    reader.position = matcher.end
    first_rule: cython.Py_ssize_t = reader.plan.first_rules[mode]
    rule: ModeRule = reader.plan.rules[first_rule + matcher.kind]
    outer: cython.Py_ssize_t = reader.stack.depth - rule.pops
    if outer < 0:
        _add_fault(reader, start, matcher.end, reader.plan.error + STRAY_POP)
    elif outer + rule.pushes > MAX_NESTING:
        _add_fault(reader, start, matcher.end, reader.plan.error + TOO_DEEP)
    else:
        reader.stack.levels[outer + 1].position = reader.origin + start
        reader.stack.levels[outer + 1].value = rule.target
        reader.stack.depth = outer + rule.pushes
        reader.batch.may_have_faults |= rule.kind >= reader.plan.error
        if matcher.tables.kept[matcher.kind]:
            add_span(cython.address(reader.batch), start, matcher.end, rule.kind)
    return 0


@cython.cfunc
def _matcher(reader: ModeReader, mode: cython.Py_ssize_t) -> Matcher:
    """Each mode keeps its own, since what it remembers of failures keeps time linear."""
    matcher: Matcher = reader.matchers[mode]
    if matcher is None:
        matcher = reader.matchers[mode] = Matcher.__new__(Matcher, reader.plan.tables[mode])
        matcher.open(reader.text)
        matcher.string = reader.string
        matcher.has_string = True
    return matcher


@cython.cfunc
def _may_change(reader: ModeReader, matcher: Matcher, mode: cython.Py_ssize_t) -> cython.bint:
    if max(matcher.reached, matcher.end) > reader.limit:
        return True
    column: cython.int = class_at(matcher.tables, cython.address(reader.text), reader.position)
    for kind, _ in matcher.tables.candidates[column]:
        if reader.plan.grammar.scanners[mode].reads_to_end(kind, reader.string, reader.position):
            return True
    return False


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _add_fault(reader: ModeReader, start: int64_t, end: int64_t, kind: int32_t) -> cython.void:
    add_span(cython.address(reader.batch), start, end, kind)
    reader.batch.may_have_faults = True


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _join_faults(reader: ModeReader) -> cython.void:
    """Make adjacent faults of a kind one, and hold back a last one that may grow."""
    batch: Batch = reader.batch
    error: int32_t = reader.plan.error
    fault_end: int64_t = -1
    kind: int32_t = -1
    count: cython.Py_ssize_t = 0
    index: cython.Py_ssize_t
    for index in range(batch.count):
        is_new: cython.bint = (batch.kinds[index] != kind) | (batch.starts[index] != fault_end)
        kind = batch.kinds[index]
        batch.starts[count] = batch.starts[index]
        count += is_new
        batch.ends[count - 1] = batch.ends[index]
        batch.kinds[count - 1] = kind
        fault_end = batch.ends[index] | -cython.cast(int64_t, kind < error)
    if fault_end == reader.position and reader.position < reader.text.length:
        count -= 1
        if reader.position < reader.limit:
            reader.held_start = batch.starts[count]
            reader.held_kind = kind
        else:
            # A fault changes no mode, so the next window can find it again.
            reader.limit = reader.position = batch.starts[count]
    reader.batch.count = count
