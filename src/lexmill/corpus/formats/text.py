"""Text files: one document, or one for each line or paragraph."""

import io
from collections.abc import Iterator

from lexmill.corpus.blocks import decoded
from lexmill.corpus.extents import Extent, line_extents
from lexmill.corpus.formats.reading import Part, Reading
from lexmill.corpus.report import ReadError

# One wide character widens a whole `str`, and a small one stays in the cache.
SMALL_BLOCK = 1 << 16


def parts(reading: Reading) -> Iterator[Part]:
    return {"file": _whole, "line": _lines, "paragraph": _paragraphs}[reading.options.per](reading)


def extents(reading: Reading, start: int, size: int) -> Iterator[Extent]:
    if reading.options.per == "line":
        yield from line_extents(reading.stream, reading.options.encoding, start, size)


def _whole(reading: Reading) -> Iterator[Part]:
    blocks = _translated(reading)
    try:
        for text in reading.cut(blocks) if reading.cut else ["".join(blocks)]:
            yield [text], [None]
    except ReadError:
        raise
    except ValueError as error:  # The cutter's, which does not know the file.
        raise reading.error(None, str(error)) from None


def _translated(reading: Reading) -> Iterator[str]:
    line_ends = _line_end_decoder(reading)
    yield from map(line_ends.decode, decoded(reading.stream, reading.options.encoding, SMALL_BLOCK))
    if last := line_ends.decode("", final=True):
        yield last


def _lines(reading: Reading) -> Iterator[Part]:
    for first, lines in _numbered_lines(reading):
        if not reading.options.keep_line_ends:
            lines = [line.rstrip("\n") for line in lines]
        yield lines, range(first, first + len(lines))


def _paragraphs(reading: Reading) -> Iterator[Part]:
    held: list[str] = []
    start = 0
    for first, lines in _numbered_lines(reading):
        texts, rows = [], []
        for number, line in enumerate(lines, first):
            if not line.isspace():
                start = start if held else number
                held.append(line)
            elif held:
                texts.append(_paragraph(held, reading))
                rows.append(start)
                held = []
        yield texts, rows
    if held:
        yield [_paragraph(held, reading)], [start]


def _paragraph(lines: list[str], reading: Reading) -> str:
    text = "".join(lines)
    return text if reading.options.keep_line_ends else text.rstrip("\n")


def _numbered_lines(reading: Reading) -> Iterator[tuple[int, list[str]]]:
    for block in reading.blocks():
        text = _line_end_decoder(reading).decode(block.text(), final=True)
        yield block.line, io.StringIO(text, newline="").readlines()


def _line_end_decoder(reading: Reading) -> io.IncrementalNewlineDecoder:
    return io.IncrementalNewlineDecoder(None, translate=not reading.options.keep_line_ends)
