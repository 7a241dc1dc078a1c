"""Splits many texts into one Arrow list array."""

import functools
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa

from lexmill.core.batches import text_batches
from lexmill.core.threads import map_in_order
from lexmill.scanner import Scanner
from lexmill.scanner.run._arrays import split_texts

MAX_SMALL_BYTES = 2**31 - 1


def split_column(scanner: Scanner, texts: Iterable[Any], threads: int | None) -> pa.Array:
    """`list<string>`, or `large_list<large_string>` when the tokens pass 2 GiB."""
    work = functools.partial(split_texts, scanner.tables)
    parts = list(map_in_order(work, text_batches(texts), threads))
    size = sum(len(data) for _, _, data in parts)
    small = size <= MAX_SMALL_BYTES
    dtype = np.int32 if small else np.int64
    rows = _joined_offsets([row_ends for row_ends, _, _ in parts], dtype)
    offsets = _joined_offsets([token_ends for _, token_ends, _ in parts], dtype)
    data = np.concatenate([np.empty(0, np.uint8), *(data for _, _, data in parts)])
    strings = pa.StringArray if small else pa.LargeStringArray
    lists = pa.ListArray if small else pa.LargeListArray
    tokens = strings.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(data))
    kind = (pa.list_ if small else pa.large_list)(tokens.type)
    return lists.from_buffers(kind, len(rows) - 1, [None, pa.py_buffer(rows)], children=[tokens])


def _joined_offsets(parts: list[Any], dtype: Any) -> Any:
    """One array of offsets from several, each of which begins at 0."""
    joined = np.zeros(sum(len(part) - 1 for part in parts) + 1, dtype)
    start = 0
    for part in parts:
        end = start + len(part) - 1
        np.add(part[1:], joined[start], out=joined[start + 1 : end + 1], casting="unsafe")
        start = end
    return joined
