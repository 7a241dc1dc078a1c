"""Cuts and joins a reader's spans in place; `compile/regrouping.py` builds the tables."""

import cython
from cython import bint, cast, pointer, void
from cython.cimports.lexmill.core import _utf8 as utf8
from cython.cimports.lexmill.core.structs import Text
from cython.cimports.lexmill.core.typedefs import *


def cut_spans(
    pieces: pointer[Piece], text: pointer[Text], spans: SpanArrays, first: intp_t, count: intp_t
) -> intp_t:
    """Replace the spans from `first` on by their pieces, and return the new count.

    There is room, because no piece is empty and a reader can hold a span for each character.
    """
    total = count
    index: intp_t
    for index in range(first, count):
        total += pieces[spans.kinds[index]].earlier
    slot = total
    for index in range(count - 1, first - 1, -1):
        piece = pieces + spans.kinds[index]
        start = spans.starts[index]
        end = spans.ends[index]
        while piece.earlier:
            cut = _step_back(text, end, piece.length, start)
            slot -= 1
            _put(spans, slot, cut, end, piece.kind)
            end = cut
            piece = pieces + piece.previous
        slot -= 1
        _put(spans, slot, start, end, piece.kind)
    return total


def join_spans(
    steps: pointer[JoinStep],
    carried: pointer[OpenSpan],
    spans: SpanArrays,
    count: intp_t,
    ends_text: bint,
) -> intp_t:
    """Replace the spans by the joined ones that they finish, and return how many those are."""
    span: OpenSpan = carried[0]
    finished: intp_t = 0
    index: intp_t
    for index in range(count):
        step: JoinStep = (steps + spans.kinds[index])[span.row]
        start = spans.starts[index]
        end = spans.ends[index]
        # Where a span begins cannot be predicted, so masks stand in for branches.
        begins = -cast(int64_t, step.action == BEGIN)
        taken = begins | -cast(int64_t, step.action == EXTEND)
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
def _put(spans: SpanArrays, slot: intp_t, start: int64_t, end: int64_t, kind: int_t) -> void:
    spans.starts[slot] = start
    spans.ends[slot] = end
    spans.kinds[slot] = kind


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _step_back(text: pointer[Text], place: int64_t, characters: int_t, limit: int64_t) -> int64_t:
    for _ in range(characters):
        if place > limit:
            place = max(utf8.character_start(text, place - 1), limit)
    return place
