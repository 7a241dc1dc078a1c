"""Rows of ids, as a shard holds them."""

import cython
from cython.cimports.lexmill.core.typedefs import *

Id = cython.fused_type(uint8_t, uint16_t, uint32_t)


def join_rows(
    ids: cython.const[uint32_t][::1],
    starts: cython.const[int64_t][::1],
    ends: cython.const[int64_t][::1],
    separator: uint32_t,
    out: Id[::1],
) -> None:
    """Fill `out` with each `ids[start:end]`, followed by the separator."""
    written: intp_t = 0
    row: intp_t
    index: intp_t
    with cython.nogil:
        for row in range(starts.shape[0]):
            start: intp_t = starts[row]
            length: intp_t = ends[row] - start
            for index in range(length):
                out[written + index] = ids[start + index]  # type: ignore[index]
            out[written + length] = separator  # type: ignore[index]
            written += length + 1
