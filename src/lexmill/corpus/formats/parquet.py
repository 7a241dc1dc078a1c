"""Parquet: one column, a few megabytes at a time."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.parquet

from lexmill.corpus.batches import BATCH_BYTES
from lexmill.corpus.columns import without_nulls
from lexmill.corpus.extents import Extent
from lexmill.corpus.formats.reading import Part, Reading

BUFFER_BYTES = 1 << 20
# Stored sizes understate repeated texts and say nothing of skew, so no step is large in rows.
MAX_STEP_ROWS = 1024
# A row group cannot be divided. Fewer than this many large ones would leave workers idle.
FEWEST_LARGE_GROUPS = 16
LARGE_GROUP_BYTES = 32 << 20


def parts(reading: Reading) -> Iterator[Part]:
    with _table(reading) as (table, file_size):
        yield from _column_parts(table, file_size, reading)


def extents(reading: Reading, start: int, size: int) -> Iterator[Extent]:
    """Runs of row groups."""
    with _table(reading) as (table, file_size):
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
def _table(reading: Reading) -> Iterator[tuple[Any, int]]:
    with _seekable(reading) as file:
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
        except (pa.ArrowException, OSError) as error:
            problem = (
                f"cannot be read as Parquet ({str(error).strip()!r}). Copy or export it again."
            )
            raise reading.error(None, problem) from error


@contextlib.contextmanager
def _seekable(reading: Reading) -> Iterator[Any]:
    """Parquet's index is at its end, so a pipe or a compressed file is first copied to disk."""
    stream = reading.stream
    with contextlib.ExitStack() as stack:
        file = stream.file
        if stream.compressed or not file.seekable() or file.tell() != len(stream.head):
            file = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(stream, file, BUFFER_BYTES)
        yield pa.PythonFile(file, "r")


def _column_parts(table: Any, file_size: int, reading: Reading) -> Iterator[Part]:
    metadata = table.metadata
    fields = pa.schema(_flattened(table.schema_arrow, reading.depth))
    number = reading.column(fields.names)
    field = fields.field(number)
    if pa.types.is_nested(field.type):
        problem = f"the field {field.name!r} holds lists or records, not text."
        inner = f", such as {field.flatten()[0].name!r}" * pa.types.is_struct(field.type)
        raise reading.error(None, f"{problem} Pick another with --field{inner}.")
    # Arrow picks columns by name, and several may have the same.
    namesakes_before = fields.names[:number].count(field.name)
    extent = reading.extent
    groups = range(extent.start, extent.end) if extent else range(metadata.num_row_groups)
    row = 1 + sum(metadata.row_group(index).num_rows for index in range(groups.start))
    for index in groups:
        group = metadata.row_group(index)
        fitting = BATCH_BYTES * group.num_rows // max(group.total_byte_size, 1)
        step = min(max(fitting, 1), MAX_STEP_ROWS)
        for batch in table.iter_batches(step, [index], [field.name], use_threads=False):
            # Arrow reads out of order, so progress goes by rows.
            reading.stream.position = file_size * (row + len(batch) - 1) // metadata.num_rows
            read = (_flattened(items, reading.depth) for items in (batch.schema, batch.columns))
            namesakes = [cells for own, cells in zip(*read, strict=True) if own.name == field.name]
            yield _as_text(namesakes[namesakes_before], row, reading)
            row += len(batch)


def _flattened(items: Any, depth: int) -> list[Any]:
    """Fields or arrays, with those inside records, up to `depth` further in, in their place."""
    for _ in range(depth):
        inner = (item.flatten() if pa.types.is_struct(item.type) else [item] for item in items)
        items = [item for group in inner for item in group]
    return list(items)


def _as_text(cells: Any, first: int, reading: Reading) -> Part:
    try:
        texts = cells if cells.type == pa.large_string() else cells.cast(pa.large_string())
        texts.validate(full=True)
    except pa.ArrowInvalid:
        return _decoded_singly(cells, first, reading)
    return without_nulls(texts), range(first, first + len(texts))


def _decoded_singly(cells: Any, first: int, reading: Reading) -> Part:
    texts, rows = [], []
    for row, cell in enumerate(cells.cast(pa.large_binary()).to_pylist(), first):
        try:
            texts.append((cell or b"").decode(reading.options.encoding))
            rows.append(row)
        except UnicodeError:
            problem = (
                f"the bytes are not {reading.options.encoding}; if they are text, see --encoding"
            )
            reading.broken(row, problem, "row")
    return texts, rows
