"""CSV and TSV.

Arrow parses runs of regular rows. It lets a stray quote swallow the rows after it and cannot name
a line, so from the first irregular row to the end of its block the strict `csv` module takes over.
"""

from collections.abc import Iterator
from itertools import islice

from lexmill.corpus._search import has_byte
from lexmill.corpus.blocks import Block, LineBlocks
from lexmill.corpus.formats.context import Part, ReadContext
from lexmill.corpus.formats.table_dialect import ESCAPE_ADVICE
from lexmill.corpus.formats.table_layout import Layout, find_layout
from lexmill.corpus.formats.table_quoting import is_quoted, line_with_escapes, without_quotes
from lexmill.corpus.formats.table_rows import STRAY_QUOTE, UNCLOSED, regular_rows, strict_rows

ADVICE_LINES = 100


def parts(context: ReadContext) -> Iterator[Part]:
    blocks = LineBlocks(context.stream, context.options.encoding)
    table = None
    for block in blocks:
        block.check()
        block = block.without_lines(context.options.skip_lines + 1 - block.line)
        if not table and (layout := find_layout(block, context)):
            if layout.titles:
                context.report.titles += layout.titles
                context.report.titled_files.append(context.stream.name)
            table = _Table(layout, context, blocks)
            block = block.without_lines(layout.lines_above)
        if table:
            yield from table.parts(block)


class _Table:
    def __init__(self, layout: Layout, context: ReadContext, blocks: LineBlocks) -> None:
        self.layout = layout
        self.context = context
        self.blocks = blocks
        # Only tab-separated files are commonly written both with and without quoting.
        tabbed = layout.dialect.separator == "\t" or (layout.width == 1 and context.format == "tsv")
        options = context.options
        self.doubts_quotes = (
            tabbed and options.quotes is None and not (options.quote or options.escape)
        )

    def parts(self, block: Block) -> Iterator[Part]:
        if self.doubts_quotes and has_byte(block.data, ord('"')):
            if (index := line_with_escapes(block)) is not None:
                problem = f"the quotes may wrap cells. {ESCAPE_ADVICE} Else give --no-quotes."
                raise self.context.error(block.line + index, problem)
            if (quoted := is_quoted(block, self.layout, self.blocks.ended)) is None:
                self.blocks.put_back(block)
                return
            self.doubts_quotes = False
            self.layout = self.layout if quoted else without_quotes(self.layout)
        part, size = regular_rows(block, self.layout)
        yield part
        if size < len(block.data):
            yield self._by_row(block.after(size))

    def _by_row(self, block: Block) -> Part:
        texts, numbers = [], []
        for start, cells, problem in strict_rows(block, self.layout):
            if problem == UNCLOSED and not self.blocks.ended:
                self.blocks.put_back(block.without_lines(start))
                break
            if problem:
                self._broken(block, start, cells, problem)
            else:
                texts.append(cells[self.layout.column])
                numbers.append(block.line + start)
        return texts, numbers

    def _broken(self, block: Block, start: int, cells: list[str], problem: str) -> None:
        advice = ""
        if not self.context.options.skip_broken:
            # A quoted cell may show its escapes only some lines further on.
            lines = islice(block.lines(start), 1 if cells else ADVICE_LINES)
            advice = self.layout.dialect.advice("".join(lines))
            if problem == STRAY_QUOTE and not advice:
                problem += " (if quotes are just text, use --no-quotes)"
        self.context.broken(block.line + start, problem, advice=advice)
