"""A source's bytes, decompressed."""

import contextlib
import io
import sys
from collections.abc import Iterator
from typing import Any

from lexmill.corpus.compression import decompressing
from lexmill.corpus.report import error_at
from lexmill.corpus.sources import Source

HEAD_BYTES = 1 << 16


class Stream(io.RawIOBase):
    """A file or pipe whose `head` can be looked at before it is read."""

    def __init__(self, name: str, file: Any, compressed: "Stream | None" = None) -> None:
        self.name = name
        self.file = file
        self.compressed = compressed
        self.position = 0
        self._end = sys.maxsize
        self.head = b""
        # A short head is all there is, and a terminal would wait for a second end of input.
        self._goes_on = True
        self.look_further()

    def look_further(self) -> bool:
        """Double the head, before anything is read. False if it already holds everything."""
        if not self._goes_on:
            return False
        size = max(len(self.head), HEAD_BYTES)
        more = self._fetched(self.file.read, size)
        self.head += more
        self._goes_on = len(more) == size
        return True

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1, /) -> bytes:
        data = self.head[self.position : self.position + size if size >= 0 else None]
        if self._goes_on and len(data) != size:
            data += self._fetched(self.file.read, size - len(data) if size >= 0 else -1)
        self.position += len(data)
        return data

    def readinto(self, view: Any, /) -> int:
        early = self.head[self.position : self.position + len(view)]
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

    def _fetched(self, method: Any, argument: Any) -> Any:
        try:
            return method(argument)
        except Exception as error:  # Each codec has its own kind.
            if self.compressed is None:
                if isinstance(error, OSError):
                    error.filename = self.name
                raise
            problem = f"cannot decompress it ({error}). Copy it again; for a link, use --refresh."
            raise error_at(self.name, None, problem) from error


@contextlib.contextmanager
def opened(source: Source) -> Iterator[Stream]:
    with contextlib.ExitStack() as stack:
        file = stack.enter_context(open(source.path, "rb")) if source.path else _standard_input()
        stream = Stream(source.name, file)
        if (unpacked := decompressing(stream, stream.head)) is not None:
            stream = Stream(source.name, stack.enter_context(unpacked), compressed=stream)
        yield stream


def _standard_input() -> Any:
    if sys.stdin is None or sys.stdin.buffer.closed:
        raise OSError("standard input is closed; name a file, or pipe the text in")
    if sys.stdin.buffer.isatty():
        print("lexmill: reading what you type; end it with Ctrl-D", file=sys.stderr)
    return sys.stdin.buffer
