"""Turns a text into spans, a block at a time. Every feature reads its tokens through this."""

import cython
from cython import address, bint, cast, declare, pointer, sizeof, void
from cython.cimports.lexmill.core import _utf8 as utf8
from cython.cimports.lexmill.core._memory import resize
from cython.cimports.lexmill.core._signals import check_signals
from cython.cimports.lexmill.core.simd._primitives import simd
from cython.cimports.lexmill.core.simd.structs import SPARE_SPANS, SpanArrays
from cython.cimports.lexmill.core.structs import BLOCK, Text
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.scanner.run._matcher import Matcher, class_before
from cython.cimports.lexmill.scanner.run._regroup import cut_spans, join_spans
from cython.cimports.lexmill.scanner.run._tables import Tables
from cython.cimports.lexmill.scanner.run._token_ends import run_machine
from cython.cimports.lexmill.scanner.structs import *
from cython.cimports.libc.stdlib import free


class Reader:
    """One thread's scratch for one scanner; it can `open` one text after another.

    Each `read` fills `starts`, `ends` and `kinds`, and returns how many spans they hold: at most
    MAX_SPANS, and 0 when the text is used up. Positions count the text's units.

    A subclass may find its tokens in another way, through `take_block` and `take_token`.
    """

    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self.gap = tables.gap

    def __dealloc__(self) -> None:
        free(self.memory)

    def open(self, text: Text) -> int_t:
        """Begin a text, which the caller keeps alive while it is read."""
        if self.capacity < min(text.length + 2, MAX_SPANS):
            self.reserve(min(text.length + 2, MAX_SPANS))
        self.text = text
        self.position = 0
        self.limit = text.length
        self.block_size = BLOCK
        self.open_gap = -1
        self.joined.row = 0
        self.joined.start = -1
        if self.matcher is not None:
            self.matcher.open(text)
        return 0

    def read(self) -> intp_t:
        self.count = 0
        self.may_have_gaps = False
        while self.count == 0 and self.position < self.limit:
            if self.open_gap >= 0:
                self.add(self.open_gap, self.position, self.open_kind)
                self.open_gap = -1
            while self.count < ENOUGH_SPANS and self.position < self.limit:
                _advance(self)
            if self.may_have_gaps:
                _join_gaps(self)
            if self.tables.join_steps:
                spans: SpanArrays = SpanArrays(self.starts, self.ends, self.kinds)
                is_last: bint = self.position == self.text.length
                steps = self.tables.join_steps
                self.count = join_spans(steps, address(self.joined), spans, self.count, is_last)
        return self.count

    def take_block(self) -> int_t:
        """Add the tokens that the machine finishes in the next block, and go past them."""
        if self.gap >= MACHINE_KINDS:
            return 0
        run = declare(Run)
        run.only_kind = self.tables.only_kind
        text = address(self.text)
        start = self.position
        end = utf8.character_start(text, min(start + self.block_size, text.length))
        before = class_before(self.tables, text, start)
        if run_machine(self.tables, text, start, end, before, address(run)) > 0:
            _take_spans(self, address(run))
            # The machine would most likely give up on the next token again.
            if run.gave_up and self.position < self.limit:
                self.take_token()
        return 0

    def take_token(self) -> int_t:
        """Add one token, found with the DFA itself, and go past it."""
        if self.matcher is None:
            with cython.gil:
                self.matcher = Matcher.__new__(Matcher, self.tables)
            self.matcher.open(self.text)
        self.matcher.match(self.position)
        if self.tables.kept[self.matcher.kind]:
            self.add(self.position, self.matcher.end, self.matcher.kind)
        self.position = self.matcher.end
        return 0

    def reserve(self, capacity: intp_t) -> int_t:
        """Make room for so many spans. Those held may be lost."""
        if capacity > self.capacity:
            span_size = 2 * sizeof(int64_t) + sizeof(int32_t)
            room = capacity + SPARE_SPANS
            self.memory = resize(self.memory, room * span_size)
            self.starts = cast(pointer[int64_t], self.memory)
            self.ends = self.starts + room
            self.kinds = cast(pointer[int32_t], self.ends + room)
            self.capacity = capacity
        return 0

    def use_own_arrays(self) -> int_t:
        """After a caller has pointed `starts`, `ends` and `kinds` at its own."""
        capacity, self.capacity = self.capacity, 0
        return self.reserve(capacity)

    def add(self, start: int64_t, end: int64_t, kind: int32_t) -> void:
        self.starts[self.count] = start
        self.ends[self.count] = end
        self.kinds[self.count] = kind
        self.count += 1
        self.may_have_gaps |= kind >= self.gap


@cython.cfunc
@cython.nogil
def _advance(reader: Reader) -> int_t:
    """Take the tokens that the next block finishes, or else a single one."""
    start = reader.position
    first = reader.count
    reader.take_block()
    # What a block leaves unfinished is scanned again; tying size to progress bounds that waste.
    reader.block_size = min(2 * (reader.position - start) + SMALLEST_BLOCK, BLOCK)
    if reader.position == start:
        reader.take_token()
    if reader.tables.pieces:
        spans: SpanArrays = SpanArrays(reader.starts, reader.ends, reader.kinds)
        text = address(reader.text)
        reader.count = cut_spans(reader.tables.pieces, text, spans, first, reader.count)
    return check_signals(address(reader.work_done), reader.position - start)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _take_spans(reader: Reader, run: pointer[Run]) -> void:
    first = reader.count
    out: SpanArrays = SpanArrays(reader.starts + first, reader.ends + first, reader.kinds + first)
    kept = reader.tables.kept
    gap: int32_t = reader.tables.gap
    count = simd.write_spans(run, reader.position, kept, gap + 1, out)
    gaps: int32_t = 0
    index: intp_t
    for index in range(count if kept[gap] and run.only_kind == NO_RULE else 0):
        gaps += out.kinds[index] == gap
    reader.may_have_gaps |= gaps > 0
    reader.count += count
    reader.position += run.ends[run.count]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _join_gaps(reader: Reader) -> void:
    """Make adjacent gaps of a kind one, and hold back a last one that may grow."""
    starts, ends, kinds = reader.starts, reader.ends, reader.kinds
    gap = reader.gap
    gap_end = -1
    previous = NO_RULE
    count: intp_t = 0
    index: intp_t
    for index in range(reader.count):
        kind = kinds[index]
        start = starts[index]
        end = ends[index]
        starts[count] = start
        count += (kind != previous) | (start != gap_end)
        ends[count - 1] = end
        kinds[count - 1] = kind
        previous = kind
        gap_end = end | -cast(int64_t, kind < gap)
    if gap_end == reader.position and reader.position < reader.text.length:
        count -= 1
        if reader.position < reader.limit:
            reader.open_gap = starts[count]
            reader.open_kind = previous
        else:
            # Whoever reads on past the limit finds the gap again.
            reader.position = starts[count]
            reader.limit = starts[count]
    reader.count = count
