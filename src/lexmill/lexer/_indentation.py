"""Adds INDENT and DEDENT to a reader's spans, and drops the line ends that end no statement."""

import cython
from cython import address, bint, cast, declare, pointer, void
from cython.cimports.lexmill.core.simd.structs import SpanArrays
from cython.cimports.lexmill.core.structs import CARRIAGE_RETURN, NEWLINE, Text
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.lexer._plan import Plan
from cython.cimports.lexmill.lexer._stacks import reserve_levels
from cython.cimports.lexmill.lexer.structs import *
from cython.cimports.lexmill.scanner.run._reader import Reader
from cython.cimports.libc.stdlib import free

TAB_SIZE = declare(int_t, 8)
NO_LINE_START = declare(int_t, -1)


class Indenter(Reader):
    """The off-side rule, with a stack of the open blocks' columns as in Python's tokenizer."""

    def __cinit__(self, plan: Plan, plain: Reader) -> None:
        self.plan = plan
        self.plain = plain
        # INDENT and DEDENT lie among the faults, so `add` must take none for a gap.
        self.gap = len(plan.types)

    def __dealloc__(self) -> None:
        free(self.brackets.levels)
        free(self.blocks.levels)

    def read(self) -> intp_t:
        self.text = self.plain.text
        self.count = 0
        self.may_have_gaps = False
        while self.count == 0 and not self.finished:
            count = self.plain.read()
            # Each span may bring a fault and a block's two.
            self.reserve(3 * count + self.blocks.depth + 2)
            if count:
                _indent(self)
            elif self.partial:
                break
            else:
                _finish(self)
        self.position = self.plain.position
        return self.count


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def _indent(indenter: Indenter) -> int_t:
    count = indenter.plain.count
    spans: SpanArrays = SpanArrays(indenter.plain.starts, indenter.plain.ends, indenter.plain.kinds)
    reserve_levels(address(indenter.brackets), count)
    reserve_levels(address(indenter.blocks), count)
    indenter.may_have_gaps |= indenter.plain.may_have_gaps
    index: intp_t = 0
    while index < count:
        kind = spans.kinds[index]
        if indenter.in_line:
            index = _copy_line(indenter, spans, index, count)
        elif indenter.plan.roles[kind].ends_line:
            _end_line(indenter, spans.starts[index], spans.ends[index])
            index += 1
        elif kind == indenter.plan.error + OPEN_MODE:
            _add_fault(indenter, spans.starts[index], OPEN_MODE)
            index += 1
        else:
            if indenter.line_start != NO_LINE_START:
                _begin_line(indenter, spans.starts[index])
            indenter.in_line = True
            indenter.line_start = NO_LINE_START
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _finish(indenter: Indenter) -> void:
    end: int64_t = indenter.text.length
    if indenter.brackets.depth:
        _add_fault(indenter, end, OPEN_BRACKET)
    if indenter.in_line:
        indenter.add(end, end, indenter.plan.newline)
    for _ in range(indenter.blocks.depth):
        indenter.add(end, end, indenter.plan.error + DEDENT)
    indenter.finished = True


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _copy_line(indenter: Indenter, spans: SpanArrays, index: intp_t, end: intp_t) -> intp_t:
    """Copy spans up to a line end outside brackets, and return the index of the next."""
    out: SpanArrays = SpanArrays(indenter.starts, indenter.ends, indenter.kinds)
    count = indenter.count
    roles = indenter.plan.roles
    levels = indenter.brackets.levels
    depth = indenter.brackets.depth
    origin = indenter.origin
    while index < end:
        kind = spans.kinds[index]
        start = spans.starts[index]
        role: Role = roles[kind]
        out.starts[count] = start
        out.ends[count] = spans.ends[index]
        out.kinds[count] = kind
        index += 1
        if role.ends_line > depth:
            count += 1
            indenter.in_line = False
            _end_line(indenter, start, spans.ends[index - 1])
            break
        # Written for every token, so that brackets cost no branch.
        levels[depth + 1].position = origin + start
        levels[depth + 1].value = role.awaits
        stray = role.closes * (role.closes - levels[depth].value)
        depth += role.nesting
        if stray or depth > MAX_NESTING:
            out.kinds[count] = indenter.plan.error + (STRAY_BRACKET if stray else TOO_DEEP)
            indenter.may_have_gaps = True
            depth = max(min(depth, MAX_NESTING), 0)
        count += 1 - role.ends_line
    indenter.count = count
    indenter.brackets.depth = depth
    return index


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _end_line(indenter: Indenter, start: int64_t, end: int64_t) -> void:
    """The next line begins after the token's last line break, if it has one: `;` has none."""
    while end > start and not _is_break(_at(address(indenter.text), end - 1)):
        end -= 1
    if end > start:
        indenter.line_start = indenter.origin + end


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _begin_line(indenter: Indenter, token: int64_t) -> void:
    """Compare the indentation before a line's first token with that of the open blocks."""
    text = address(indenter.text)
    start = indenter.line_start - indenter.origin
    line: Level = _measure(text, start, token)
    if line.position < token:
        start = _own_line(text, start, token)
        line = _measure(text, start, token)

    blocks = indenter.blocks.levels
    depth = indenter.blocks.depth
    if line.value > blocks[depth].value:
        # As in Python, tabs are ambiguous where 1 and 8 columns for each give different blocks.
        if line.length <= blocks[depth].length or depth == MAX_NESTING:
            _add_fault(indenter, token, TOO_DEEP if depth == MAX_NESTING else MIXED_TABS)
            return
        blocks[depth + 1] = line
        indenter.blocks.depth += 1
        indenter.add(start, line.position, indenter.plan.error + INDENT)
        return
    while line.value < blocks[depth].value:
        depth -= 1
    if line.value != blocks[depth].value:
        _add_fault(indenter, token, BAD_DEDENT)
        # The rest of the misplaced block is not blamed again.
        depth += 1
        blocks[depth] = line
    elif line.length != blocks[depth].length:
        _add_fault(indenter, token, MIXED_TABS)
    while indenter.blocks.depth > depth:
        indenter.blocks.depth -= 1
        indenter.add(line.position, line.position, indenter.plan.error + DEDENT)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _measure(text: pointer[Text], start: int64_t, token: int64_t) -> Level:
    """The white space from `start` on: where it ends, its columns and its characters."""
    line: Level = Level(position=start, value=0, length=0)
    while line.position < token:
        point = _at(text, line.position)
        if point == ord(" "):
            line.value += 1
        elif point == ord("\t"):
            line.value += TAB_SIZE - line.value % TAB_SIZE
        elif point == ord("\f"):
            line.value = 0
            line.length = -1
        else:
            break
        line.length += 1
        line.position += 1
    return line


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _own_line(text: pointer[Text], start: int64_t, token: int64_t) -> int64_t:
    """Where indentation begins for a token that skipped text precedes.

    That is on the token's own line if it stands first there, as after a comment that takes its
    line end along. After a backslash, the line is one with that before it.
    """
    own = token
    while own > start and _at(text, own - 1) in (ord(" "), ord("\t"), ord("\f")):
        own -= 1
    line_end = own
    while line_end > start and _is_break(_at(text, line_end - 1)):
        line_end -= 1
    if line_end == own or (line_end > start and _at(text, line_end - 1) == ord("\\")):
        return start
    return own


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _add_fault(indenter: Indenter, place: int64_t, fault: int32_t) -> void:
    indenter.add(place, place, indenter.plan.error + fault)
    indenter.may_have_gaps = True


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _at(text: pointer[Text], position: int64_t) -> uint32_t:
    if text.width == 1:
        return text.data[position]
    if text.width == 2:
        return cast(pointer[uint16_t], text.data)[position]
    return cast(pointer[uint32_t], text.data)[position]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _is_break(point: uint32_t) -> bint:
    return point in (NEWLINE, CARRIAGE_RETURN)
