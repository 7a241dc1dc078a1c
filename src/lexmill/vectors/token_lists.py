"""Documents that are already lists of tokens, as batches: all the tokens, and where rows end."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from lexmill.core._validation import first_invalid
from lexmill.core.batches import column_type, not_utf8, python_value, values_of
from lexmill.core.errors import InputError
from lexmill.wordtable._words import WordList

BATCH_TOKENS = 1 << 18


def is_token_column(documents: object) -> bool:
    """Whether this is an Arrow or Polars column of lists, such as `split_batch` returns."""
    kind = column_type(documents)
    return kind.startswith(("list", "large_list", "fixed_size_list", "array")) and "string" in kind


def token_batches(
    documents: Iterable[Any], first_row: int = 0, size: int | None = BATCH_TOKENS
) -> Iterator[tuple[WordList, Any]]:
    tokens: list[Any] = []
    row_ends: list[int] = []
    for row, document in enumerate(values_of(documents), first_row):
        listed = document if isinstance(document, list) else python_value(document, row)
        if listed is not None:
            if isinstance(listed, str | bytes) or not isinstance(listed, Iterable):
                raise InputError(
                    f"row {row} is of type {type(listed).__name__}, where lists of tokens are "
                    "expected; give every document as a text, or every one as a list"
                )
            tokens.extend(listed)
        row_ends.append(len(tokens))
        if size and len(tokens) + len(row_ends) >= size:
            yield _batch(tokens, row_ends, row)
            tokens, row_ends = [], []
    if row_ends:
        yield _batch(tokens, row_ends, row)


def _batch(tokens: list[Any], row_ends: list[int], last_row: int) -> tuple[WordList, Any]:
    try:
        return WordList.of(tokens), np.array(row_ends, np.int64)
    except TypeError:
        place, token = next(pair for pair in enumerate(tokens) if not isinstance(pair[1], str))
        row = last_row + 1 - sum(end > place for end in row_ends)
        raise InputError(
            f"row {row} has a token of type {type(token).__name__}; convert it with str()"
        ) from None


def arrow_token_batches(column: Any) -> Iterator[tuple[WordList, Any]]:
    import pyarrow as pa
    import pyarrow.compute as pc

    row = 0
    for chunk in [column] if isinstance(column, pa.Array) else pa.chunked_array(column).chunks:
        step = max(len(chunk) * BATCH_TOKENS // max(len(chunk.values), 1), 1)
        for start in range(0, len(chunk), step):
            lists = chunk[start : start + step]
            tokens = lists.flatten()
            if tokens.null_count or pa.types.is_nested(tokens.type):
                yield from token_batches(lists, row)
            else:
                lengths = pc.list_value_length(lists).fill_null(0)
                row_ends = np.cumsum(lengths.to_numpy(), dtype=np.int64)
                tokens = tokens.cast(pa.large_string())
                if (index := first_invalid(tokens)) >= 0:
                    raise not_utf8(row + int(row_ends.searchsorted(index, "right")))
                yield WordList.of(tokens), row_ends
            row += len(lists)
