"""Extents: ranges of a file that can be read apart from each other."""

import os
from collections.abc import Iterator
from dataclasses import dataclass

from lexmill.corpus.blocks import Block, LineBlocks, is_utf8
from lexmill.corpus.streams import Stream

SEARCH_BYTES = 1 << 14


@dataclass
class Extent:
    """From `start` to `end`, in bytes or in Parquet's row groups.

    Whoever reads it cannot know the number of its first line. `line` may be set by one who does,
    and reading moves it past the extent.
    """

    start: int
    end: int
    stored_end: int  # In bytes, for progress.
    is_last: bool
    path: tuple[str, ...] = ()  # The keys that lead to the text, in JSON.
    line: int = 1


def line_extents(stream: Stream, encoding: str, start: int, size: int) -> Iterator[Extent]:
    ends_lines_with_return = b"\r" in stream.head and b"\n" not in stream.head
    if ends_lines_with_return or not is_utf8(encoding):
        return
    file_size = stream.file.seek(0, os.SEEK_END)
    while start < file_size:
        end = _line_start(stream, start + size, file_size)
        yield Extent(start, end, end, is_last=end == file_size)
        start = end


def extent_blocks(stream: Stream, extent: Extent) -> Iterator[Block]:
    stream.narrow(extent.start, extent.end)
    blocks = LineBlocks(stream, "utf-8", extent.line)
    yield from blocks
    extent.line = blocks.line


def _line_start(stream: Stream, position: int, limit: int) -> int:
    """The start of the first line after `position`."""
    stream.file.seek(position)
    while position < limit and (piece := stream.file.read(SEARCH_BYTES)):
        if end := piece.find(b"\n") + 1:
            return min(position + end, limit)
        position += len(piece)
    return limit
