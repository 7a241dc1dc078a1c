"""A reader that can change modes, and stop short in a window on a file, as the scanner's cannot.

Each mode has its own machine. Lanes cannot guess the mode, so this runs a single one, and at a
move that finishes a rule with `push` or `pop` carries on in the next mode's table.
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
    Mode,
    ModeRule,
    Slots,
)
from cython.cimports.lexmill.lexer.kernels.memory import add_span, reserve_levels, reserve_spans
from cython.cimports.lexmill.lexer.kernels.plan import Plan
from cython.cimports.lexmill.scanner.kernels.layout import (
    BLOCK,
    ENOUGH_SPANS,
    GAP_SHIFT,
    GIVE_UP,
    KEPT_SHIFT,
    KIND_MASK,
    KIND_SHIFT,
    MAX_SPANS,
    SMALLEST_BLOCK,
    STEP_SHIFT,
    STOP_SHIFT,
    Unit,
)
from cython.cimports.lexmill.scanner.kernels.matcher import Matcher, class_at
from cython.cimports.lexmill.scanner.kernels.text import view
from cython.cimports.libc.stdint import int32_t, int64_t, uint8_t, uint16_t, uint32_t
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
    slots = cython.declare(Slots)
    start: cython.Py_ssize_t = reader.position
    # The text's last character is left to the matcher, which knows about `$` and the edge.
    length: cython.Py_ssize_t = min(reader.block_size, reader.limit - start - 1)
    units: cython.p_const_void = reader.text.data + start * reader.text.width
    reserve_levels(cython.address(reader.stack), length + 1)
    count: cython.Py_ssize_t
    if reader.text.width == 1:
        count = _run(reader, cython.cast(cython.pointer[uint8_t], units), length, slots)
    elif reader.text.width == 2:
        count = _run(reader, cython.cast(cython.pointer[uint16_t], units), length, slots)
    else:
        count = _run(reader, cython.cast(cython.pointer[uint32_t], units), length, slots)
    _take_spans(reader, slots + 1, count)
    reader.block_size = min(2 * (reader.position - start) + SMALLEST_BLOCK, BLOCK)
    if count == 0:
        with cython.gil:
            _match_one(reader)
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _run(
    reader: ModeReader,
    units: cython.pointer[Unit],
    length: cython.Py_ssize_t,
    slots: cython.pointer[int64_t],
) -> cython.Py_ssize_t:
    """Put the tokens that a block finishes in the slots after the first, and count them."""
    modes: cython.pointer[Mode] = reader.plan.modes
    rules: cython.pointer[cython.const[ModeRule]] = reader.plan.rules
    levels: cython.pointer[Level] = reader.stack.levels
    depth: cython.Py_ssize_t = reader.stack.depth
    base: int64_t = reader.origin + reader.position
    mode: Mode = modes[levels[depth].value]
    before: cython.Py_ssize_t = mode.classes[(units - 1)[0]] if reader.position else mode.width - 1
    cursor: cython.pointer[int64_t] = slots
    index: cython.Py_ssize_t = 0
    cursor[0] = 0
    while True:
        settled: cython.pointer[int64_t] = cursor
        # A token's first move finishes nothing, so it needs no slot.
        move: int64_t = (mode.moves + mode.classes[units[index]])[mode.first_rows[before]]
        row: uint32_t = cython.cast(uint32_t, move)
        index += 1
        while index < length:
            move = (mode.moves + mode.classes[units[index]])[row]
            if move >> STEP_SHIFT == GIVE_UP:
                break
            cursor += move >> STEP_SHIFT
            cursor[0] = ((move >> KIND_SHIFT) + mode.first_rule) << KIND_SHIFT | index
            if move >> STOP_SHIFT & 1:
                break
            row = cython.cast(uint32_t, move)
            index += 1
        if not move >> STOP_SHIFT & 1:
            cursor -= 1 + mode.moves[row + mode.width]
            break

        rule: cython.pointer[cython.const[ModeRule]] = rules + _rule_in(cursor[0])
        outer: cython.Py_ssize_t = depth - rule.pops
        if outer < 0 or outer + rule.pushes > MAX_NESTING:
            break
        levels[outer + 1].position = base + cython.cast(uint32_t, (cursor - 1)[0])
        levels[outer + 1].value = rule.target
        depth = outer + rule.pushes
        mode = modes[levels[depth].value]
        before = mode.classes[units[index - 1]]

    # A switch that was not made above is a fault or was known too late: the matcher takes it.
    if cursor > settled:
        rule = rules + _rule_in(cursor[0])
        cursor -= rule.pops | rule.pushes
    reader.stack.depth = depth
    return cursor - slots


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _rule_in(slot: int64_t) -> cython.Py_ssize_t:
    return slot >> KIND_SHIFT & KIND_MASK


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _take_spans(
    reader: ModeReader, slots: cython.pointer[int64_t], slot_count: cython.Py_ssize_t
) -> cython.void:
    """Write every token, but advance only past those that are kept."""
    rules: cython.pointer[cython.const[ModeRule]] = reader.plan.rules
    batch: Batch = reader.batch
    base: int64_t = reader.position
    position: int64_t = base
    seen: int64_t = 0
    index: cython.Py_ssize_t
    for index in range(slot_count):
        slot: int64_t = slots[index]
        batch.starts[batch.count] = position
        position = base + cython.cast(uint32_t, slot)
        batch.ends[batch.count] = position
        batch.kinds[batch.count] = rules[_rule_in(slot)].kind
        batch.count += slot >> KEPT_SHIFT & 1
        seen |= slot
    reader.batch.count = batch.count
    reader.batch.may_have_faults |= seen >> GAP_SHIFT & 1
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
    rule: ModeRule = reader.plan.rules[reader.plan.modes[mode].first_rule + matcher.kind]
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
