"""The rows of a block of CSV or TSV: quickly while they are regular, or strictly."""

import codecs
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from lexmill.corpus._search import has_byte, lines_outside_quotes
from lexmill.corpus.blocks import Block
from lexmill.corpus.columns import joined
from lexmill.corpus.formats.context import Part
from lexmill.corpus.formats.table_dialect import csv
from lexmill.corpus.formats.table_layout import Layout, is_filled

UNCLOSED = "a quote is opened and never closed"
STRAY_QUOTE = "a quoted cell does not end at a separator"
NO_ROWS: tuple[Part, int] = ([], []), 0


class Row(NamedTuple):
    start: int  # The index of its first line.
    cells: list[str]
    problem: str | None


def regular_rows(block: Block, layout: Layout) -> tuple[Part, int]:
    """The leading rows that are filled and soundly quoted, and their size in bytes.

    There are none if one of them is not as wide as the header.
    """
    dialect = layout.dialect
    if dialect.padded or (dialect.escape and has_byte(block.data, ord(dialect.escape))):
        return NO_ROWS
    # Arrow would drop a byte-order mark that is a cell's text.
    if bytes(block.data[: len(codecs.BOM_UTF8)]) == codecs.BOM_UTF8:
        return NO_ROWS
    line_ends = np.asarray(block.line_ends)
    last_lines: Any = np.arange(len(line_ends))
    if dialect.quote:
        marks = ord(dialect.separator), ord(dialect.quote)
        last_lines = np.asarray(lines_outside_quotes(block.data, block.line_ends, *marks))
    starts = np.append(0, line_ends[last_lines] + 1)
    if not (count := _filled_count(block, starts[:-1], layout)):
        return NO_ROWS
    size = int(starts[count])
    try:
        texts = _column(block.data[:size], layout)
    except pa.ArrowInvalid:
        return NO_ROWS
    return (texts, block.line + np.append(0, last_lines[: count - 1] + 1)), size


def strict_rows(block: Block, layout: Layout) -> Iterator[Row]:
    """The rows that are not empty. Bad quoting costs a row its first line only.

    Say that a row from line 1 fails on line 9. Lines 2 to 9 were entered inside a quoted cell, so
    any row that runs on into one of them fails in the same way. Lines 2 to 8 are thus tried alone,
    which keeps the time linear.
    """
    start = failed_on = 0
    failure = ""
    while block.start_of(start) < len(block.data):
        base, lines = start, block.lines(start)
        is_alone = start < failed_on
        reader = layout.dialect.reader(islice(lines, 1) if is_alone else lines, strict=True)
        try:
            for cells in reader:
                # Alone on its line, "" is how a one-column table spells a missing value.
                if any(map(is_filled, cells)) or (cells == [""] and layout.width == 1):
                    yield Row(start, cells, _width_problem(cells, layout))
                start = base + reader.line_num
        except csv.Error as error:
            problem = UNCLOSED if "end of data" in str(error) else STRAY_QUOTE
            if not is_alone:
                failure, failed_on = problem, base + reader.line_num - 1
            yield Row(start, [], failure if problem == UNCLOSED else problem)
            start += 1


def _filled_count(block: Block, starts: Any, layout: Layout) -> int:
    """The number of rows before the first that may be empty."""
    blanks = f" \t{layout.dialect.quote or ''}{layout.dialect.separator}"
    codes = np.frombuffer(block.data, np.uint8)
    first, second = codes.take(starts), codes.take(starts + 1, mode="clip")
    rows = np.flatnonzero(
        _among("\r\n", first) | _among(blanks, first) & _among(blanks + "\r\n", second)
    )
    is_empty = re.compile(rf"[{re.escape(blanks)}]*[\r\n]".encode()).match
    doubtful = zip(rows.tolist(), starts[rows].tolist(), strict=True)
    return next((row for row, start in doubtful if is_empty(block.data, start)), len(starts))


def _among(characters: str, codes: Any) -> Any:
    table = np.zeros(256, bool)
    table[list(characters.encode())] = True
    return table.take(codes)


def _column(data: memoryview, layout: Layout) -> Any:
    names = [str(index) for index in range(layout.width)]
    wanted = names[layout.column]
    texts = pyarrow.csv.read_csv(
        pa.BufferReader(data),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
        pyarrow.csv.ParseOptions(
            delimiter=layout.dialect.separator,
            quote_char=layout.dialect.quote or False,
            newlines_in_values=True,
        ),
        pyarrow.csv.ConvertOptions(
            column_types={wanted: pa.large_string()}, include_columns=[wanted], check_utf8=False
        ),
    )[0]
    return joined(texts)


def _width_problem(cells: list[str], layout: Layout) -> str | None:
    width = layout.width
    if len(cells) >= layout.min_cells and not any(map(is_filled, cells[width:])):
        return None
    count = f"{len(cells)} cell{'s' * (len(cells) > 1)}"
    return f"the row has {count} and the table {width}, separated by {layout.dialect.separator!r}"
