"""Turns a text into spans, a block at a time. Every feature reads its tokens through this."""

import cython
from cython.cimports.lexmill.scanner.kernels import utf8
from cython.cimports.lexmill.scanner.kernels.layout import (
    BLOCK,
    ENOUGH_SPANS,
    KIND_SHIFT,
    MACHINE_KINDS,
    MAX_SPANS,
    NO_RULE,
    SMALLEST_BLOCK,
    Run,
    Text,
)
from cython.cimports.lexmill.scanner.kernels.matcher import Matcher, class_at, class_before
from cython.cimports.lexmill.scanner.kernels.regroup import SpanArrays, cut_spans, join_spans
from cython.cimports.lexmill.scanner.kernels.runs import run_machine
from cython.cimports.lexmill.scanner.kernels.signals import heed_signals
from cython.cimports.lexmill.scanner.kernels.tables import Tables
from cython.cimports.lexmill.scanner.kernels.text import view
from cython.cimports.libc.stdint import int32_t, int64_t, uint16_t
from cython.cimports.libc.stdlib import free, malloc
from cython.cimports.libc.string import memcpy


class Reader:
    """One thread's scratch for one scanner; it can `open` one text after another.

    Each `read` fills `starts`, `ends` and `kinds`, and returns how many spans they hold: at most
    MAX_SPANS, and 0 when the text is used up. Positions count the text's units.
    """

    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self.matcher = Matcher.__new__(Matcher, tables)

    def __dealloc__(self) -> None:
        free(self.starts)

    def open(self, text: Text) -> cython.int:
        """Begin a text, which the caller keeps alive while it is read."""
        capacity: cython.Py_ssize_t = min(text.length + 1, MAX_SPANS)
        if capacity > self.capacity:
            free(self.starts)
            self.capacity = 0
            span_size: cython.size_t = 2 * cython.sizeof(int64_t) + cython.sizeof(int32_t)
            self.starts = cython.cast(cython.pointer[int64_t], malloc(capacity * span_size))
            if self.starts == cython.NULL:
                raise MemoryError
            self.ends = self.starts + capacity
            self.kinds = cython.cast(cython.pointer[int32_t], self.ends + capacity)
            self.capacity = capacity
        self.text = text
        self.position = 0
        self.block_size = BLOCK
        self.open_gap = -1
        self.joined.row = 0
        self.joined.start = -1
        self.matcher.open(text)
        return 0

    def read(self) -> cython.Py_ssize_t:
        self.count = 0
        self.may_have_gaps = False
        while self.count == 0 and self.position < self.text.length:
            if self.open_gap >= 0:
                _add_span(self, self.open_gap, self.position, self.tables.gap)
                self.open_gap = -1
            while self.count < ENOUGH_SPANS and self.position < self.text.length:
                _advance(self)
            if self.may_have_gaps and self.tables.kept[self.tables.gap]:
                _join_gaps(self)
            if self.tables.join_steps:
                _join(self)
        return self.count

    def last_state(self, text: str, position: cython.Py_ssize_t) -> int:
        """The DFA's last living state when it is started at `position`."""
        self.open(view(text))
        self.matcher.match(position)
        return self.matcher.last_state


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def _advance(reader: Reader) -> cython.int:
    """Take the tokens that the next block finishes, or else a single one."""
    start: cython.Py_ssize_t = reader.position
    first: cython.Py_ssize_t = reader.count
    column: cython.int = class_at(reader.tables, cython.address(reader.text), start)
    if reader.tables.gap < MACHINE_KINDS and not reader.tables.needs_regex[column]:
        _read_block(reader)
    # What a block leaves unfinished is scanned again; tying size to progress bounds that waste.
    reader.block_size = min(2 * (reader.position - start) + SMALLEST_BLOCK, BLOCK)
    if reader.position == start:
        reader.matcher.match(start)
        reader.position = reader.matcher.end
        _add_span(reader, start, reader.position, reader.matcher.kind)
    if reader.tables.pieces:
        spans: SpanArrays = SpanArrays(reader.starts, reader.ends, reader.kinds)
        text: cython.pointer[Text] = cython.address(reader.text)
        reader.count = cut_spans(reader.tables.pieces, text, spans, first, reader.count)
    return heed_signals(cython.address(reader.work_done), reader.position - start)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _join(reader: Reader) -> cython.void:
    reader.count = join_spans(
        reader.tables.join_steps,
        cython.address(reader.joined),
        SpanArrays(reader.starts, reader.ends, reader.kinds),
        reader.count,
        reader.position == reader.text.length,
    )


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _add_span(reader: Reader, start: int64_t, end: int64_t, kind: int32_t) -> cython.void:
    reader.starts[reader.count] = start
    reader.ends[reader.count] = end
    reader.kinds[reader.count] = kind
    reader.count += reader.tables.kept[kind]
    reader.may_have_gaps |= kind == reader.tables.gap


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _read_block(reader: Reader) -> cython.void:
    run = cython.declare(Run)
    text: cython.pointer[Text] = cython.address(reader.text)
    start: cython.Py_ssize_t = reader.position
    end: cython.Py_ssize_t = utf8.character_start(text, min(start + reader.block_size, text.length))
    before: cython.int = class_before(reader.tables, text, start)
    count: cython.Py_ssize_t = run_machine(
        reader.tables, text, start, end, before, cython.address(run)
    )
    if count <= 0:
        return
    run.marks[0] = 0
    if reader.tables.only_kind == NO_RULE:
        _take_spans(reader, run.notes, run.marks, count)
    else:
        _take_all_spans(reader, run.marks, count)
    reader.position += run.marks[count]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _take_spans(
    reader: Reader,
    notes: cython.pointer[uint16_t],
    marks: cython.pointer[uint16_t],
    mark_count: cython.Py_ssize_t,
) -> cython.void:
    """Write every token, but advance only past those that are kept."""
    starts: cython.pointer[int64_t] = reader.starts
    ends: cython.pointer[int64_t] = reader.ends
    kinds: cython.pointer[int32_t] = reader.kinds
    kept: cython.p_const_uchar = reader.tables.kept
    gap: int32_t = reader.tables.gap
    count: cython.Py_ssize_t = reader.count
    base: int64_t = reader.position
    position: int64_t = base
    index: cython.Py_ssize_t
    for index in range(1, mark_count + 1):
        mark: cython.Py_ssize_t = marks[index]
        kind: cython.size_t = notes[mark] >> KIND_SHIFT
        starts[count] = position
        position = base + mark
        ends[count] = position
        kinds[count] = kind
        count += kept[kind]
    gaps: int32_t = 0
    for index in range(reader.count, count if kept[gap] else 0):
        gaps += kinds[index] == gap
    reader.may_have_gaps |= gaps > 0
    reader.count = count


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _take_all_spans(
    reader: Reader, marks: cython.pointer[uint16_t], count: cython.Py_ssize_t
) -> cython.void:
    """With nothing to choose, these loops become vector code."""
    starts: cython.pointer[int64_t] = reader.starts + reader.count
    ends: cython.pointer[int64_t] = reader.ends + reader.count
    kinds: cython.pointer[int32_t] = reader.kinds + reader.count
    kind: int32_t = reader.tables.only_kind
    base: int64_t = reader.position
    index: cython.Py_ssize_t
    for index in range(count):
        ends[index] = base + marks[index + 1]
    starts[0] = base
    memcpy(starts + 1, ends, (count - 1) * cython.sizeof(int64_t))
    for index in range(count):
        kinds[index] = kind
    reader.count += count


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _join_gaps(reader: Reader) -> cython.void:
    """Make adjacent gaps one, and hold back a last one that the next block may lengthen."""
    starts: cython.pointer[int64_t] = reader.starts
    ends: cython.pointer[int64_t] = reader.ends
    kinds: cython.pointer[int32_t] = reader.kinds
    gap: int32_t = reader.tables.gap
    gap_end: int64_t = -1
    count: cython.Py_ssize_t = 0
    index: cython.Py_ssize_t
    for index in range(reader.count):
        kind: int32_t = kinds[index]
        start: int64_t = starts[index]
        end: int64_t = ends[index]
        starts[count] = start
        count += (kind != gap) | (start != gap_end)
        ends[count - 1] = end
        kinds[count - 1] = kind
        gap_end = end | -cython.cast(int64_t, kind != gap)
    if gap_end == reader.position and reader.position < reader.text.length:
        count -= 1
        reader.open_gap = starts[count]
    reader.count = count
