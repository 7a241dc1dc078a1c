"""Cuts and joins a reader's spans in place; `scanner/regrouping.py` builds the tables."""

import cython
from cython.cimports.lexmill.scanner.kernels import utf8
from cython.cimports.lexmill.scanner.kernels.layout import Text
from cython.cimports.lexmill.scanner.kernels.regroup import (
    BEGIN,
    EXTEND,
    JoinStep,
    OpenSpan,
    Piece,
    SpanArrays,
)
from cython.cimports.libc.stdint import int64_t


def cut_spans(
    pieces: cython.pointer[cython.const[Piece]],
    text: cython.pointer[cython.const[Text]],
    spans: SpanArrays,
    first: cython.Py_ssize_t,
    count: cython.Py_ssize_t,
) -> cython.Py_ssize_t:
    """Replace the spans from `first` on by their pieces, and return the new count.

    There is room, because no piece is empty and a reader can hold a span for each character.
    """
    total: cython.Py_ssize_t = count
    index: cython.Py_ssize_t
    for index in range(first, count):
        total += pieces[spans.kinds[index]].earlier
    slot: cython.Py_ssize_t = total
    for index in range(count - 1, first - 1, -1):
        piece: cython.pointer[cython.const[Piece]] = pieces + spans.kinds[index]
        start: int64_t = spans.starts[index]
        end: int64_t = spans.ends[index]
        while piece.earlier:
            cut: int64_t = _step_back(text, end, piece.length, start)
            slot -= 1
            _put(spans, slot, cut, end, piece.kind)
            end = cut
            piece = pieces + piece.previous
        slot -= 1
        _put(spans, slot, start, end, piece.kind)
    return total


def join_spans(
    steps: cython.pointer[cython.const[JoinStep]],
    carried: cython.pointer[OpenSpan],
    spans: SpanArrays,
    count: cython.Py_ssize_t,
    ends_text: cython.bint,
) -> cython.Py_ssize_t:
    """Replace the spans by the joined ones that they finish, and return how many those are."""
    span: OpenSpan = carried[0]
    finished: cython.Py_ssize_t = 0
    index: cython.Py_ssize_t
    for index in range(count):
        step: JoinStep = (steps + spans.kinds[index])[span.row]
        start: int64_t = spans.starts[index]
        end: int64_t = spans.ends[index]
        # Where a span begins cannot be predicted, so masks stand in for branches.
        begins: int64_t = -cython.cast(int64_t, step.action == BEGIN)
        taken: int64_t = begins | -cython.cast(int64_t, step.action == EXTEND)
        _put(spans, finished, span.start, span.end, 0)
        finished += begins & (span.start >= 0)
        span.row = step.row
        span.start ^= (span.start ^ start) & begins
        span.end ^= (span.end ^ end) & taken
    if ends_text and span.start >= 0:
        _put(spans, finished, span.start, span.end, 0)
        finished += 1
    carried[0] = span
    return finished


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _put(
    spans: SpanArrays, slot: cython.Py_ssize_t, start: int64_t, end: int64_t, kind: cython.int
) -> cython.void:
    spans.starts[slot] = start
    spans.ends[slot] = end
    spans.kinds[slot] = kind


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _step_back(
    text: cython.pointer[cython.const[Text]], place: int64_t, characters: cython.int, limit: int64_t
) -> int64_t:
    for _ in range(characters):
        if place > limit:
            place = max(utf8.character_start(text, place - 1), limit)
    return place
