"""JSON Lines. Arrow parses regular blocks; `json` takes the rest, since it can name the line."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.json

from lexmill.corpus.blocks import Block
from lexmill.corpus.extents import Extent, line_extents
from lexmill.corpus.formats.json_records import DECODER, Record, Records, syntax_problem
from lexmill.corpus.formats.reading import Part, Reading

LINE = re.compile(rb"[^\r\n]+")
UNPARSABLE = (ValueError, RecursionError)


def parts(reading: Reading) -> Iterator[Part]:
    records = Records(reading, "line")
    records.key = reading.extent.key if reading.extent else None
    for block in reading.blocks():
        block.check()
        if records.key is None and not records.bare:
            records.settle(_valid_values(block))
        yield _by_arrow(block, records) or records.part(list(_by_line(block, reading)))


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


def _by_arrow(block: Block, records: Records) -> Part | None:
    lines = _object_lines(block)
    if records.key is None or lines is None:
        return None
    numbers, starts, ends = lines
    try:
        table = pyarrow.json.read_json(
            pa.BufferReader(block.data),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(block.data) + 1),
            pyarrow.json.ParseOptions(
                explicit_schema=pa.schema([(records.key, pa.large_string())]),
                unexpected_field_behavior="ignore",
            ),
        )
    except pa.ArrowInvalid:
        return None
    if table.num_rows != len(numbers):
        return None
    texts = table[0].chunk(0) if table[0].num_chunks == 1 else table[0].combine_chunks()
    if texts.null_count:
        # Arrow matches keys exactly; these rows may have theirs in another case.
        for row in np.flatnonzero(texts.is_null()):
            if records.value(_parsed(block.data[starts[row] : ends[row]])) is not None:
                return None
        texts = texts.fill_null("")
    return texts, numbers + block.line


def _object_lines(block: Block) -> tuple[Any, Any, Any] | None:
    """The numbers, starts and ends of the filled lines, if each runs from `{` to `}`.

    Arrow does not heed line ends. No object can span two such lines, so if it finds as many
    objects as there are lines, there is one on each.
    """
    codes = np.frombuffer(block.data, np.uint8)
    ends = np.append(block.line_ends(), len(codes))
    starts = np.append(0, ends[:-1] + 1)
    ends -= codes[ends - 1] == ord("\r")
    numbers = np.flatnonzero(ends > starts)
    starts, ends = starts[numbers], ends[numbers]
    braced = (codes[starts] == ord("{")) & (codes[ends - 1] == ord("}"))
    return (numbers, starts, ends) if len(numbers) and braced.all() else None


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
