"""The workers' part of packing: from a partition's texts to rows of ids that are ready to write."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np

from lexmill.corpus.batches import Batch, Texts
from lexmill.corpus.blocks import MAX_ROW_BYTES
from lexmill.jobs.partitions import Partition
from lexmill.scanner.protocols import SupportsIds
from lexmill.shards._rows import join_rows
from lexmill.shards.validation import is_validation
from lexmill.splitters import Splitter
from lexmill.subword import Tokenizer
from lexmill.subword.encode.split_points import Fragment, SplitPoints
from lexmill.vocabulary import WordTokenizer

SPILL_SUFFIX = ".spill"
MOST_HELD_BYTES = 16 << 20
# The first fragment must hold all that `is_validation` reads of a document.
FRAGMENT_SIZE = 1 << 20


class Rows(NamedTuple):
    """Ids for one split, and where among them each document ends."""

    split: int | None  # None to go on with the latest document.
    ids: Any
    ends: Any


@dataclass
class Encoding:
    """Rows that are too large to hold, or would have to travel, go through a file in `folder`."""

    tokenizer: SupportsIds
    dtype: Any
    separator: int
    allow_special: bool | list[str]
    validation: float
    folder: Path
    remote: bool

    def cut(self, blocks: Iterable[str]) -> Iterator[str]:
        """A text file that is one document: whole, or in fragments if it is huge."""
        if isinstance(self.tokenizer, Tokenizer):
            points = self.tokenizer.split_points(self.allow_special)
        elif isinstance(cutter := cast(WordTokenizer, self.tokenizer).cutter, Splitter):
            points = SplitPoints([cutter.scanner])
        else:
            # A lexer's mode depends on all the text before.
            return iter(["".join(blocks)])
        return points.fragments(blocks, FRAGMENT_SIZE, MAX_ROW_BYTES)

    def __call__(self, partition: Partition) -> list[Rows] | Path:
        with partition.naming_origin(self._ids):
            return self._kept(
                rows for batch in partition.batches() for rows in self._batch_rows(batch)
            )

    def _kept(self, made: Iterator[Rows]) -> list[Rows] | Path:
        held: list[Rows] = []
        size = 0
        for rows in made:
            held.append(rows)
            size += rows.ids.nbytes + rows.ends.nbytes
            if self.remote or size > MOST_HELD_BYTES:
                return self._spill(chain(held, made))
        return held

    def _batch_rows(self, batch: Batch) -> Iterator[Rows]:
        if not isinstance(batch.texts, list):
            yield from self._rows(batch.texts)
            return
        for kind, texts in groupby(batch.texts, type):
            if kind is Fragment:
                yield from map(self._fragment_rows, texts)
            else:
                yield from self._rows(list(texts))

    def _rows(self, texts: Texts) -> Iterator[Rows]:
        ids, offsets = self._encode(texts)
        starts, ends = offsets[:-1], offsets[1:]
        if not self.validation:
            yield self._joined(0, ids, starts, ends)
            return
        chosen = is_validation(texts, self.validation)
        for split, mask in enumerate([~chosen, chosen]):
            yield self._joined(split, ids, starts[mask], ends[mask])

    def _fragment_rows(self, fragment: Any) -> Rows:
        ids, start = self._ids(fragment.lead + fragment), len(self._ids(fragment.lead))
        split = int(is_validation([fragment], self.validation)[0]) if fragment.is_first else None
        rows = self._joined(split, ids, np.array([start]), np.array([len(ids)]))
        return rows if fragment.is_last else Rows(split, rows.ids[:-1], rows.ends[:0])

    def _joined(self, split: int | None, ids: Any, starts: Any, ends: Any) -> Rows:
        sizes = ends - starts + 1
        joined = np.empty(sizes.sum(), self.dtype)
        join_rows(ids, starts, ends, self.separator, joined)
        return Rows(
            split, joined.astype(joined.dtype.newbyteorder("<"), copy=False), sizes.cumsum()
        )

    def _encode(self, texts: Texts) -> tuple[Any, Any]:
        """The ids end to end, and each text's offset."""
        batch = self.tokenizer.encode_batch(
            texts, add_special_tokens=False, allow_special=self.allow_special, threads=1
        )
        return batch.ids, batch.offsets

    def _ids(self, text: str) -> Any:
        return self._encode([text])[0]

    def _spill(self, made: Iterable[Rows]) -> Path:
        # A name of its own each time, since a task that was given up for lost may still run.
        path = self.folder / (os.urandom(12).hex() + SPILL_SUFFIX)
        with path.open("xb") as file:
            for split, ids, ends in made:
                file.write(
                    np.array([-1 if split is None else split, len(ids), len(ends)], "<i8").data
                )
                file.write(ids)
                file.write(ends.astype("<i8"))
        return path

    def collected(self, result: list[Rows] | Path) -> Iterator[Rows]:
        """The rows that a call made."""
        if isinstance(result, list):
            yield from result
            return
        dtype = np.dtype(self.dtype).newbyteorder("<")
        with result.open("rb") as file:
            while header := file.read(3 * 8):
                split, id_count, row_count = np.frombuffer(header, "<i8").tolist()
                ids = np.frombuffer(file.read(id_count * dtype.itemsize), dtype, id_count)
                ends = np.frombuffer(file.read(row_count * 8), "<i8", row_count)
                yield Rows(None if split < 0 else split, ids, ends)
        result.unlink()
