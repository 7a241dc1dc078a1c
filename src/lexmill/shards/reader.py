"""Reads a finished folder of shards."""

import functools
import mmap
import operator
import os
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexmill.core.errors import InputError
from lexmill.core.threads import cached_property
from lexmill.corpus.report import listed
from lexmill.shards.checks import faults, file_fault
from lexmill.shards.fingerprints import Fingerprint
from lexmill.shards.job import with_vocabulary
from lexmill.shards.manifest import MANIFEST, UNFINISHED, File, Manifest, ShardError, load

# Each map keeps a file open, and a process may have as few as 256.
MOST_MAPS = 64


class Shards:
    """The documents of one split of what `pack` wrote: `shards[i]` is one's ids and separator.

    Files are mapped on first use, and a pickle holds only the path, so worker processes can share
    one of these.

    Args:
        folder: One that `pack` wrote.
        split: `train`, or `validation` if a share was kept apart.

    >>> from pathlib import Path
    >>> _ = Path("story.txt").write_text("red fox")
    >>> _ = lm.pack("story.txt", lm.Vocabulary(["red", "fox"], specials=["</s>"]), "out")
    >>> shards = lm.Shards("out")
    >>> shards[0].tolist(), shards.windows(2, stride=1)[1].tolist()
    ([2, 1, 0], [1, 0])
    """

    __module__ = "lexmill"

    def __init__(self, folder: str | os.PathLike[str], *, split: str = "train") -> None:
        self.folder = Path(os.path.expanduser(folder)).absolute()
        self.split = split
        self.manifest = _manifest(Path(os.path.expanduser(folder)))
        self._written: int | None = (self.folder / MANIFEST).stat().st_mtime_ns
        self._refuse(faults(self.folder, self.manifest, thorough=False))
        if split not in self.manifest.splits:
            raise ShardError(
                f"{folder} has no split {split!r}, only {' and '.join(self.manifest.splits)}; "
                "--validation makes a second one"
            )
        self.dtype = np.dtype(self.manifest.dtype).newbyteorder("<")
        self._listing = self.manifest.splits[split]
        self._shard = functools.lru_cache(MOST_MAPS)(self._map_shard)

    @property
    def token_count(self) -> int:
        """The number of ids in this split, separators included."""
        return self._listing.tokens

    def __len__(self) -> int:
        return self._listing.documents

    def __getitem__(self, number: int) -> NDArray[Any]:
        number = _within(number, self._listing.documents, "document")
        ends = self._ends
        start, end = ends[number - 1] if number else 0, ends[number]
        if not start < end <= self._listing.tokens:
            self._refuse([f"{self._listing.index.name} does not fit the shards"])
        return self._view(start, end).copy()

    def __iter__(self) -> Iterator[NDArray[Any]]:
        return map(self.__getitem__, range(len(self)))

    def tokens(self, start: int, end: int) -> NDArray[Any]:
        """A copy of the ids from `start` to `end`, with all the documents laid end to end."""
        if not 0 <= start <= end <= self.token_count:
            raise IndexError(f"{start:,} to {end:,} is not within the {self.token_count:,} tokens")
        return self._view(start, end).copy() if start < end else np.empty(0, self.dtype)

    def windows(self, length: int, *, stride: int | None = None) -> "Windows":
        """Runs of `length` ids, one every `stride`; by default, each starts where one ends."""
        return Windows(self, length, length if stride is None else stride)

    def verify(self, *, tokenizer: Any = None) -> None:
        """Raise `ShardError` if any byte of any split, or the tokenizer, is not the manifest's."""
        expected = self.manifest.tokenizer_sha256
        if tokenizer is not None and not Fingerprint(with_vocabulary(tokenizer)).matches(expected):
            raise ShardError(f"{self.folder} was packed with another tokenizer; use that one")
        self._refuse(faults(self.folder, self.manifest, thorough=True))

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(Shards, split=self.split), (self.folder,)

    def __repr__(self) -> str:
        return f"<Shards: {len(self):,} documents, {self.token_count:,} {self.dtype.name} tokens>"

    def _view(self, start: int, end: int) -> NDArray[Any]:
        size = self.manifest.shard_tokens
        first, offset = divmod(start, size)
        if offset + end - start <= size:
            return self._shard(first)[offset : offset + end - start]
        # Part by part, since all the maps might not be open at once.
        ids = np.empty(end - start, self.dtype)
        for low, high in pairwise([start, *range((first + 1) * size, end, size), end]):
            ids[low - start : high - start] = self._view(low, high)
        return ids

    def _refuse(self, found: list[str]) -> None:
        if found:
            raise ShardError(
                f"{self.folder} is damaged: {listed(found, len(found))}; "
                "copy it again, or pack it again with --overwrite"
            )

    @cached_property
    def _ends(self) -> memoryview:
        """The index is small beside the ids, so all of it is checked."""
        return memoryview(self._map(self._listing.index, thorough=True)).cast("Q")

    def _map_shard(self, number: int) -> NDArray[Any]:
        return np.frombuffer(self._map(self._listing.shards[number], thorough=False), self.dtype)

    def _map(self, file: File, thorough: bool) -> mmap.mmap:
        """The folder may have changed since it was opened."""
        path = self.folder / MANIFEST
        written = path.stat().st_mtime_ns if path.exists() else None
        if written != self._written and _manifest(self.folder) != self.manifest:
            raise ShardError(f"{self.folder} has been packed again since it was opened; reopen it")
        self._written = written
        if fault := file_fault(self.folder, file, thorough=thorough):
            self._refuse([fault])
        with (self.folder / file.name).open("rb") as content:
            return mmap.mmap(content.fileno(), file.bytes, access=mmap.ACCESS_READ)


class Windows:
    """A map-style dataset of int64 arrays, which PyTorch's `DataLoader` stacks into tensors."""

    def __init__(self, shards: Shards, length: int, stride: int) -> None:
        self.shards = shards
        self.length = operator.index(length)
        self.stride = operator.index(stride)
        if min(self.length, self.stride) < 1:
            raise InputError(f"length and stride must be 1 or more, not {length} and {stride}")

    def __len__(self) -> int:
        return max((self.shards.token_count - self.length) // self.stride + 1, 0)

    def __getitem__(self, number: int) -> NDArray[np.int64]:
        start = _within(number, len(self), "window") * self.stride
        return self.shards._view(start, start + self.length).astype(np.int64)

    def __repr__(self) -> str:
        return f"<{len(self):,} windows of {self.length:,} tokens>"


def _manifest(folder: Path) -> Manifest:
    if (folder / MANIFEST).is_file():
        return load(folder / MANIFEST, Manifest)
    if (folder / UNFINISHED).exists():
        raise ShardError(f"{folder} is unfinished; run the same `lexmill pack` command to resume")
    raise ShardError(f"{folder} is no folder with a {MANIFEST}; name one that `lexmill pack` wrote")


def _within(number: int, count: int, noun: str) -> int:
    if not -count <= (number := operator.index(number)) < count:
        raise IndexError(f"there is no {noun} {number:,}; there are {count:,}")
    return number % count
