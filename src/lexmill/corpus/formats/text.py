"""Text files: one document, or one for each line or paragraph."""

import io
from collections.abc import Iterator

from lexmill.corpus.blocks import decoded, line_blocks
from lexmill.corpus.formats.reading import Part, Reading


def parts(reading: Reading) -> Iterator[Part]:
    return {"file": _whole, "line": _lines, "paragraph": _paragraphs}[reading.options.per](reading)


def _whole(reading: Reading) -> Iterator[Part]:
    text = "".join(decoded(reading.stream, reading.options.encoding))
    yield [_with_line_ends(text, reading)], [None]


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
    for block in line_blocks(reading.stream, reading.options.encoding):
        text = _with_line_ends(block.text(), reading)
        yield block.line, io.StringIO(text, newline="").readlines()


def _with_line_ends(text: str, reading: Reading) -> str:
    translate = not reading.options.keep_line_ends
    return io.IncrementalNewlineDecoder(None, translate).decode(text, final=True)
