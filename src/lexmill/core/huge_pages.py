"""Memory for hash tables, whose scattered reads are slow on ordinary pages."""

from typing import Any

import numpy as np

HUGE_PAGE = 1 << 21
CACHE_LINE = 64


def on_huge_pages(count: int, dtype: Any) -> Any:
    """An empty array that begins on a cache line, and lies wholly on huge pages if it is large.

    NumPy asks for them from 4 MB up, but gets them only for the aligned part of an array.
    """
    size = count * np.dtype(dtype).itemsize
    unit = HUGE_PAGE if size >= HUGE_PAGE // 8 else CACHE_LINE
    memory = np.empty(size + 2 * unit, np.uint8)
    start = -memory.__array_interface__["data"][0] % unit
    return memory[start : start + size].view(dtype)
