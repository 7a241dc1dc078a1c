"""Which documents are kept for validation.

Only a document's own text decides, so that copies of it all fall on one side, whatever the order
of the inputs, the tokenizer or the machine. Changing anything here changes users' splits.
"""

import zlib
from itertools import pairwise
from typing import Any

import numpy as np

from lexmill.corpus.batches import Texts

# Less than any first fragment holds.
HASHED_BYTES = 1 << 18


def is_validation(texts: Texts, share: float) -> Any:
    if isinstance(texts, list):
        heads: Any = (text[:HASHED_BYTES].encode(errors="surrogatepass") for text in texts)
    else:
        from lexmill.corpus.columns import offsets

        view = memoryview(texts.buffers()[2] or b"")
        heads = (view[start:end] for start, end in pairwise(offsets(texts).tolist()))
    codes = np.fromiter((zlib.crc32(head[:HASHED_BYTES]) for head in heads), np.uint32, len(texts))
    return _mixed(codes) < share * 2.0**32


def _mixed(codes: Any) -> Any:
    """MurmurHash3's last step: a CRC is linear, so texts that are alike would fall in patterns."""
    codes = (codes ^ np.uint32(0x9E3779B9)) ^ (codes >> 16)
    codes *= np.uint32(0x85EBCA6B)
    codes ^= codes >> 13
    codes *= np.uint32(0xC2B2AE35)
    return codes ^ (codes >> 16)
