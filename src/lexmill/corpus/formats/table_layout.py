"""How a delimited file is laid out: its separator, its header, and where the data starts."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from lexmill.corpus.blocks import Block
from lexmill.corpus.formats.reading import Reading, folded, named

SEPARATORS = {"csv": ",;\t|", "tsv": "\t,;|"}
NO_SEPARATOR = "\x1f"  # In a table of one column, commas are part of the text.
SAMPLE_ROWS = 100
# Long rows are slow to sample, so after this many the sample also ends at a size.
FEWEST_SAMPLE_ROWS = 25
SAMPLE_BYTES = 1 << 17
TITLE_CELLS = 2  # As in "Exported,2024-05-01".
NUMBER = re.compile(r"[-+]?\d[\d.,:/ -]*")
NAME = re.compile(r"[^\W\d][\w.-]*")
USUAL_NAMES = frozenset(
    {"id", "text", "label", "body", "content", "message", "sentence", "review", "comment", "title"}
)
# One word heads a column if at least this many rows below it are nearly all phrases.
PHRASE_ROWS = 20
PHRASE_SHARE = 0.9


class Layout(NamedTuple):
    separator: str
    padded: bool  # A space follows every separator.
    lines_above: int  # Titles and the header.
    column: int
    min_cells: int  # Up to the last named column; unnamed ones after it may be left off.
    width: int


class Row(NamedTuple):
    end: int  # The count of lines up to and including it.
    cells: list[str]
    filled: int
    after_gap: bool  # An empty row comes before it.


class Sample(NamedTuple):
    """The first rows that are not empty, as one separator would cut them."""

    separator: str
    padded: bool
    rows: list[Row]


def find_layout(block: Block, reading: Reading) -> Layout | None:
    """The layout of a file that starts with `block`; None if that has only empty rows."""
    quotes = reading.options.quotes is not False
    samples = [_sample(block, separator, quotes) for separator in SEPARATORS[reading.format]]
    if not all(sample.rows for sample in samples):
        return None
    if reading.options.header is not False and isinstance(reading.field, str):
        headers = [(row, s) for s in samples if (row := _naming_row(s.rows, reading.field))]
        if headers:
            header, sample = max(headers, key=lambda pair: len(pair[0].cells))
            return _layout(sample, header, reading)
    # Between equals, a mark with a space after it is more likely punctuation.
    sample = max(samples, key=lambda sample: (_regularity(sample), not sample.padded))
    if not _regularity(sample):
        sample = _sample(block, NO_SEPARATOR, quotes)
        if not sample.rows:
            return None
    return _layout(sample, _unnamed_header(sample.rows, reading), reading)


def is_filled(cell: str) -> bool:
    return bool(cell.strip(" \t"))


def _layout(sample: Sample, header: Row | None, reading: Reading) -> Layout:
    if header is None:
        width = min_cells = _usual_width(sample.rows)[0]
        if not isinstance(reading.field, int) or not 1 <= reading.field <= width:
            problem = f"with no header, --field must be a column's number, from 1 to {width}."
            raise reading.error(None, problem)
        column = reading.field - 1
    else:
        advice = " If the header is further down, use --skip-lines."
        column = reading.column(header.cells, advice)
        width = len(header.cells)
        last_named = max(index for index, cell in enumerate(header.cells) if is_filled(cell))
        min_cells = max(column, last_named) + 1
    separator = sample.separator if width > 1 else NO_SEPARATOR
    return Layout(separator, sample.padded, header.end if header else 0, column, min_cells, width)


def _sample(block: Block, separator: str, quotes: bool) -> Sample:
    plain = _first_rows(block, separator, quotes, padded=False)
    if not any(cell.startswith(" ") for row in plain for cell in row.cells[1:2]):
        return Sample(separator, False, plain)
    spaced = _first_rows(block, separator, quotes, padded=True)
    width = _usual_width(spaced)[0]
    seconds = [row.cells[1] for row in plain if len(row.cells) >= width > 1]
    bare = [cell for cell in seconds if cell and not cell.startswith(" ")]
    # Those who type a space after each separator often leave it out before a quote.
    were_quoted = all(set(cell) & {separator, '"', "\n"} for cell in bare)
    padded = were_quoted and sum(cell.startswith(" ") for cell in seconds) >= min(2, len(plain))
    return Sample(separator, padded, spaced if padded else plain)


def _first_rows(block: Block, separator: str, quotes: bool, padded: bool) -> list[Row]:
    reader = csv.reader(
        block.lines(),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE,
        skipinitialspace=padded,
    )
    rows: list[Row] = []
    after_gap = False
    for cells in reader:
        if filled := sum(map(is_filled, cells)):
            rows.append(Row(reader.line_num, cells, filled, after_gap))
        after_gap = not filled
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


def _naming_row(rows: list[Row], field: str) -> Row | None:
    """The row that names the field, if only titles are above it: a cell of data may match too."""
    for index, row in enumerate(rows):
        if named(field, row.cells):
            following = rows[index + 1] if index + 1 < len(rows) else row
            if row.filled == 1 and following.filled > 1 and _heads(following, rows[index:], field):
                return following
            return row if _only_titles_above(rows, index) else None
    return None


def _heads(row: Row, rows: list[Row], field: str) -> bool:
    """Whether `row` is the header under a title that happens to be the field's name."""
    return bool(named(field, row.cells)) and all(len(r.cells) >= row.filled for r in rows[1:])


def _only_titles_above(rows: list[Row], index: int) -> bool:
    header = rows[index]
    fits = header.filled > 1 and len(header.cells) == _usual_width(rows[index + 1 :])[0]
    set_apart = False
    for below, row in pairwise(reversed(rows[: index + 1])):
        set_apart |= below.after_gap
        # A header over an index column also fills fewer cells than its rows, but starts empty.
        narrow = row.filled < header.filled and is_filled(row.cells[0])
        short = row.filled <= TITLE_CELLS and (narrow or set_apart)
        sparse = row.filled * 2 <= header.filled and header.filled > TITLE_CELLS
        sentence = _is_sentence(row) and not _is_sentence(header)
        if not (short or sparse or (fits and sentence)):
            return False
    return True


def _is_sentence(row: Row) -> bool:
    """Whether its separators are punctuation, as in "Monday, May 6, 2024"."""
    return len(row.cells) > 1 and all(cell.startswith(" ") for cell in row.cells[1:])


def _unnamed_header(rows: list[Row], reading: Reading) -> Row | None:
    """The header when no name points to it; None if the data starts at once."""
    if reading.options.header is False:
        return None
    width = _usual_width(rows)[0]
    # The first row to fill as many cells as most do, unless more than titles come before it.
    usual = Counter(row.filled for row in reversed(rows)).most_common(1)[0][0]
    full = (i for i, row in enumerate(rows) if row.filled >= usual and len(row.cells) >= width)
    index = next((i for i in full if not _is_sentence(rows[i])), 0)
    if not _only_titles_above(rows, index):
        index = 0
    if reading.options.header or isinstance(reading.field, str) or not 1 <= reading.field <= width:
        return rows[index]
    for start in sorted({0, index}):
        wide = len(rows[start].cells) >= max(usual, reading.field)
        if wide and _is_header(rows[start:], reading.field - 1):
            return rows[start]
    if _is_data(rows[index:]) and index == 0:
        return None
    raise reading.error(
        rows[index].end,
        "this may be a header or the first row of data. Say which with --header or --no-header "
        "(header= in Python), and pass over any titles with --skip-lines.",
    )


def _columns(rows: list[Row]) -> Iterator[tuple[str, list[str]]]:
    """Each cell of the first row, with the filled cells below it."""
    for index, top in enumerate(rows[0].cells):
        below = (cell.strip() for row in rows[1:] for cell in row.cells[index : index + 1])
        yield top.strip(), [cell for cell in below if cell]


def _is_header(rows: list[Row], column: int) -> bool:
    columns = list(_columns(rows))
    if any(top in below or NUMBER.fullmatch(top) for top, below in columns):
        return False
    for top, below in columns:
        over_numbers = top and len(below) > 1 and all(map(NUMBER.fullmatch, below))
        if over_numbers or folded(top) in USUAL_NAMES:
            return True
    below = columns[column][1]
    phrases = sum(" " in cell for cell in below)
    all_names = all(NAME.fullmatch(top) for top, _ in columns if top)
    return all_names and phrases >= max(PHRASE_ROWS, PHRASE_SHARE * len(below))


def _is_data(rows: list[Row]) -> bool:
    columns = list(_columns(rows))
    if any(folded(top) in USUAL_NAMES and top not in below for top, below in columns):
        return False
    return any(
        top in below or (NUMBER.fullmatch(top) and all(map(NUMBER.fullmatch, below)))
        for top, below in columns
    )
