"""Whether the quotes in a tab-separated file wrap cells, or are just text."""

import re
from bisect import bisect_left

from lexmill.corpus.blocks import Block
from lexmill.corpus.formats.table_layout import Layout
from lexmill.corpus.formats.table_rows import UNCLOSED, regular_rows, strict_rows

QUOTED_CELL = rb'"[^"]*+(?:""[^"]*+)*+"'
ESCAPED_CELL = re.compile(rb'(?:^|\t)"[^"\\]*+(?:\\.[^"\\]*+)++"(?:\t|\r?$)', re.M | re.DOTALL)
SURE_BYTES = 1 << 20  # A reading that lasts this much longer than the other is the right one.


def is_quoted(block: Block, layout: Layout, is_last: bool) -> bool | None:
    """None if more must be seen."""
    plain = without_quotes(layout)
    rest = block.after(regular_rows(block, plain)[1])
    uneven_rows = (row for row in strict_rows(rest, plain) if row.problem)
    if first := next(uneven_rows, None):
        plain_size = len(block.data) - len(rest.data) + rest.start_of(first.start)
        if regular_rows(block, layout)[1] > plain_size + SURE_BYTES:
            return True
    elif (verdict := _by_whole_lines(bytes(block.data), layout)) is not None:
        return verdict
    problems = [row.problem for row in strict_rows(block, layout) if row.problem]
    if problems[:1] == [UNCLOSED] and not is_last:
        return None
    # The first misfit is already taken, so quoting must leave strictly fewer broken rows.
    return len(problems) <= sum(1 for _ in uneven_rows)


def line_with_escapes(block: Block) -> int | None:
    """The index of the first line with a cell such as "say \\"hi\\"", which needs --escape."""
    data = bytes(block.data)
    cells = ESCAPED_CELL.finditer(data) if b'\\"' in data else ()
    start = next((cell.start() for cell in cells if b'\\"' in cell[0]), None)
    return None if start is None else bisect_left(block.line_ends, start)


def without_quotes(layout: Layout) -> Layout:
    return layout._replace(dialect=layout.dialect._replace(quote=None))


def _by_whole_lines(data: bytes, layout: Layout) -> bool | None:
    """Each line is a whole row, unless there is only one column."""
    lines = [line for line in data.splitlines() if line.strip()]
    marked = [line for line in lines if b'"' in line]
    cells = [cell.strip() for line in marked for cell in line.split(b"\t") if b'"' in cell]
    if all(map(re.compile(QUOTED_CELL).fullmatch, cells)):
        return 2 * len(marked) > len(lines) or _needed_wrapping(cells, data)
    # A writer leaves no quote bare; only in one column may a cell span such lines.
    unwrapped = re.sub(b"(?m)^" + QUOTED_CELL, b"", data)
    return False if layout.width > 1 or re.search(rb'(?m)^[^"\n]+"', unwrapped) else None


def _needed_wrapping(cells: list[bytes], data: bytes) -> bool:
    """Whether a writer had cause to quote just these cells, which could also be quotations."""
    if any(b'""' in cell for cell in cells):
        return True
    # Excel wraps each cell that has a comma, even between tabs.
    commas = [cell.count(b",") for cell in cells]
    return all(commas) and sum(commas) == data.count(b",")
