"""Lets a Dask worker reuse freed memory for as long as a job of ours is on it.

Dask starts its workers with glibc told to hand memory back at once, so that the pages of each block
of text, and of Arrow's scratch, would be faulted anew. That takes a quarter of a job's time.
"""

import ctypes
import os
import platform
import threading
import weakref
from typing import Any

# By mallopt's number: the variable that sets it, and the most that glibc would choose by itself.
THRESHOLDS = {-1: ("MALLOC_TRIM_THRESHOLD_", 64 << 20), -3: ("MALLOC_MMAP_THRESHOLD_", 32 << 20)}
GLIBC_DEFAULT = 128 << 10

_lock = threading.RLock()
_leases = 0


class Lease:
    """The worker's own settings return when the last of these is dropped."""

    def __init__(self) -> None:
        # Without the variable glibc adapts by itself, which no call could make it do again.
        if "MALLOC_TRIM_THRESHOLD_" in os.environ and platform.libc_ver()[0] == "glibc":
            _count(1)
            weakref.finalize(self, _count, -1)

    def __reduce__(self) -> tuple[Any, ...]:
        return Lease, ()


def _count(change: int) -> None:
    global _leases
    libc = ctypes.CDLL(None)
    with _lock:
        _leases += change
        for option, (variable, raised) in THRESHOLDS.items():
            libc.mallopt(
                option, raised if _leases else int(os.environ.get(variable, GLIBC_DEFAULT))
            )
        if not _leases:
            libc.malloc_trim(0)
