"""Parquet: one column, a few megabytes at a time."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.parquet

from lexmill.corpus.batches import BATCH_BYTES, Batch
from lexmill.corpus.columns import without_nulls
from lexmill.corpus.extents import Extent
from lexmill.corpus.formats.context import Part, ReadContext
from lexmill.corpus.report import ReadError

BUFFER_BYTES = 1 << 20
# Stored sizes understate repeated texts and say nothing of skew, so no step is large in rows.
MAX_STEP_ROWS = 1024
FIRST_STEP_ROWS = 16
# A row group cannot be divided. Fewer than this many large ones would leave workers idle.
FEWEST_LARGE_GROUPS = 16
LARGE_GROUP_BYTES = 32 << 20


def parts(context: ReadContext) -> Iterator[Part]:
    with _table(context) as (table, file_size):
        yield from _column_parts(table, file_size, context)


def extents(context: ReadContext, start: int, size: int) -> Iterator[Extent]:
    """Runs of row groups."""
    with _table(context) as (table, file_size):
        sizes = [table.metadata.row_group(n).total_byte_size for n in range(table.num_row_groups)]
    total = sum(sizes)
    if not total or (len(sizes) < FEWEST_LARGE_GROUPS and max(sizes) > LARGE_GROUP_BYTES):
        return
    done, held = sum(sizes[:start]), 0
    for end, group_size in enumerate(sizes[start:], start + 1):
        done += group_size
        held += group_size
        if held >= size or end == len(sizes):
            yield Extent(start, end, file_size * done // total, is_last=end == len(sizes))
            start, held = end, 0


@contextlib.contextmanager
def _table(context: ReadContext) -> Iterator[tuple[Any, int]]:
    with _seekable(context) as file:
        try:
            table = pyarrow.parquet.ParquetFile(
                file,
                binary_type=pa.large_binary(),
                buffer_size=BUFFER_BYTES,
                pre_buffer=False,
                page_checksum_verification=True,
                arrow_extensions_enabled=False,
            )
            yield table, file.size()
        except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
            raise _damaged(context, repr(str(error).strip())) from error


def _damaged(context: ReadContext, cause: str) -> ReadError:
    return context.error(None, f"cannot be read as Parquet ({cause}). Copy or export it again.")


@contextlib.contextmanager
def _seekable(context: ReadContext) -> Iterator[Any]:
    """Parquet's index is at its end, so a pipe or a compressed file is first copied to disk."""
    stream = context.stream
    with contextlib.ExitStack() as stack:
        file = stream.file
        if stream.compressed or not file.seekable() or file.tell() != len(stream.head):
            file = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(stream, file, BUFFER_BYTES)
        yield pa.PythonFile(file, "r")


def _wanted(schema: Any, context: ReadContext) -> tuple[str, int]:
    """The column's name, by which Arrow picks it, and how many before it have the same."""
    fields = pa.schema(_flattened(schema, context.depth))
    number = context.column(fields.names)
    field = fields.field(number)
    if pa.types.is_nested(field.type):
        problem = f"the field {field.name!r} holds lists or records, not text."
        inner = f", such as {field.flatten()[0].name!r}" if pa.types.is_struct(field.type) else ""
        raise context.error(None, f"{problem} Pick another with --field{inner}.")
    return field.name, fields.names[:number].count(field.name)


def _column_parts(table: Any, file_size: int, context: ReadContext) -> Iterator[Part]:
    metadata = table.metadata
    name, namesakes_before = _wanted(table.schema_arrow, context)
    extent = context.extent
    groups = range(extent.start, extent.end) if extent else range(metadata.num_row_groups)
    counts = [metadata.row_group(index).num_rows for index in range(groups.stop)]
    if groups.stop == metadata.num_row_groups and sum(counts) != metadata.num_rows:
        raise _damaged(context, "its counts of rows disagree")
    row = 1 + sum(counts[: groups.start])
    step = FIRST_STEP_ROWS
    for index in groups:
        end = row + counts[index]
        fitting = BATCH_BYTES * counts[index] // max(metadata.row_group(index).total_byte_size, 1)
        most = min(max(fitting, 1), MAX_STEP_ROWS)
        for batch in table.iter_batches(min(step, most), [index], [name], use_threads=False):
            # Arrow reads out of order, so progress goes by rows.
            context.stream.position = (
                file_size * (row + len(batch) - 1) // max(metadata.num_rows, 1)
            )
            read = (_flattened(items, context.depth) for items in (batch.schema, batch.columns))
            namesakes = [cells for own, cells in zip(*read, strict=True) if own.name == name]
            texts, rows = _as_text(namesakes[namesakes_before], row, context)
            step = max(BATCH_BYTES * len(batch) // max(Batch(texts, []).size, 1), 1)
            table.reader.set_batch_size(min(step, most))
            yield texts, rows
            row += len(batch)
        if row != end:  # Arrow stops in silence where the pages do.
            raise _damaged(context, f"row group {index + 1} does not hold the rows that it lists")


def _flattened(items: Any, depth: int) -> list[Any]:
    """Fields or arrays, with those inside records, up to `depth` further in, in their place."""
    for _ in range(depth):
        inner = (item.flatten() if pa.types.is_struct(item.type) else [item] for item in items)
        items = [item for group in inner for item in group]
    return list(items)


def _as_text(cells: Any, first: int, context: ReadContext) -> Part:
    try:
        texts = cells if cells.type == pa.large_string() else cells.cast(pa.large_string())
        texts.validate(full=True)
    except pa.ArrowInvalid:
        return _decoded_singly(cells, first, context)
    return without_nulls(texts), range(first, first + len(texts))


def _decoded_singly(cells: Any, first: int, context: ReadContext) -> Part:
    texts, rows = [], []
    for row, cell in enumerate(cells.cast(pa.large_binary()).to_pylist(), first):
        try:
            texts.append((cell or b"").decode(context.options.encoding))
            rows.append(row)
        except UnicodeError:
            problem = (
                f"the bytes are not {context.options.encoding}; if they are text, see --encoding"
            )
            context.broken(row, problem, "row")
    return texts, rows
