"""CSV and TSV.

Arrow parses runs of regular rows. It lets a stray quote swallow the rows after it and cannot name
a line, so from the first irregular row to the end of its block the strict `csv` module takes over.
"""

import csv
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import pyarrow as pa
import pyarrow.csv
import regex

from lexmill.corpus.batches import Texts
from lexmill.corpus.blocks import MAX_ROW_BYTES, Block, check_row_size, line_blocks
from lexmill.corpus.formats.reading import Part, Reading
from lexmill.corpus.formats.table_layout import Layout, find_layout, is_filled

QUOTED_CELL = r'"[^"]*+(?:""[^"]*+)*+"'
SURE_BYTES = 1 << 20  # A reading that lasts this much longer than the other is the right one.
UNCLOSED = "a quote is opened and never closed"
STRAY_QUOTE = "a quoted cell does not end at a separator (if quotes are just text, use --no-quotes)"


class Row(NamedTuple):
    start: int  # The index of its first line.
    cells: list[str]
    problem: str | None


def parts(reading: Reading) -> Iterator[Part]:
    # The limit is the whole process's, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), 4 * MAX_ROW_BYTES))
    blocks = _checked_blocks(reading)
    for block in blocks:
        if layout := find_layout(block.text(), reading):
            first = _without_lines(block, layout.lines_above)
            yield from _Table(layout, reading).parts(chain([first], blocks))


def _checked_blocks(reading: Reading) -> Iterator[Block]:
    for block in line_blocks(reading.stream, reading.options.encoding):
        block.check()
        yield _without_lines(block, reading.options.skip_lines + 1 - block.line)


def _without_lines(block: Block, count: int) -> Block:
    if count <= 0:
        return block
    ends = block.line_ends()
    return block.after(ends[count - 1] + 1 if count <= len(ends) else len(block.data))


class _Table:
    def __init__(self, layout: Layout, reading: Reading) -> None:
        self.layout = layout
        self.reading = reading
        self.quotes = reading.options.quotes
        # Only tab-separated files are commonly written both with and without quoting.
        tabbed = layout.separator == "\t" or (layout.width == 1 and reading.format == "tsv")
        if self.quotes is None and not tabbed:
            self.quotes = True
        self.unfinished: Block | None = None

    def parts(self, blocks: Iterator[Block]) -> Iterator[Part]:
        held: list[bytes] = []
        for block in blocks:
            if self.unfinished:
                held.append(block.data)
                size = len(self.unfinished.data)
                check_row_size(block.source, self.unfinished.line, size)
                # Waiting until a long row has doubled keeps the time linear.
                if sum(map(len, held)) < size:
                    continue
                block, held = self._resumed(held), []
            yield from self._block_parts(block, last=False)
        if self.unfinished:
            yield from self._block_parts(self._resumed(held), last=True)

    def _resumed(self, held: list[bytes]) -> Block:
        start, self.unfinished = self.unfinished, None
        assert start is not None
        return Block(start.source, start.line, b"".join([start.data, *held]))

    def _block_parts(self, block: Block, last: bool) -> Iterator[Part]:
        if self.quotes is None and b'"' in block.data:
            self.quotes = self._is_quoted(block.data, last)
            if self.quotes is None:
                self.unfinished = block
                return
        regular = self._regular_rows(block.data, bool(self.quotes))
        end = regular.end() if regular else 0
        if regular:
            texts = self._by_arrow(block.data[:end])
            if block.line + len(texts) == block.lines_at(end):
                yield texts, range(block.line, block.line + len(texts))
            else:
                yield texts, block.lines_at(regular.starts("row"))
        if end < len(block.data):
            yield self._by_row(block.after(end), last)

    def _regular_rows(self, data: bytes, quotes: bool) -> "regex.Match[bytes] | None":
        """Match the leading rows that are filled, as wide as the header, and soundly quoted."""
        if self.layout.padded or data.startswith("\ufeff".encode()):
            return None
        mark = rf"\x{ord(self.layout.separator):02x}"
        cell = rf"[^{mark}\r\n]*+"
        if quotes:
            cell = rf'(?:{QUOTED_CELL}|(?!"){cell})'
        empty = rf'[ \t"{mark}]*+[\r\n]'
        row = rf"(?!{empty}){cell}(?:{mark}{cell}){{{self.layout.width - 1}}}(?:\r\n?+|\n)"
        return regex.match(f"(?P<row>{row})++".encode(), data, concurrent=True)

    def _by_arrow(self, data: bytes) -> Texts:
        names = [str(index) for index in range(self.layout.width)]
        wanted = names[self.layout.column]
        texts = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(
                column_names=names, use_threads=False, block_size=len(data) + 1
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self.layout.separator,
                quote_char='"' if self.quotes else False,
                newlines_in_values=True,
            ),
            pyarrow.csv.ConvertOptions(
                column_types={wanted: pa.large_string()}, include_columns=[wanted], check_utf8=False
            ),
        )[0]
        return texts.chunk(0) if texts.num_chunks == 1 else texts.combine_chunks()

    def _by_row(self, block: Block, last: bool) -> Part:
        lines = block.data.splitlines(keepends=True)
        texts, numbers = [], []
        for start, cells, problem in self._rows(lines, bool(self.quotes)):
            if problem == UNCLOSED and not last:
                self.unfinished = block.after(sum(map(len, lines[:start])))
                break
            if problem:
                self.reading.broken(block.line + start, problem)
            else:
                texts.append(cells[self.layout.column])
                numbers.append(block.line + start)
        return texts, numbers

    def _rows(self, lines: list[bytes], quotes: bool) -> Iterator[Row]:
        """The rows that are not empty. Bad quoting costs a row its first line only."""
        start = 0
        while start < len(lines):
            base = start
            reader = csv.reader(
                (lines[index].decode() for index in range(base, len(lines))),
                delimiter=self.layout.separator,
                quoting=csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE,
                skipinitialspace=self.layout.padded,
                strict=True,
            )
            try:
                for cells in reader:
                    # Alone on its line, "" is how a one-column table spells a missing value.
                    if any(map(is_filled, cells)) or (cells == [""] and self.layout.width == 1):
                        yield Row(start, cells, self._misfit(cells))
                    start = base + reader.line_num
            except csv.Error as error:
                yield Row(start, [], UNCLOSED if "end of data" in str(error) else STRAY_QUOTE)
                start += 1

    def _misfit(self, cells: list[str]) -> str | None:
        width = self.layout.width
        if len(cells) >= self.layout.min_cells and not any(map(is_filled, cells[width:])):
            return None
        count = f"{len(cells)} cell{'s' * (len(cells) > 1)}"
        return f"the row has {count} and the table {width}, separated by {self.layout.separator!r}"

    def _is_quoted(self, data: bytes, last: bool) -> bool | None:
        """Whether quotes wrap cells here, rather than being text; None if more must be seen."""
        plain = self._regular_rows(data, quotes=False)
        plain_end = plain.end() if plain else 0
        rest = data[plain_end:].splitlines(keepends=True)
        misfits = (row for row in self._rows(rest, quotes=False) if row.problem)
        any_misfit = next(misfits, None) is not None
        if not any_misfit:  # Each line is a whole row, unless there is only one column.
            lines = [line for line in data.splitlines() if line.strip()]
            marked = [line for line in lines if b'"' in line]
            cells = [cell.strip() for line in marked for cell in line.split(b"\t") if b'"' in cell]
            if all(map(regex.compile(QUOTED_CELL.encode()).fullmatch, cells)):
                return 2 * len(marked) > len(lines) or _needed_wrapping(cells, data)
            # A writer leaves no quote bare; only in one column may a cell span such lines.
            unwrapped = regex.sub(rf"(?m)^{QUOTED_CELL}".encode(), b"", data)
            if self.layout.width > 1 or regex.search(rb'(?m)^[^"\n]+"', unwrapped):
                return False
        quoted = self._regular_rows(data, quotes=True)
        if any_misfit and quoted and quoted.end() > plain_end + SURE_BYTES:
            return True
        rows = self._rows(data.splitlines(keepends=True), quotes=True)
        problems = [row.problem for row in rows if row.problem]
        if problems[:1] == [UNCLOSED] and not last:
            return None
        # The first misfit is already taken, so quoting must leave strictly fewer broken rows.
        return len(problems) <= sum(1 for _ in misfits)


def _needed_wrapping(cells: list[bytes], data: bytes) -> bool:
    """Whether a writer had cause to quote just these cells, which could also be quotations."""
    if any(b'""' in cell for cell in cells):
        return True
    # Excel wraps each cell that has a comma, even between tabs.
    commas = [cell.count(b",") for cell in cells]
    return all(commas) and sum(commas) == data.count(b",")
