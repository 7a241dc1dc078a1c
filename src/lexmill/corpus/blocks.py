"""A stream as text: in pieces of any shape, or in blocks of whole lines."""

import codecs
import sys
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from lexmill.corpus._search import line_ends
from lexmill.corpus.report import ReadError, error_at
from lexmill.corpus.streams import Stream

BLOCK_BYTES = 4 << 20
MAX_ROW_BYTES = 256 << 20


@dataclass
class Block:
    """Whole lines, as bytes that ought to be UTF-8. Blocks can be parsed apart from each other.

    The next block of the same stream overwrites this one's data.
    """

    source: str
    line: int  # The number of the first.
    data: memoryview
    line_ends: Any  # The position of the last byte of each.

    def text(self) -> str:
        try:
            return str(self.data, "utf-8")
        except UnicodeDecodeError as error:
            raise _undecodable(self.source, self.line, "utf-8", error) from None

    def check(self) -> None:
        """Raise what `text` would, without making a string."""
        from lexmill.core._validation import first_invalid
        from lexmill.corpus.columns import one_text

        if first_invalid(one_text(self.data)) >= 0:
            self.text()

    def after(self, size: int) -> "Block":
        if not size:
            return self
        rest = self.data[size:]
        line = self.line + bisect_left(self.line_ends, size)
        return Block(self.source, line, rest, line_ends(rest))

    def start_of(self, index: int) -> int:
        """The position of the block's line with this index, from 0."""
        if index > len(self.line_ends):
            return len(self.data)
        return int(self.line_ends[index - 1]) + 1 if index > 0 else 0

    def without_lines(self, count: int) -> "Block":
        return self.after(self.start_of(count))

    def lines(self, first: int = 0) -> Iterator[str]:
        """With their ends, and each decoded only when it is reached."""
        data, start = self.data, self.start_of(first)
        for end in memoryview(self.line_ends)[first:]:
            yield str(data[start : (start := end + 1)], "utf-8")
        if start < len(data):
            yield str(data[start:], "utf-8")


class LineBlocks:
    """A stream in blocks. `line` is the number of the next one's first line.

    `ended` is set before the last block, or else after it.
    """

    def __init__(self, stream: Stream, encoding: str, line: int = 1) -> None:
        self.stream = stream
        self.line = line
        self.ended = False
        self._recoded = None if is_utf8(encoding) else map(str.encode, decoded(stream, encoding))
        self._held = b""
        # One for all blocks, since fresh memory costs more in page faults than reading does.
        self._buffer = memoryview(bytearray())
        if not (self._recoded or stream.position) and stream.head.startswith(codecs.BOM_UTF8):
            stream.read(len(codecs.BOM_UTF8))

    def __iter__(self) -> Iterator[Block]:
        while not self.ended:
            held = len(self._held)
            check_row_size(self.stream.name, self.line, held)
            # A long row is read in doubling steps, so that its time stays linear.
            data = self._extended(max(BLOCK_BYTES, min(2 * held, MAX_ROW_BYTES + BLOCK_BYTES)))
            self.ended = len(data) == held
            # A final \r may be half of a \r\n.
            ends = line_ends(data)
            if not self.ended and data[-1] == ord("\r"):
                ends.pop()
            size = len(data) if self.ended else ends[-1] + 1 if ends else 0
            block = Block(self.stream.name, self.line, data[:size], ends)
            self._held, self.line = bytes(data[size:]), self.line + len(ends)
            if size:
                yield block

    def put_back(self, rest: Block) -> None:
        """Have the end of the latest block open the next."""
        self.line, self._held = rest.line, b"".join([rest.data, self._held])

    def _extended(self, size: int) -> memoryview:
        """What is held, and what follows it up to about this size."""
        held = len(self._held)
        if self._recoded:
            data = bytearray(self._held)
            while len(data) < size and (piece := next(self._recoded, None)) is not None:
                data += piece
            return memoryview(data)
        if (size := min(size, held + self.stream.most_left())) > len(self._buffer):
            self._buffer = memoryview(bytearray(size))
        self._buffer[:held] = self._held
        return self._buffer[: held + self.stream.readinto(self._buffer[held:size])]


def decoded(stream: Stream, encoding: str, most: int = sys.maxsize) -> Iterator[str]:
    """The stream's text in pieces, less any byte-order mark, with its line ends as they are."""
    decoder = codecs.getincrementaldecoder(encoding)()
    line, last, more = 1, "", True
    while more:
        data = stream.read(min(BLOCK_BYTES, most))
        more = bool(data)
        try:
            text = decoder.decode(data, final=not more)
        except UnicodeError as error:
            raise _undecodable(stream.name, line, encoding, error) from None
        if text:
            yield text if last else text.removeprefix("\ufeff")
            line += count_line_ends(text) - (last + text[0] == "\r\n")
            last = text[-1]


def count_line_ends(text: str) -> int:
    from lexmill.core._lines import count_newlines

    lone_returns = text.count("\r") - text.count("\r\n") if "\r" in text else 0
    return count_newlines(text) + lone_returns


def check_row_size(source: str, line: int, size: int) -> None:
    if size > MAX_ROW_BYTES:
        problem = f"the row is longer than the limit of {MAX_ROW_BYTES >> 20} MiB."
        raise error_at(source, line, f"{problem} Look for an unclosed quote, or split the row.")


def is_utf8(encoding: str) -> bool:
    return codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")


def _undecodable(source: str, line: int, encoding: str, error: UnicodeError) -> ReadError:
    problem = f"the text is not {encoding} ({error})"
    if isinstance(error, UnicodeDecodeError):
        line += count_line_ends(error.object[: error.start].decode(encoding, "replace"))
        problem = f"byte 0x{error.object[error.start]:02x} is not {encoding}"
    remedy = "Name the file's encoding with --encoding (encoding= in Python)"
    return error_at(source, line, f"{problem}. {remedy}, such as cp1252, latin-1 or utf-16.")
