"""A reader that can change modes, and stop short in a window on a file, as the scanner's cannot.

The machine of all the modes guesses at some pops (see `lexmill.lexer.contexts`). This keeps the
true stack, and takes a block's tokens for as long as each was found in the right mode.
"""

import cython
from cython import address, bint, declare, pointer, void
from cython.cimports.lexmill.core._text import view
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.lexer._plan import Plan
from cython.cimports.lexmill.lexer._stacks import reserve_levels
from cython.cimports.lexmill.lexer.structs import *
from cython.cimports.lexmill.scanner.run._matcher import Matcher, class_at, class_before
from cython.cimports.lexmill.scanner.run._reader import Reader
from cython.cimports.lexmill.scanner.run._token_ends import run_machine
from cython.cimports.lexmill.scanner.structs import MACHINE_KINDS, NO_RULE, Run
from cython.cimports.libc.stdlib import free


class ModeReader(Reader):
    """Spans count from the window's start, and the stack from the file's, `origin` earlier.

    Faults are its gaps.
    """

    def __cinit__(self, plan: Plan) -> None:
        self.plan = plan
        self.tables = plan.machine
        self.gap = plan.error

    def __dealloc__(self) -> None:
        free(self.stack.levels)

    def resume(self, string: object, origin: int64_t, position: intp_t, partial: bint) -> int_t:
        """Go on at `position` of a window. It is `partial` if the file has more text after it."""
        self.open(view(string))
        self.string = string
        self.origin = origin
        self.position = position
        self.partial = partial
        self.limit -= MARGIN if partial else 0
        self.matchers = [None] * len(self.plan.tables)
        return 0

    def read(self) -> intp_t:
        if Reader.read(self) == 0 and self.stack.depth and not (self.partial or self.finished):
            self.add(self.limit, self.limit, self.gap + OPEN_MODE)
            self.finished = True
        return self.count

    def take_block(self) -> int_t:
        run = declare(Run)
        run.only_kind = NO_RULE
        text = address(self.text)
        start = self.position
        end = min(start + self.block_size, self.limit)
        reserve_levels(address(self.stack), end - start)
        if self.tables.gap >= MACHINE_KINDS:
            return 0
        before: int_t = _context(self) * self.tables.width
        before += class_before(self.tables, text, start)
        found = run_machine(self.tables, text, start, end, before, address(run))
        _take_spans(self, address(run), found)
        return 0

    def take_token(self) -> int_t:
        with cython.gil:
            return _match_one(self)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _context(reader: ModeReader) -> intp_t:
    outermost = max(reader.stack.depth + 1 - reader.plan.context_length, 0)
    context: intp_t = reader.stack.levels[outermost].value
    depth: intp_t
    for depth in range(outermost + 1, reader.stack.depth + 1):
        mode: intp_t = reader.stack.levels[depth].value
        context = reader.plan.pushed[context * reader.plan.mode_count + mode]
    return context


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _take_spans(reader: ModeReader, run: pointer[Run], found: intp_t) -> void:
    """Take tokens up to one that is of the wrong mode, or is a switch that cannot be made."""
    rules = reader.plan.rules
    level = reader.stack.levels + reader.stack.depth
    floor = reader.stack.levels
    starts, ends, kinds = reader.starts, reader.ends, reader.kinds
    count = reader.count
    origin = reader.origin
    base: int64_t = reader.position
    position = base
    highest: int32_t = 0
    index: intp_t
    for index in range(1, found + 1):
        offset: intp_t = run.ends[index]
        rule: ModeRule = rules[run.kinds[index]]
        outer = level - rule.pops
        if rule.mode != level.value or outer < floor or outer + rule.pushes > floor + MAX_NESTING:
            break
        # Written for every token, so that a switch costs no branch.
        outer[1].position = origin + position
        outer[1].value = rule.target
        level = outer + rule.pushes
        starts[count] = position
        position = base + offset
        ends[count] = position
        kinds[count] = rule.kind
        count += rule.kept
        highest = max(highest, rule.kind)
    reader.stack.depth = level - floor
    reader.count = count
    reader.may_have_gaps |= highest >= reader.gap
    reader.position = position


@cython.cfunc
def _match_one(reader: ModeReader) -> int_t:
    """Take one token with the DFA itself, or end the window where the token may run past it."""
    start = reader.position
    mode: intp_t = reader.stack.levels[reader.stack.depth].value
    matcher: Matcher = _matcher(reader, mode)
    matcher.match(start)
    if reader.partial and _may_change(reader, matcher, mode):
        reader.limit = start
        return 0
    reader.position = matcher.end
    first_rule: intp_t = reader.plan.first_rules[mode]
    rule: ModeRule = reader.plan.rules[first_rule + matcher.kind]
    outer = reader.stack.depth - rule.pops
    if outer < 0:
        reader.add(start, matcher.end, reader.gap + STRAY_POP)
    elif outer + rule.pushes > MAX_NESTING:
        reader.add(start, matcher.end, reader.gap + TOO_DEEP)
    else:
        reader.stack.levels[outer + 1].position = reader.origin + start
        reader.stack.levels[outer + 1].value = rule.target
        reader.stack.depth = outer + rule.pushes
        if matcher.tables.kept[matcher.kind]:
            reader.add(start, matcher.end, rule.kind)
    return 0


@cython.cfunc
def _matcher(reader: ModeReader, mode: intp_t) -> Matcher:
    """Each mode keeps its own, since what it remembers of failures keeps time linear."""
    matcher: Matcher = reader.matchers[mode]
    if matcher is None:
        matcher = reader.matchers[mode] = Matcher.__new__(Matcher, reader.plan.tables[mode])
        matcher.open(reader.text)
        matcher.string = reader.string
        matcher.has_string = True
    return matcher


@cython.cfunc
def _may_change(reader: ModeReader, matcher: Matcher, mode: intp_t) -> bint:
    if max(matcher.reached, matcher.end) > reader.limit:
        return True
    column = class_at(matcher.tables, address(reader.text), reader.position)
    for kind, _ in matcher.tables.candidates[column]:
        if reader.plan.grammar.scanners[mode].reads_to_end(kind, reader.string, reader.position):
            return True
    return False
