"""Writes bytes end to end, over files of one size, with a checksum of each."""

import copy
import hashlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from lexmill.shards.manifest import File

READ_BYTES = 1 << 22
CHECKSUM_DIGITS = 16


class ShardWriter:
    """File `n` is called `name(n)`, and all but the last hold `file_size` bytes."""

    def __init__(self, folder: Path, name: Callable[[int], str], file_size: int) -> None:
        self.folder = folder
        self.name = name
        self.file_size = file_size
        self.size = 0
        self._full: tuple[File, ...] = ()
        self._history = b""  # A digest of the full files.
        self._hash = hashlib.sha256()

    def checkpoint(self) -> tuple[int, str]:
        """The size, and a checksum of all up to there."""
        return self.size, self._digest_so_far().hex()[:CHECKSUM_DIGITS]

    def append(self, array: Any) -> None:
        data = memoryview(array).cast("B")
        for path, offset, count in self._file_ranges(len(data)):
            try:
                # A former run may have left this file, though one before it was lost.
                with path.open("ab" if offset else "wb") as file:
                    file.write(data[:count])
            except OSError as error:
                raise OSError(error.errno, error.strerror, str(path)) from None
            self._take(data[:count])
            data = data[count:]

    def replayed(self, checkpoint: tuple[int, str]) -> "ShardWriter | None":
        """This writer as it was at a later checkpoint, if the files still hold what was written."""
        writer = copy.copy(self)
        writer._hash = self._hash.copy()
        for path, offset, count in writer._file_ranges(checkpoint[0] - self.size):
            if not path.is_file() or path.stat().st_size < offset + count:
                return None
            with path.open("rb") as file:
                file.seek(offset)
                for done in range(0, count, READ_BYTES):
                    writer._take(file.read(min(READ_BYTES, count - done)))
        return writer if writer.checkpoint() == checkpoint else None

    def truncate(self) -> None:
        """Drop whatever the files hold beyond `size`."""
        number, offset = divmod(self.size, self.file_size)
        if offset:
            os.truncate(self.folder / self.name(number), offset)
            number += 1
        while (path := self.folder / self.name(number)).exists():
            path.unlink()
            number += 1

    def files(self) -> list[File]:
        rest = self.size % self.file_size
        return [*self._full, self._current(rest)] if rest else list(self._full)

    def _file_ranges(self, total: int) -> Iterator[tuple[Path, int, int]]:
        """The file, offset and length of each part of the next `total` bytes."""
        end = self.size + total
        while self.size < end:
            number, offset = divmod(self.size, self.file_size)
            count = min(end - self.size, self.file_size - offset)
            yield self.folder / self.name(number), offset, count

    def _take(self, data: Any) -> None:
        self._hash.update(data)
        self.size += len(data)
        if self.size % self.file_size == 0:
            self._full += (self._current(self.file_size),)
            self._history = self._digest_so_far()
            self._hash = hashlib.sha256()

    def _current(self, size: int) -> File:
        return File(self.name(len(self._full)), size, self._hash.hexdigest())

    def _digest_so_far(self) -> bytes:
        return hashlib.sha256(self._history + self._hash.digest()).digest()
