"""Arrow's string arrays, by their buffers. Its conversions from Python would import pandas."""

import struct
from typing import Any

import numpy as np
import pyarrow as pa


def one_text(data: bytes | memoryview) -> Any:
    """An array of one string, which is neither copied nor checked."""
    buffers = [None, pa.py_buffer(struct.pack("2q", 0, len(data))), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_string(), 1, buffers)


def joined(chunks: Any) -> Any:
    return chunks.chunk(0) if chunks.num_chunks == 1 else chunks.combine_chunks()


def without_nulls(texts: Any) -> Any:
    return texts.fill_null(one_text(b"")[0]) if texts.null_count else texts


def offsets(texts: Any) -> Any:
    return np.frombuffer(texts.buffers()[1], np.int64, len(texts) + 1, 8 * texts.offset)
