"""A source's bytes, decompressed."""

import contextlib
import io
import sys
from collections.abc import Iterator
from typing import Any

from lexmill.corpus.report import error_at
from lexmill.corpus.sources import Source

HEAD_BYTES = 1 << 16
GZIP = b"\x1f\x8b"
ZSTD = (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18")  # pzstd opens with a skippable frame.
XZ = b"\xfd7zXZ\0"
BZIP2 = tuple(b"BZh%d1AY&SY" % level for level in range(1, 10))


class Stream(io.RawIOBase):
    """A file or pipe whose `head` can be looked at before it is read."""

    def __init__(self, name: str, file: Any, compressed: "Stream | None" = None) -> None:
        self.name = name
        self.file = file
        self.compressed = compressed
        self.position = 0
        self._end = sys.maxsize
        self.head: bytes = self._fetched(file.read, HEAD_BYTES)

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1, /) -> bytes:
        data = self.head[self.position :][: size if size >= 0 else None]
        if self._goes_on and len(data) != size:
            data += self._fetched(self.file.read, size - len(data) if size >= 0 else -1)
        self.position += len(data)
        return data

    def readinto(self, view: Any, /) -> int:
        early = self.head[self.position :][: len(view)]
        view[: (count := len(early))] = early
        if self._goes_on and count < len(view):
            count += self._fetched(self.file.readinto, view[count:])
        self.position += count
        return count

    def most_left(self) -> int:
        return (self._end if self._goes_on else min(self._end, len(self.head))) - self.position

    def narrow(self, start: int, end: int) -> None:
        """Go to `start` of a file on disk, and have `most_left` count up to `end`."""
        self.position, self._end = start, end
        self.file.seek(max(start, len(self.head)))

    def consumed(self) -> int:
        """How far reading has come in the file as it is stored."""
        return (self.compressed or self).position

    @property
    def _goes_on(self) -> bool:
        """A short head was all there is, and a terminal would wait for a second end of input."""
        return len(self.head) == HEAD_BYTES

    def _fetched(self, method: Any, argument: Any) -> Any:
        try:
            return method(argument)
        except Exception as error:  # Each codec has its own kind.
            if self.compressed is None:
                raise
            problem = f"cannot decompress it ({error}). Copy it again; for a link, use --refresh."
            raise error_at(self.name, None, problem) from error


@contextlib.contextmanager
def opened(source: Source) -> Iterator[Stream]:
    with contextlib.ExitStack() as stack:
        if not source.path and sys.stdin.buffer.isatty():
            print("lexmill: reading what you type; end it with Ctrl-D", file=sys.stderr)
        file = stack.enter_context(open(source.path, "rb")) if source.path else sys.stdin.buffer
        stream = Stream(source.name, file)
        if (unpacked := _decompressor(stream)) is not None:
            stream = Stream(source.name, stack.enter_context(unpacked), compressed=stream)
        yield stream


def _decompressor(stream: Any) -> Any:
    """Chosen by content: pipes have no name, and servers unpack files that keep theirs."""
    if stream.head.startswith(GZIP):
        import gzip

        return gzip.open(stream)
    if stream.head.startswith(ZSTD):
        import pyarrow as pa

        return pa.CompressedInputStream(stream, "zstd")
    if stream.head.startswith(XZ):
        import lzma

        return lzma.open(stream)
    if stream.head.startswith(BZIP2):
        import bz2

        return bz2.open(stream)
    return None
