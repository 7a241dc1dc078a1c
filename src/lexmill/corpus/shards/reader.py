"""Reads a finished folder of shards."""

import functools
import operator
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexmill.corpus.report import listed
from lexmill.corpus.shards.manifest import (
    INDEX_TYPE,
    MANIFEST,
    UNFINISHED,
    File,
    Manifest,
    ShardError,
    faults,
    load,
)
from lexmill.corpus.shards.options import fingerprint, with_vocabulary

# Each map keeps a file open, and a process may have as few as 256.
MOST_MAPS = 64


class Shards:
    """The documents of one split of what `pack` wrote: `shards[i]` is one's ids and separator.

    Files are mapped on first use, and a pickle holds only the path, so worker processes can share
    one of these.
    """

    __module__ = "lexmill"

    def __init__(self, folder: str | os.PathLike[str], *, split: str = "train") -> None:
        self.folder = Path(folder).expanduser().absolute()
        self.split = split
        self.manifest = _manifest(Path(folder).expanduser())
        if split not in self.manifest.splits:
            raise ShardError(
                f"{folder} has no split {split!r}, only {' and '.join(self.manifest.splits)}; "
                "--validation makes a second one"
            )
        self.dtype = np.dtype(self.manifest.dtype).newbyteorder("<")
        self._listing = self.manifest.splits[split]
        self._check(thorough=False)
        self._shard = functools.lru_cache(MOST_MAPS)(self._map_shard)

    @property
    def token_count(self) -> int:
        return self._listing.tokens

    def __len__(self) -> int:
        return self._listing.documents

    def __getitem__(self, number: int) -> NDArray[Any]:
        number = _within(number, len(self), "document")
        return self.tokens(int(self._ends[number - 1]) if number else 0, int(self._ends[number]))

    def __iter__(self) -> Iterator[NDArray[Any]]:
        return map(self.__getitem__, range(len(self)))

    def tokens(self, start: int, end: int) -> NDArray[Any]:
        """A copy of the ids from `start` to `end`, with all the documents laid end to end."""
        if not 0 <= start <= end <= self.token_count:
            raise IndexError(f"{start:,} to {end:,} is not within the {self.token_count:,} tokens")
        ids = np.empty(end - start, self.dtype)
        done = 0
        while done < len(ids):
            number, offset = divmod(start + done, self.manifest.shard_tokens)
            part = self._shard(number)[offset : offset + len(ids) - done]
            ids[done : done + len(part)] = part
            done += len(part)
        return ids

    def windows(self, length: int, *, stride: int | None = None) -> "Windows":
        """Runs of `length` ids, one every `stride`; by default, each starts where one ends."""
        return Windows(self, length, length if stride is None else stride)

    def verify(self, *, tokenizer: Any = None) -> None:
        """Raise `ShardError` if any byte of any split, or the tokenizer, is not the manifest's."""
        expected = self.manifest.tokenizer_sha256
        if tokenizer is not None and fingerprint(with_vocabulary(tokenizer)) != expected:
            raise ShardError(f"{self.folder} was packed with another tokenizer; use that one")
        self._check(thorough=True)

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(Shards, split=self.split), (self.folder,)

    def __repr__(self) -> str:
        return f"<Shards: {len(self):,} documents, {self.token_count:,} {self.dtype.name} tokens>"

    def _check(self, thorough: bool) -> None:
        found = faults(self.folder, self.manifest, thorough=thorough)
        if found := found or _contradictions(self.manifest):
            raise ShardError(
                f"{self.folder} is damaged: {listed(found, len(found))}; "
                "copy it again, or pack it again with --overwrite"
            )

    @functools.cached_property
    def _ends(self) -> NDArray[np.uint64]:
        return self._map(self._listing.index, INDEX_TYPE)

    def _map_shard(self, number: int) -> NDArray[Any]:
        return self._map(self._listing.shards[number], self.dtype)

    def _map(self, file: File, dtype: Any) -> NDArray[Any]:
        return np.asarray(np.memmap(self.folder / file.name, dtype, "r"))


class Windows:
    """A map-style dataset of int64 arrays, which PyTorch's `DataLoader` stacks into tensors."""

    def __init__(self, shards: Shards, length: int, stride: int) -> None:
        self.shards = shards
        self.length = operator.index(length)
        self.stride = operator.index(stride)
        if min(self.length, self.stride) < 1:
            raise ValueError(f"length and stride must be 1 or more, not {length} and {stride}")

    def __len__(self) -> int:
        return max((self.shards.token_count - self.length) // self.stride + 1, 0)

    def __getitem__(self, number: int) -> NDArray[np.int64]:
        start = _within(number, len(self), "window") * self.stride
        return self.shards.tokens(start, start + self.length).astype(np.int64)

    def __repr__(self) -> str:
        return f"<{len(self):,} windows of {self.length:,} tokens>"


def _manifest(folder: Path) -> Manifest:
    if (folder / MANIFEST).is_file():
        return load(folder / MANIFEST, Manifest)
    if (folder / UNFINISHED).exists():
        raise ShardError(f"{folder} is unfinished; run the same `lexmill pack` command to resume")
    raise ShardError(f"{folder} is no folder with a {MANIFEST}; name one that `lexmill pack` wrote")


def _contradictions(manifest: Manifest) -> list[str]:
    id_size = np.dtype(manifest.dtype).itemsize
    found = []
    for name, split in manifest.splits.items():
        full, rest = divmod(split.tokens, manifest.shard_tokens)
        sizes = [file.bytes / id_size for file in split.shards]
        fits = len(sizes) == full + bool(rest)
        fits = fits and sizes == [manifest.shard_tokens] * full + [rest] * bool(rest)
        if not fits or split.index.bytes != split.documents * np.dtype(INDEX_TYPE).itemsize:
            found.append(f"the manifest's counts for {name} do not fit its files")
    return found


def _within(number: int, count: int, noun: str) -> int:
    if not -count <= (number := operator.index(number)) < count:
        raise IndexError(f"there is no {noun} {number:,}; there are {count:,}")
    return number % count
