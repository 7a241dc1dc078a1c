"""Padded arrays for a model, from the ids of texts or of pairs."""

import functools
import sys
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from lexmill.core.errors import InputError
from lexmill.subword.encode.batch import IdBatch
from lexmill.subword.postprocess._padding import Rows
from lexmill.subword.postprocess.templates import Part


def padded(
    batches: list[IdBatch],
    template: tuple[Part, ...],
    max_length: int | None,
    pad_id: int | None,
    padding: Literal["longest", "max_length"],
    padding_side: Literal["left", "right"],
) -> dict[str, NDArray[np.int64]]:
    """`batches` holds the unframed ids of the texts, and perhaps those of their pairs."""
    if len(batches[0]) != len(batches[-1]):
        raise InputError(
            f"there are {len(batches[0]):,} texts but {len(batches[1]):,} pairs; give each text one"
        )
    table, frame_size = _as_table(template)
    if max_length is not None and max_length <= frame_size:
        raise InputError(
            f"max_length={max_length} leaves no room for text beside the model's "
            f"{frame_size} special tokens; raise it"
        )
    # A model without a limit gives its length as 1e30.
    rows = Rows(batches, table, min(max_length or sys.maxsize, sys.maxsize) - frame_size)
    width = max_length if padding == "max_length" else rows.longest
    if pad_id is None and len(batches[0]) and rows.shortest < width:
        raise InputError("the tokenizer names no token to pad with; pass pad_id=")
    ids, mask, types = rows.padded(width, pad_id or 0, padding_side == "left")
    return {"input_ids": ids, "attention_mask": mask, "token_type_ids": types}


@functools.lru_cache(maxsize=32)
def _as_table(template: tuple[Part, ...]) -> tuple[Any, int]:
    """The template as `Rows` reads it, and the number of its fixed tokens."""
    rows = [
        (token, part.type_id)
        for part in template
        for token in (part.ids if part.text is None else [~part.text])
    ]
    return np.array(rows, np.int64).reshape(-1, 2), sum(token >= 0 for token, _ in rows)
