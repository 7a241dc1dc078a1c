"""How a delimited file is laid out: its separator, its header, and where the data starts.

No row is dropped on a guess. A row is the header only if it names the field, the caller says so,
or it is made of usual names alone. Where it may be data, an error asks.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from lexmill.corpus.blocks import Block
from lexmill.corpus.formats.context import ReadContext, folded, named
from lexmill.corpus.formats.table_dialect import NO_SEPARATOR, SEPARATORS, Dialect

SAMPLE_ROWS = 100
# Long rows are slow to sample, so after this many the sample also ends at a size.
FEWEST_SAMPLE_ROWS = 25
SAMPLE_BYTES = 1 << 17
TITLE_CELLS = 2  # As in "Exported,2024-05-01".
NUMBER = re.compile(r"[-+]?\d[\d.,:/ -]*")
YEAR = re.compile(r"(19|20)\d\d")  # A number, and yet a common name for a column.
ID_NAME = re.compile(r".*(id|idx|index|number)|n[or]?\.?|num|row|key|#", re.I)
USUAL_NAMES = frozenset(
    {"id", "text", "label", "body", "content", "message", "sentence", "review", "comment", "title"}
)


class Layout(NamedTuple):
    dialect: Dialect
    titles: int
    lines_above: int  # Those of the titles and the header.
    column: int
    min_cells: int  # Up to the last named column; unnamed ones after it may be left off.
    width: int


class Row(NamedTuple):
    end: int  # The count of lines up to and including it.
    cells: list[str]
    filled: int


class Sample(NamedTuple):
    """The first rows that are not empty, as one separator would cut them."""

    dialect: Dialect
    rows: list[Row]


def find_layout(block: Block, context: ReadContext) -> Layout | None:
    """The layout of a file that starts with `block`; None if that has only empty rows."""
    dialects = [Dialect.of(separator, context.options) for separator in SEPARATORS[context.format]]
    samples = [_sample(block, dialect) for dialect in dialects]
    if not all(sample.rows for sample in samples):
        return None
    if context.options.header is not False and isinstance(context.field, str):
        headers = ((sample, _naming_row(sample.rows, context.field)) for sample in samples)
        layouts = [_layout(block, s, index, context) for s, index in headers if index is not None]
        if layouts:
            return max(layouts, key=lambda layout: layout.width)
    # Between equals, a mark with a space after it is more likely punctuation.
    sample = max(samples, key=lambda sample: (_regularity(sample), not sample.dialect.padded))
    if not _regularity(sample):
        sample = _sample(block, Dialect.of(NO_SEPARATOR, context.options))
        if not sample.rows:
            return None
    if (index := _unnamed_header(sample.rows, context)) is None:
        return _headless_layout(sample, context)
    return _layout(block, sample, index, context)


def is_filled(cell: str) -> bool:
    return bool(cell.strip(" \t"))


def _layout(block: Block, sample: Sample, index: int, context: ReadContext) -> Layout:
    """With the header at this index."""
    dialect, header = sample.dialect, sample.rows[index]
    advice = dialect.advice(dialect.separator.join(header.cells))
    rows = (row for row in sample.rows[index + 1 :] if named(str(context.field), row.cells))
    if later := next(rows, None):
        line = block.line + later.end - 1
        advice = (
            f"If line {line} is the header, and no data above it, give --skip-lines {line - 1}."
        )
    advice = advice or "If the header is further down, use --skip-lines."
    column = context.column(header.cells, f" {advice}")
    last_named = max(number for number, cell in enumerate(header.cells) if is_filled(cell))
    shift = int(_has_row_names(block, dialect, sample.rows[index:]))
    width = len(header.cells) + shift
    if width == 1:
        dialect = dialect._replace(separator=NO_SEPARATOR)
    min_cells = max(column, last_named) + 1 + shift
    return Layout(dialect, index, header.end, column + shift, min_cells, width)


def _headless_layout(sample: Sample, context: ReadContext) -> Layout:
    width = _usual_width(sample.rows)[0]
    if not isinstance(context.field, int) or not 1 <= context.field <= width:
        problem = f"with no header, --field must be a column's number, from 1 to {width}."
        raise context.error(None, problem)
    # With no header to set the width, a separator inside apostrophes would cut texts unnoticed.
    cells = [row.cells[context.field - 1] for row in sample.rows if len(row.cells) == width]
    is_cut = all(cell.startswith("'") != cell.endswith("'") for cell in cells)
    if is_cut and context.options.quote is None and context.options.quotes is None:
        first = sample.rows[0]
        if advice := sample.dialect.advice(sample.dialect.separator.join(first.cells)):
            raise context.error(
                first.end, f"a cell may be cut in two. {advice} Else give --quotes."
            )
    return Layout(sample.dialect, 0, 0, context.field - 1, width, width)


def _has_row_names(block: Block, dialect: Dialect, rows: list[Row]) -> bool:
    """Whether each row opens with a name for which the header has no cell, as R writes them.

    A header that lacks its last name looks much the same, and so does a bare comma in every text.
    So the header and the names must be quoted, or else the names be R's own numbers.
    """
    header, *body = rows
    if not body or any(len(row.cells) != len(header.cells) + 1 for row in body):
        return False
    names = {row.cells[0] for row in body}
    is_quoted = all(line.startswith('"') for line in islice(block.lines(header.end - 1), 2))
    are_numbers = all(map(str.isdecimal, names)) and not ID_NAME.fullmatch(header.cells[0].strip())
    return (
        (is_quoted or (are_numbers and dialect.separator == "\t"))
        and len(names) == len(body)
        and 2 * sum(is_filled(row.cells[-1]) for row in body) > len(body)
    )


def _sample(block: Block, dialect: Dialect) -> Sample:
    plain = Sample(dialect, _first_rows(block, dialect))
    if not any(cell.startswith(" ") for row in plain.rows for cell in row.cells[1:2]):
        return plain
    spaced = Sample(padded := dialect._replace(padded=True), _first_rows(block, padded))
    width = _usual_width(spaced.rows)[0]
    seconds = [row.cells[1] for row in plain.rows if len(row.cells) >= width > 1]
    bare = [cell for cell in seconds if cell and not cell.startswith(" ")]
    # Those who type a space after each separator often leave it out before a quote.
    were_quoted = all(set(cell) & {dialect.separator, dialect.quote, "\n"} for cell in bare)
    is_padded = sum(cell.startswith(" ") for cell in seconds) >= min(2, len(plain.rows))
    return spaced if were_quoted and is_padded else plain


def _first_rows(block: Block, dialect: Dialect) -> list[Row]:
    reader = dialect.reader(block.lines())
    rows: list[Row] = []
    for cells in reader:
        if filled := sum(map(is_filled, cells)):
            rows.append(Row(reader.line_num, cells, filled))
        is_long = block.start_of(reader.line_num) > SAMPLE_BYTES
        if len(rows) >= (FEWEST_SAMPLE_ROWS if is_long else SAMPLE_ROWS):
            break
    return rows


def _usual_width(rows: list[Row]) -> tuple[int, int]:
    """The commonest number of cells, the larger on a tie, and how many rows have it."""
    counts = Counter(len(row.cells) for row in rows)
    return max(counts.items(), key=lambda item: item[::-1], default=(0, 0))


def _regularity(sample: Sample) -> int:
    width, count = _usual_width(sample.rows)
    return count if width > 1 else 0


def _naming_row(rows: list[Row], field: str) -> int | None:
    """The row that names the field, if only titles are above it: a cell of data may match too."""
    index = next((index for index, row in enumerate(rows) if named(field, row.cells)), None)
    if index is None:
        return None
    if rows[index].filled == 1 and _heads(rows[index + 1 :], field):
        index += 1
    return index if _only_titles_above(rows, index) else None


def _heads(rows: list[Row], field: str) -> bool:
    """Whether the first is a header, under a title that happens to be the field's name."""
    if not rows or rows[0].filled == 1 or _is_sentence(rows[0]):
        return False
    return bool(named(field, rows[0].cells)) and all(len(r.cells) >= rows[0].filled for r in rows)


def _only_titles_above(rows: list[Row], index: int) -> bool:
    """A row that is as full as the header could be data, and so could a header like its rows."""
    header = rows[index]
    fits = header.filled > 1 and len(header.cells) == _usual_width(rows[index + 1 :])[0]
    for row in rows[:index]:
        # A header over an index column also fills fewer cells than its rows, but starts empty.
        short = row.filled <= TITLE_CELLS and row.filled < header.filled and is_filled(row.cells[0])
        sparse = row.filled * 2 <= header.filled and header.filled > TITLE_CELLS
        sentence = _is_sentence(row) and not _is_sentence(header)
        if not (short or sparse or (fits and sentence)):
            return False
    # A title that is padded to the table's width is also a sound row of it.
    padded = [row for row in rows[:index] if len(row.cells) >= len(header.cells)]
    if padded and _is_data([*rows[index:], *padded]):
        return False
    return all(row.filled == 1 for row in padded) or _header_signs(rows[index:]) > 1


def _is_sentence(row: Row) -> bool:
    """Whether its separators are punctuation, as in "Monday, May 6, 2024"."""
    return len(row.cells) > 1 and all(cell.startswith(" ") for cell in row.cells[1:])


def _unnamed_header(rows: list[Row], context: ReadContext) -> int | None:
    """The header when no name points to it; None if the data starts at once."""
    if context.options.header is False:
        return None
    width = _usual_width(rows)[0]
    # The first row to fill as many cells as most do, unless more than titles come before it.
    usual = Counter(row.filled for row in reversed(rows)).most_common(1)[0][0]
    full = (i for i, row in enumerate(rows) if row.filled >= usual and len(row.cells) >= width)
    index = next((i for i in full if not _is_sentence(rows[i])), 0)
    if not _only_titles_above(rows, index):
        index = 0
    if isinstance(context.field, str) or not 1 <= context.field <= width:
        return index  # For the error that lists its fields.
    for start in (0, index):
        if _is_usual_header(rows[start:]):
            return start
    is_set_apart = index and rows[index].end > rows[index - 1].end + 1
    if context.options.header and is_set_apart and not _is_data(rows[index:]):
        return index
    if index:
        raise context.error(
            rows[0].end,
            "this may be a title, the header or data. Give the number of lines above the data "
            "with --skip-lines, and add --no-header (skip_lines= and header=False in Python).",
        )
    if context.options.header:
        return 0
    if _is_data(rows) and not _header_signs(rows):
        return None
    raise context.error(
        rows[0].end,
        "this may be a header or the first row of data. Say which with --header or --no-header "
        "(header= in Python), and pass over any titles with --skip-lines.",
    )


def _columns(rows: list[Row]) -> Iterator[tuple[str, list[str]]]:
    """Each filled cell of the first row, with the filled cells below it."""
    for index, top in enumerate(rows[0].cells):
        below = (cell.strip() for row in rows[1:] for cell in row.cells[index : index + 1])
        if is_filled(top):
            yield top.strip(), [cell for cell in below if cell]


def _is_usual_header(rows: list[Row]) -> bool:
    names = [folded(top) in USUAL_NAMES and top not in below for top, below in _columns(rows)]
    return len(names) > 1 and all(names)


def _is_data(rows: list[Row]) -> bool:
    """Whether the first row is like those below: a cell recurs, or is a number above numbers."""
    if any(row.cells == rows[0].cells for row in rows[1:]):
        return False  # Files that were joined end to end repeat their header.
    return any(
        top in below or (all(map(NUMBER.fullmatch, [top, *below])) and not YEAR.fullmatch(top))
        for top, below in _columns(rows)
    )


def _header_signs(rows: list[Row]) -> int:
    """Usual names, words above numbers, numbers above words, and a blank above an index."""
    return (not is_filled(rows[0].cells[0])) + sum(
        (folded(top) in USUAL_NAMES and top not in below)
        or {bool(NUMBER.fullmatch(cell)) for cell in below} == {not NUMBER.fullmatch(top)}
        for top, below in _columns(rows)
    )
