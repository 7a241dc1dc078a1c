"""Collects the spans of a lexer with modes or indentation in arrays."""

from typing import Any

import cython
from cython.cimports.lexmill.lexer.kernels.feed import Feed
from cython.cimports.lexmill.lexer.kernels.layout import FAULT
from cython.cimports.lexmill.lexer.kernels.plan import Plan
from cython.cimports.lexmill.scanner.kernels.buffer import Buffer, int32_buffer, int64_buffer
from cython.cimports.lexmill.scanner.kernels.text import view
from cython.cimports.libc.stdint import int32_t


def scan(plan: Plan, text: object, file: object, lenient: cython.bint) -> tuple[Any, Any, Any]:
    """Kinds, starts and ends."""
    capacity: cython.Py_ssize_t = view(text).length // 2 + 2
    feed: Feed = Feed.__new__(Feed)
    feed.begin(plan, text, file, lenient)
    kinds: Buffer = int32_buffer(capacity)
    starts: Buffer = int64_buffer(capacity)
    ends: Buffer = int64_buffer(capacity)
    with cython.nogil:
        while feed.read():
            if feed.batch.may_have_faults:
                _settle_faults(feed)
            kinds.append(feed.batch.kinds, feed.batch.count)
            starts.append(feed.batch.starts, feed.batch.count)
            ends.append(feed.batch.ends, feed.batch.count)
    return kinds.finish(), starts.finish(), ends.finish()


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def _settle_faults(feed: Feed) -> cython.int:
    """Raise at a fault, or give it the id of ERROR."""
    index: cython.Py_ssize_t
    for index in range(feed.batch.count):
        kind: int32_t = feed.batch.kinds[index]
        if feed.plan.handling[kind] == FAULT:
            if feed.is_fatal(kind):
                with cython.gil:
                    raise feed.error(kind, feed.batch.starts[index], feed.batch.ends[index])
            feed.batch.kinds[index] = feed.plan.error
    return 0
