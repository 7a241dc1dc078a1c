"""Padded arrays for a model, from the ids of texts or of pairs."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from lexmill.subword.batch import IdBatch
from lexmill.subword.frames import Part

Counts = NDArray[np.int64]


def padded(
    batches: list[IdBatch],
    template: tuple[Part, ...],
    max_length: int | None,
    pad_id: int | None,
    padding: Literal["longest", "max_length"],
    padding_side: Literal["left", "right"],
) -> dict[str, NDArray[np.int64]]:
    """`batches` holds the unframed ids of the texts, and perhaps those of their pairs."""
    kept = [batch.lengths for batch in batches]
    frame_size = sum(len(part.ids) for part in template)
    if max_length is not None:
        if max_length <= frame_size:
            raise ValueError(
                f"max_length={max_length} leaves no room for text beside the model's "
                f"{frame_size} special tokens; raise it"
            )
        kept = _shortened(kept, max_length - frame_size)
    rows = len(batches[0])
    sizes = [np.full(rows, len(p.ids)) if p.text is None else kept[p.text] for p in template]
    totals = np.sum(sizes, axis=0, dtype=np.int64)
    width = max_length if padding == "max_length" and max_length else int(totals.max(initial=0))
    if pad_id is None and (totals < width).any():
        raise ValueError("the tokenizer names no token to pad with; pass pad_id=")

    ids = np.full(rows * width, pad_id or 0, np.int64)
    types, mask = np.zeros((2, rows * width), np.int64)
    cursors = np.arange(rows) * width + (width - totals if padding_side == "left" else 0)
    for part, size in zip(template, sizes, strict=True):
        places = _runs(cursors, size)
        if part.text is None:
            ids[places] = np.tile(part.ids, rows)
        else:
            ids[places] = batches[part.text].ids[_runs(batches[part.text].offsets[:-1], size)]
        types[places] = part.type_id
        mask[places] = 1
        cursors += size
    arrays = {"input_ids": ids, "attention_mask": mask, "token_type_ids": types}
    return {name: array.reshape(rows, width) for name, array in arrays.items()}


def _runs(starts: Counts, sizes: Counts) -> Counts:
    """`range(start, start + size)` for each, end to end."""
    shifts: Counts = np.repeat(starts - (sizes.cumsum() - sizes), sizes)
    return shifts + np.arange(len(shifts))


def _shortened(lengths: list[Counts], room: int) -> list[Counts]:
    """Cut the longer of a pair first; if both must be cut, the odd token goes to the longer."""
    if len(lengths) == 1:
        return [np.minimum(lengths[0], room)]
    first, second = lengths
    shorter = np.minimum(np.minimum(first, second), room // 2)
    longer = np.minimum(np.maximum(first, second), room - shorter)
    return [np.where(first > second, longer, shorter), np.where(first > second, shorter, longer)]
