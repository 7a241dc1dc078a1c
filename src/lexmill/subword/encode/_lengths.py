"""Finds the long texts among many, at a cost that a batch of short ones does not notice."""

from typing import Any

from cython.cimports.lexmill.core._text import view_arrow
from cython.cimports.lexmill.core.typedefs import *


def longer_than(texts: Any, limit: int64_t) -> list[int]:
    """Rows of over `limit` characters in a list or tuple, or bytes in a `large_string` array."""
    rows: list[int] = []
    row: intp_t
    if isinstance(texts, (list, tuple)):
        for row, text in enumerate(texts):
            if isinstance(text, str) and len(text) > limit:
                rows.append(row)
    elif len(texts):
        offsets = view_arrow(texts).offsets
        for row in range(len(texts)):
            if offsets[row + 1] - offsets[row] > limit:
                rows.append(row)
    return rows
