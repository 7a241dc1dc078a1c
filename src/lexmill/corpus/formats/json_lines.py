"""JSON Lines. Arrow parses regular blocks; `json` takes the rest, since it can name the line."""

import re
from collections.abc import Iterator
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.json

from lexmill.corpus.blocks import MAX_ROW_BYTES, Block
from lexmill.corpus.columns import joined, without_nulls
from lexmill.corpus.extents import Extent, line_extents
from lexmill.corpus.formats.context import Part, ReadContext
from lexmill.corpus.formats.json_records import DECODER, Record, Records, syntax_problem
from lexmill.corpus.streams import Stream

LINE = re.compile(rb"[^\r\n]+")
# The NULs are those of UTF-16.
SECOND_LINE = re.compile(rb"[\s\0]*+[^\r\n]++[\s\0]++.")
# Arrow allocates some times this much for each step, which must also hold the longest line.
PARSER_BYTES = 1 << 19
UNPARSABLE = (ValueError, RecursionError)


def parts(context: ReadContext) -> Iterator[Part]:
    records = Records(context, "line")
    records.path = context.extent.path if context.extent else ()
    is_sole = not context.extent and _is_one_line(context.stream)
    for block in context.blocks():
        if is_sole:
            values = list(_by_line(block, context))
            yield records.part(values, is_sole=len(values) == 1)
            continue
        records.find_path(_valid_values(block))
        yield _by_arrow(block, records) or records.part(list(_by_line(block, context)))


def extents(context: ReadContext, start: int, size: int) -> Iterator[Extent]:
    """The file's first records decide the path for all of it."""
    records = Records(context, "line")
    if not _is_one_line(context.stream) and (block := next(context.blocks(), None)):
        records.find_path(_valid_values(block))
    if records.path:
        for extent in line_extents(context.stream, context.options.encoding, start, size):
            extent.path = records.path
            yield extent


def _is_one_line(stream: Stream) -> bool:
    while not SECOND_LINE.match(stream.head) and len(stream.head) <= MAX_ROW_BYTES:
        if not stream.look_further():
            return True
    return False


def _by_arrow(block: Block, records: Records) -> Part | None:
    lines = _object_lines(block)
    if not records.path or lines is None:
        return None
    kind = pa.large_string()
    for key in reversed(records.path):
        kind = pa.struct([(key, kind)])
    numbers, starts, ends = lines
    step = max(PARSER_BYTES, int(np.diff(starts, prepend=0, append=len(block.data)).max()) + 1)
    try:
        table = pyarrow.json.read_json(
            pa.BufferReader(block.data),
            pyarrow.json.ReadOptions(use_threads=False, block_size=step),
            pyarrow.json.ParseOptions(pa.schema(kind), unexpected_field_behavior="ignore"),
        )
    except pa.ArrowInvalid:
        return None
    if table.num_rows != len(numbers):
        return None
    texts = joined(table[0])
    for _ in records.path[1:]:
        (texts,) = texts.flatten()
    if texts.null_count:
        # Arrow matches keys exactly; these rows may have theirs in another case.
        rows = compress(range(len(texts)), texts.is_null().to_pylist())
        absent = (block.data[starts[row] : ends[row]] for row in rows)
        try:
            if any(records.value(_parsed(line)) is not None for line in absent):
                return None
        except (*UNPARSABLE, TypeError):
            return None
    return without_nulls(texts), numbers + block.line


def _object_lines(block: Block) -> tuple[Any, Any, Any] | None:
    """The numbers, starts and ends of the filled lines, if each runs from `{` to `}`.

    Arrow does not heed line ends. No object can span two such lines, so if it finds as many
    objects as there are lines, there is one on each.
    """
    codes = np.frombuffer(block.data, np.uint8)
    ends = np.append(block.line_ends, len(codes))
    starts = np.append(0, ends[:-1] + 1)
    ends -= codes[ends - 1] == ord("\r")
    numbers = np.flatnonzero(ends > starts)
    starts, ends = starts[numbers], ends[numbers]
    braced = (codes[starts] == ord("{")) & (codes[ends - 1] == ord("}"))
    return (numbers, starts, ends) if len(numbers) and braced.all() else None


def _by_line(block: Block, context: ReadContext) -> Iterator[Record]:
    block.check()
    for number, line in enumerate(bytes(block.data).splitlines(), block.line):
        if line.strip():
            try:
                yield number, _parsed(line)
            except UNPARSABLE as error:
                context.broken(number, syntax_problem(error))


def _valid_values(block: Block) -> Iterator[Any]:
    for line in LINE.finditer(block.data):
        try:
            yield _parsed(line[0])
        except UnicodeDecodeError:
            block.check()
        except UNPARSABLE:
            continue  # Reported when the block is read.


def _parsed(line: bytes | memoryview) -> Any:
    # Files joined end to end keep each one's byte-order mark.
    return DECODER.decode(str(line, "utf-8").removeprefix("\ufeff"))
