"""Documents that are already lists of tokens, as batches: all the tokens, and where rows end."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from lexmill.scanner.batches import column_type, python_value
from lexmill.vocabulary.kernels.words import WordList

BATCH_TOKENS = 1 << 18


def is_token_column(documents: object) -> bool:
    """Whether this is an Arrow or Polars column of lists, such as `split_batch` returns."""
    kind = column_type(documents)
    return kind.startswith(("list", "large_list")) and "string" in kind


def token_batches(
    documents: Iterable[Any], first_row: int = 0, size: int | None = BATCH_TOKENS
) -> Iterator[tuple[WordList, Any]]:
    tokens: list[Any] = []
    row_ends: list[int] = []
    for row, document in enumerate(documents, first_row):
        listed = document if isinstance(document, list) else python_value(document)
        if listed is not None:
            if isinstance(listed, str | bytes) or not isinstance(listed, Iterable):
                raise ValueError(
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
        raise ValueError(
            f"row {row} has a token of type {type(token).__name__}; convert it with str()"
        ) from None


def arrow_token_batches(column: Any) -> Iterator[tuple[WordList, Any]]:
    import pyarrow as pa

    row = 0
    for chunk in [column] if isinstance(column, pa.Array) else pa.chunked_array(column).chunks:
        step = max(len(chunk) * BATCH_TOKENS // max(len(chunk.values), 1), 1)
        for start in range(0, len(chunk), step):
            lists = chunk[start : start + step]
            tokens = lists.flatten()
            if tokens.null_count or pa.types.is_nested(tokens.type):
                yield from token_batches(lists, row)
            else:
                row_ends = np.cumsum(lists.value_lengths().fill_null(0).to_numpy(), dtype=np.int64)
                yield WordList.of(tokens.cast(pa.large_string())), row_ends
            row += len(lists)
