"""Padded arrays for a model, from the ids of texts or of pairs."""

import functools
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexmill.core.errors import InputError
from lexmill.subword.encode.batch import IdBatch
from lexmill.subword.errors import TokenizerError
from lexmill.subword.formats.metadata import IDS, MASK, TYPES, Metadata
from lexmill.subword.postprocess._padding import Rows
from lexmill.subword.postprocess.templates import Template


def check_options(max_length: int | None, padding: str, padding_side: str) -> None:
    if padding not in ("longest", "max_length") or padding_side not in ("left", "right"):
        raise InputError(
            "padding must be 'longest' or 'max_length', and padding_side 'left' or 'right'"
        )
    if padding == "max_length" and max_length is None:
        raise InputError("padding='max_length' needs a length; pass max_length=")


def layout(metadata: Metadata, paired: bool, max_length: int | None) -> tuple[Any, int]:
    """The template as `Rows` reads it, and the number of ids that it leaves for the texts."""
    templates = metadata.definition.templates
    table, fixed = _as_table(templates.pair if paired else templates.single)
    if max_length is not None and max_length <= fixed:
        raise InputError(
            f"max_length={max_length} leaves no room for text beside the model's "
            f"{fixed} special tokens; raise it"
        )
    # A model without a limit gives its length as 1e30.
    return table, int(min(max_length or sys.maxsize, sys.maxsize)) - fixed


def padded(
    batches: list[IdBatch],
    table: Any,
    room: int,
    metadata: Metadata,
    max_length: int | None,
    pad_id: int | None,
    padding: str,
    padding_side: str,
) -> dict[str, NDArray[np.int64]]:
    """`batches` holds the ids of the texts, and perhaps of their pairs, without special tokens."""
    if len(batches[0]) != len(batches[-1]):
        raise InputError(
            f"there are {len(batches[0]):,} texts but {len(batches[1]):,} pairs; give each text one"
        )
    rows = Rows(batches, table, room)
    width = max_length if padding == "max_length" else rows.longest
    if pad_id is None and len(batches[0]) and rows.shortest < width:
        if fault := metadata.missing_file:
            raise TokenizerError(f"the padding token is unknown, so pass pad_id=, or mend {fault}")
        if (pad_id := metadata.pad_id) is None:
            raise InputError("the tokenizer names no token to pad with; pass pad_id=")
    ids, mask, types = rows.padded(width, pad_id or 0, padding_side == "left")
    others = {MASK: mask, TYPES: types}
    return {IDS: ids} | {name: others[name] for name in others if name in metadata.input_names}


@functools.lru_cache(maxsize=32)
def _as_table(template: Template) -> tuple[Any, int]:
    """The table, and the number of its fixed tokens."""
    rows = [
        (token, part.type_id)
        for part in template
        for token in (part.ids if part.text is None else [~part.text])
    ]
    return np.array(rows, np.int64).reshape(-1, 2), sum(token >= 0 for token, _ in rows)
