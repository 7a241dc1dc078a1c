"""Lets Ctrl-C through to a kernel that runs for long."""

import cython
from cython import declare, pointer
from cython.cimports.cpython.exc import PyErr_CheckSignals
from cython.cimports.lexmill.core.typedefs import *

from lexmill.core.threads import stop_if_abandoned

# Tens of milliseconds of work. Taking the GIL from a busy thread can cost five.
WORK_BETWEEN_CHECKS = declare(intp_t, 1 << 23)


def check_signals(work_done: pointer[intp_t], work: intp_t) -> int_t:
    """Add to the caller's count of work, in steps of a few nanoseconds; at times, run handlers."""
    work_done[0] += work
    if work_done[0] >= WORK_BETWEEN_CHECKS:
        work_done[0] = 0
        with cython.gil:
            PyErr_CheckSignals()
            stop_if_abandoned()
    return 0
