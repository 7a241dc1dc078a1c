"""Text files: one document, or one for each line or paragraph."""

import io
from collections.abc import Iterator

from lexmill.core.errors import InputError
from lexmill.corpus.blocks import decoded
from lexmill.corpus.extents import Extent, line_extents
from lexmill.corpus.formats.context import Part, ReadContext
from lexmill.corpus.report import ReadError

# One wide character widens a whole `str`, and a small one stays in the cache.
SMALL_BLOCK = 1 << 16


def parts(context: ReadContext) -> Iterator[Part]:
    return {"file": _whole, "line": _lines, "paragraph": _paragraphs}[context.options.per](context)


def extents(context: ReadContext, start: int, size: int) -> Iterator[Extent]:
    if context.options.per == "line":
        yield from line_extents(context.stream, context.options.encoding, start, size)


def _whole(context: ReadContext) -> Iterator[Part]:
    blocks = _translated(context)
    try:
        for text in context.cut(blocks) if context.cut else ["".join(blocks)]:
            yield [text], [None]
    except ReadError:
        raise
    except InputError as error:  # The fragmenter's, which does not know the file.
        raise context.error(None, str(error)) from None


def _translated(context: ReadContext) -> Iterator[str]:
    line_ends = _line_end_decoder(context)
    yield from map(line_ends.decode, decoded(context.stream, context.options.encoding, SMALL_BLOCK))
    if last := line_ends.decode("", final=True):
        yield last


def _lines(context: ReadContext) -> Iterator[Part]:
    for first, lines in _numbered_lines(context):
        if not context.options.keep_line_ends:
            lines = [line.rstrip("\n") for line in lines]
        yield lines, range(first, first + len(lines))


def _paragraphs(context: ReadContext) -> Iterator[Part]:
    held: list[str] = []
    start = 0
    for first, lines in _numbered_lines(context):
        texts, rows = [], []
        for number, line in enumerate(lines, first):
            if not line.isspace():
                start = start if held else number
                held.append(line)
            elif held:
                texts.append(_paragraph(held, context))
                rows.append(start)
                held = []
        yield texts, rows
    if held:
        yield [_paragraph(held, context)], [start]


def _paragraph(lines: list[str], context: ReadContext) -> str:
    text = "".join(lines)
    return text if context.options.keep_line_ends else text.rstrip("\n")


def _numbered_lines(context: ReadContext) -> Iterator[tuple[int, list[str]]]:
    for block in context.blocks():
        text = _line_end_decoder(context).decode(block.text(), final=True)
        yield block.line, io.StringIO(text, newline="").readlines()


def _line_end_decoder(context: ReadContext) -> io.IncrementalNewlineDecoder:
    return io.IncrementalNewlineDecoder(None, translate=not context.options.keep_line_ends)
