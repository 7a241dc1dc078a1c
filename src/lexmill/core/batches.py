"""Documents, in whatever container they come, as batches that kernels can read."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from lexmill.core._texts import Texts, take_strings
from lexmill.core._validation import first_invalid
from lexmill.core.errors import InputError
from lexmill.core.protocols import is_document_source

BATCH_SIZE = 1 << 20
# How many rows of a dictionary-encoded column are written out at a time.
DECODED_ROWS = 1 << 12


def text_batches(documents: Iterable[Any], size: int = BATCH_SIZE) -> Iterator[Texts]:
    """Batches of about `size` characters, from an iterable or an Arrow, pandas or Polars column.

    A missing value is an empty document. A `DocumentSource` has checked its own UTF-8.
    """
    row = 0
    checked = documents.text_columns() if is_document_source(documents) else None
    for column in [documents] if checked is None else checked:
        check_container(column)
        arrow = is_arrow_column(column)
        for source in _arrow_slices(column, size) if arrow else _lists(column, size, row):
            if arrow and checked is None and (index := first_invalid(source)) >= 0:
                raise not_utf8(row + index)
            yield Texts(source, row)
            row += len(source)


def not_utf8(row: int) -> InputError:
    return InputError(
        f"row {row} is not valid UTF-8; read the column as bytes and decode it with its own "
        "encoding, or remove the row"
    )


def values_of(column: Iterable[Any]) -> Iterable[Any]:
    """The column to go through value by value, with an error that names a row of invalid UTF-8."""
    if not is_arrow_column(column):
        return _naming_rows(column) if "str" in column_type(column) else column
    # Checked beforehand, since Polars panics at such a row.
    for _ in text_batches(column):
        pass
    return column


def _naming_rows(column: Iterable[Any]) -> Iterator[Any]:
    row = 0
    try:
        for value in column:
            yield value
            row += 1
    except UnicodeDecodeError:
        raise not_utf8(row) from None


def check_container(documents: object) -> None:
    if isinstance(documents, str | bytes):
        raise InputError("expected a list of documents, not one string; pass [text]")
    table = hasattr(documents, "columns") or len(getattr(documents, "shape", ())) > 1
    if table or isinstance(documents, Mapping):
        raise InputError(
            f"expected a list or one column of documents, not a {type(documents).__name__}; "
            "pick the column, as in table['text']"
        )


def column_type(documents: object) -> str:
    """What Arrow, pandas or Polars calls a column's type, in lower case; "" for no column."""
    return str(getattr(documents, "type", None) or getattr(documents, "dtype", "")).lower()


def is_arrow_column(documents: object) -> bool:
    """Whether this is a column whose texts can be read in Arrow's layout."""
    if not (hasattr(documents, "__arrow_c_stream__") or hasattr(documents, "__arrow_c_array__")):
        return False
    # Other types are gone through value by value, so that an error can name the row.
    kind = column_type(documents).removeprefix("dictionary<values=")
    texts = ("str", "large_string", "categorical", "enum")
    return kind.startswith(texts) and not kind.startswith("struct")


def python_value(value: Any, row: int) -> Any:
    """The value itself, out of an Arrow scalar; None for each library's way to say "missing"."""
    try:
        value = value.as_py() if hasattr(value, "as_py") else value
    except UnicodeDecodeError:
        raise not_utf8(row) from None
    pandas = sys.modules.get("pandas")
    missing = (pandas and value is pandas.NA) or (isinstance(value, float) and value != value)
    return None if missing else value


def _as_text(value: object, row: int) -> str:
    value = python_value(value, row)
    if value is None:
        return ""
    if isinstance(value, str):
        return value
    remedy = "decode it" if isinstance(value, bytes) else "convert it with str(), or remove it"
    raise InputError(f"row {row} is of type {type(value).__name__}, not text; {remedy}")


def _lists(documents: Iterable[Any], size: int, row: int) -> Iterator[list[str]]:
    remaining = iter(values_of(documents))
    while strings := take_strings(remaining, size, row, _as_text):
        yield strings
        row += len(strings)


def large_strings(column: Any) -> Iterator[Any]:
    import pyarrow as pa

    for chunk in [column] if isinstance(column, pa.Array) else pa.chunked_array(column).chunks:
        if pa.types.is_dictionary(chunk.type):
            entries = chunk.dictionary.cast(pa.large_string())
            for start in range(0, len(chunk), DECODED_ROWS):
                yield entries.take(chunk.indices[start : start + DECODED_ROWS])
        else:
            # A cast imports Arrow's compute module, even if it has nothing to do.
            yield chunk if chunk.type == pa.large_string() else chunk.cast(pa.large_string())


def _arrow_slices(column: Any, size: int) -> Iterator[Any]:
    import numpy as np

    for texts in large_strings(column):
        if texts.null_count:
            texts = texts.fill_null("")
        if not len(texts):
            continue
        offsets = np.frombuffer(texts.buffers()[1], np.int64, len(texts) + 1, texts.offset * 8)
        start = 0
        while start < len(texts):
            end = min(int(offsets.searchsorted(offsets[start] + size)), len(texts))
            yield texts[start:end]
            start = end
