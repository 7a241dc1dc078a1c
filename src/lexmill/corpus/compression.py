"""Compressed files, known by their content: pipes have no name, and servers unpack named files."""

import io
import re
import sys
from collections.abc import Callable
from typing import Any

GZIP = re.compile(rb"\x1f\x8b")
ZSTD = re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18")  # A frame, or one to be skipped.
XZ = re.compile(rb"\xfd7zXZ\0")
BZIP2 = re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P\x90)")  # A block, or the end of an empty stream.
PADDING = b"\0"  # It may follow a stream.
READ_BYTES = 1 << 16


def decompressing(file: Any, head: bytes) -> Any:
    """A reader of what `file` holds, if `head`, its start, shows it to be compressed."""
    if GZIP.match(head):
        import gzip

        return gzip.open(file)
    if ZSTD.match(head):
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd

        window = zstd.DecompressionParameter.window_log_max  # `zstd --long` needs a large one.
        return zstd.open(file, options={window: window.bounds()[1]})
    if XZ.match(head):
        import lzma

        return _joined(file, lambda: lzma.LZMADecompressor(lzma.FORMAT_XZ))
    if BZIP2.match(head):
        import bz2

        return _joined(file, bz2.BZ2Decompressor)
    return None


def _joined(file: Any, new_decompressor: Callable[[], Any]) -> io.BufferedReader:
    return io.BufferedReader(_Streams(file, new_decompressor))


class _Streams(io.RawIOBase):
    """Streams in a row. `lzma.open` and `bz2.open` take a damaged one for the end of the file."""

    def __init__(self, file: Any, new_decompressor: Callable[[], Any]) -> None:
        self._file = file
        self._new_decompressor = new_decompressor
        self._decompressor = new_decompressor()

    def readable(self) -> bool:
        return True

    def readinto(self, view: Any, /) -> int:
        content = b""
        while not content:
            data = b""
            if self._decompressor.eof:
                if not (data := self._next_stream()):
                    return 0
                self._decompressor = self._new_decompressor()
            elif self._decompressor.needs_input and not (data := self._file.read(READ_BYTES)):
                raise EOFError("it ends too early")
            content = self._decompressor.decompress(data, len(view))
        view[: len(content)] = content
        return len(content)

    def _next_stream(self) -> bytes:
        data: bytes = self._decompressor.unused_data.lstrip(PADDING)
        while not data and (more := self._file.read(READ_BYTES)):
            data = more.lstrip(PADDING)
        return data
