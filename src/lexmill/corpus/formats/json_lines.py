"""JSON Lines. A kernel takes sound blocks; `json` takes the rest, since it can name the fault."""

import re
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from lexmill.corpus.blocks import Block
from lexmill.corpus.extents import Extent, line_extents
from lexmill.corpus.formats.json_records import DECODER, Record, Records, syntax_problem
from lexmill.corpus.formats.reading import Part, Reading
from lexmill.corpus.kernels.json_field import field_of_lines

LINE = re.compile(rb"[^\r\n]+")
UNPARSABLE = (ValueError, RecursionError)


def parts(reading: Reading) -> Iterator[Part]:
    records = Records(reading, "line")
    records.key = reading.extent.key if reading.extent else None
    for block in reading.blocks():
        block.check()
        if records.key is None and not records.bare:
            records.settle(_valid_values(block))
        yield _by_kernel(block, records) or records.part(list(_by_line(block, reading)))


def extents(reading: Reading, start: int, size: int) -> Iterator[Extent]:
    """The file's first records settle the key for all of it."""
    records = Records(reading, "line")
    if block := next(reading.blocks(), None):
        block.check()
        records.settle(_valid_values(block))
    if records.key is not None:
        for extent in line_extents(reading.stream, reading.options.encoding, start, size):
            extent.key = records.key
            yield extent


def _by_kernel(block: Block, records: Records) -> Part | None:
    if records.key is None:
        return None
    key = records.key.encode(errors="surrogatepass")
    data, offsets, lines, odd, block.line_count = field_of_lines(block.data, key)
    # The kernel matches keys exactly; an odd line may have its key in another case.
    if not all(_lacks_value(block.data[start:end], records) for start, end in odd.reshape(-1, 2)):
        return None
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_string(), len(lines), buffers), lines + block.line


def _lacks_value(line: bytes, records: Records) -> bool:
    try:
        record = _parsed(line)
    except UNPARSABLE:
        return False
    return isinstance(record, dict) and records.value(record) is None


def _by_line(block: Block, reading: Reading) -> Iterator[Record]:
    for number, line in enumerate(block.data.splitlines(), block.line):
        if line.strip():
            try:
                yield number, _parsed(line)
            except UNPARSABLE as error:
                reading.broken(number, syntax_problem(error))


def _valid_values(block: Block) -> Iterator[Any]:
    for line in LINE.finditer(block.data):
        try:
            yield _parsed(line[0])
        except UNPARSABLE:
            continue  # Reported when the block is read.


def _parsed(line: bytes) -> Any:
    # Files joined end to end keep each one's byte-order mark.
    return DECODER.decode(line.decode().removeprefix("\ufeff"))
