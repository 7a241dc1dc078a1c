"""The ids of many texts, and how they are got on all cores."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, TypeAlias, overload

import numpy as np
from numpy.typing import NDArray

from lexmill.scanner.batches import text_batches
from lexmill.scanner.kernels.buffer import Buffer
from lexmill.scanner.kernels.texts import Texts
from lexmill.subword.kernels.encoder import Encoder, extend
from lexmill.subword.kernels.steps import Pieces
from lexmill.subword.pipeline import Pipeline
from lexmill.subword.stages import chain
from lexmill.threads import map_in_order, thread_count

Ids: TypeAlias = NDArray[np.uint32]

BATCH_SIZE = 1 << 18
# A text this long is shared among the threads.
HUGE_TEXT = 1 << 21


class IdBatch:
    """Rows of ids, end to end: row `i` is `ids[offsets[i]:offsets[i + 1]]`."""

    __module__ = "lexmill"
    __slots__ = ("ids", "offsets")

    def __init__(self, ids: Ids, offsets: NDArray[np.int64]) -> None:
        self.ids = ids
        self.offsets = offsets

    @property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @overload
    def __getitem__(self, row: int) -> Ids: ...
    @overload
    def __getitem__(self, row: slice) -> list[Ids]: ...
    def __getitem__(self, row: int | slice) -> Ids | list[Ids]:
        picked = range(len(self))[row]
        if isinstance(picked, range):
            return [self[index] for index in picked]
        return self.ids[self.offsets[picked] : self.offsets[picked + 1]]

    def __iter__(self) -> Iterator[Ids]:
        return (self.ids[start:end] for start, end in pairwise(self.offsets.tolist()))

    def tolist(self) -> list[list[int]]:
        return [row.tolist() for row in self]

    def to_arrow(self) -> Any:
        """An Arrow `large_list<uint32>` array that shares this batch's memory."""
        import pyarrow as pa

        return pa.LargeListArray.from_arrays(self.offsets, self.ids)

    def __arrow_c_array__(self, requested_schema: object = None) -> Any:
        return self.to_arrow().__arrow_c_array__(requested_schema)

    def __repr__(self) -> str:
        return f"<IdBatch of {len(self):,} rows and {len(self.ids):,} ids>"


def encode_all(
    pipeline: Pipeline, documents: Iterable[Any], framed: bool, threads: int | None
) -> IdBatch:
    threads = thread_count(threads)
    batches: list[Any] = list(text_batches(documents, BATCH_SIZE))
    size = sum(batch.size for batch in batches)
    # Memory that is asked for but never written costs nothing, and growing would mean copying.
    ids = Buffer(np.uint32, max(min(size, 1 << 28), size // 3) + 2 * sum(map(len, batches)))
    offsets = [np.zeros(1, np.int64)]
    if threads == 1 or size < 2 * BATCH_SIZE:
        offsets += [
            pipeline.run(Encoder.encode_texts, batch, framed, ids, size) for batch in batches
        ]
        return IdBatch(ids.finish(), np.concatenate(offsets))

    def encode(batch: Any) -> tuple[list[Ids], NDArray[np.int64]]:
        ends: list[NDArray[np.int64]] = []
        own = Buffer(np.uint32, batch.size // 2)
        huge = batch.size >= HUGE_TEXT
        if huge:
            # A batch ends with the text that fills it, so only its last can be huge.
            last, batch = batch.source[-1], Texts(batch.source[:-1])
        ends.append(pipeline.run(Encoder.encode_texts, batch, framed, own, size // threads))
        parts = [own.finish()]
        if huge:
            text = last if isinstance(last, str) else last.as_buffer().to_pybytes()
            parts += encode_shared(pipeline, text, framed, threads)
            ends.append(np.array([sum(map(len, parts))]))
        return parts, np.concatenate(ends)

    for parts, ends in map_in_order(encode, batches, threads):
        offsets.append(ends + ids.size)
        for part in parts:
            extend(ids, part)
    return IdBatch(ids.finish(), np.concatenate(offsets))


def encode_shared(pipeline: Pipeline, text: str | bytes, framed: bool, threads: int) -> list[Ids]:
    """One text's ids, in parts. Each thread takes a share, and the seams are checked."""
    pieces = Pieces()
    chain(pipeline.front, pieces).feed_text(text)

    def encode(bounds: tuple[int, int]) -> tuple[Ids, int, int]:
        return pipeline.run(Encoder.encode_share, pieces, *bounds)

    bounds = np.linspace(0, pieces.size, 2 * threads + 1).astype(np.int64).tolist()
    shares = list(map_in_order(encode, pairwise(bounds), threads))
    if any(left[2] != right[1] for left, right in pairwise(shares)):
        shares = [encode((0, pieces.size))]
    before, after = (np.array(ids if framed else [], np.uint32) for ids in pipeline.frame)
    return [before, *(share[0] for share in shares), after]
