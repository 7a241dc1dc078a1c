"""A stream as text: in pieces of any shape, or in blocks of whole lines."""

import codecs
import struct
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from lexmill.corpus.report import ReadError, error_at
from lexmill.corpus.streams import Stream

if TYPE_CHECKING:
    import numpy as np

BLOCK_BYTES = 4 << 20
MAX_ROW_BYTES = 256 << 20


@dataclass
class Block:
    """Whole lines, as bytes that ought to be UTF-8. Blocks can be parsed apart from each other."""

    source: str
    line: int  # The number of the first.
    data: bytes
    _ends: Any = field(default=None, init=False, repr=False)

    def text(self) -> str:
        try:
            return self.data.decode()
        except UnicodeDecodeError as error:
            raise _undecodable(self.source, self.line, "utf-8", error) from None

    def check(self) -> None:
        """Raise what `text` would, without making a string."""
        import pyarrow as pa

        buffers = [
            None,
            pa.py_buffer(struct.pack("2q", 0, len(self.data))),
            pa.py_buffer(self.data),
        ]
        try:
            pa.Array.from_buffers(pa.large_string(), 1, buffers).validate(full=True)
        except pa.ArrowInvalid:
            self.text()

    def line_ends(self) -> "np.ndarray[Any, Any]":
        """The position of the last byte of each line end."""
        import numpy as np

        if self._ends is None:
            codes = np.frombuffer(self.data, np.uint8)
            self._ends = np.flatnonzero(codes == ord("\n"))
            if b"\r" in self.data:
                returns = np.flatnonzero(codes == ord("\r"))
                lone = returns[codes.take(returns + 1, mode="clip") != ord("\n")]
                self._ends = np.sort(np.append(self._ends, lone), kind="stable")
        ends: np.ndarray[Any, Any] = self._ends
        return ends

    def next_line(self) -> int:
        """The number of the line after the block; without NumPy, unless it has been there."""
        return self.line + (count_line_ends(self.data) if self._ends is None else len(self._ends))

    def lines_at(self, positions: Any) -> Any:
        return self.line + self.line_ends().searchsorted(positions)

    def after(self, size: int) -> "Block":
        return Block(self.source, int(self.lines_at(size)), self.data[size:])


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


def line_blocks(stream: Stream, encoding: str) -> Iterator[Block]:
    line = 1
    held: list[bytes | memoryview] = []
    for piece in _utf8_pieces(stream, encoding):
        # A final \r may be half of a \r\n.
        end = piece.rfind(b"\n") + 1 or piece.rfind(b"\r", 0, -1) + 1
        if end:
            block = Block(stream.name, line, b"".join([*held, memoryview(piece)[:end]]))
            held = []
            yield block
            line = block.next_line()
        held.append(piece[end:])
        check_row_size(stream.name, line, sum(map(len, held)))
    if data := b"".join(held):
        yield Block(stream.name, line, data)


def count_line_ends(text: str | bytes) -> int:
    if isinstance(text, str):
        from lexmill.scanner.kernels.lines import count_newlines

        lone_returns = text.count("\r") - text.count("\r\n") if "\r" in text else 0
        return count_newlines(text) + lone_returns
    return text.count(b"\n") + (text.count(b"\r") - text.count(b"\r\n") if b"\r" in text else 0)


def check_row_size(source: str, line: int, size: int) -> None:
    if size > MAX_ROW_BYTES:
        problem = f"the row is longer than the limit of {MAX_ROW_BYTES >> 20} MiB."
        raise error_at(source, line, f"{problem} Look for an unclosed quote, or split the row.")


def is_utf8(encoding: str) -> bool:
    return codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")


def _utf8_pieces(stream: Stream, encoding: str) -> Iterator[bytes]:
    if not is_utf8(encoding):
        yield from map(str.encode, decoded(stream, encoding))
        return
    if stream.head.startswith(codecs.BOM_UTF8):
        stream.read(len(codecs.BOM_UTF8))
    while piece := stream.read(BLOCK_BYTES):
        yield piece


def _undecodable(source: str, line: int, encoding: str, error: UnicodeError) -> ReadError:
    problem = f"the text is not {encoding} ({error})"
    if isinstance(error, UnicodeDecodeError):
        line += count_line_ends(error.object[: error.start].decode(encoding, "replace"))
        problem = f"byte 0x{error.object[error.start]:02x} is not {encoding}"
    remedy = "Name the file's encoding with --encoding (encoding= in Python)"
    return error_at(source, line, f"{problem}. {remedy}, such as cp1252, latin-1 or utf-16.")
