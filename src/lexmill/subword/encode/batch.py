"""The ids of many texts, and how they are got on all cores."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, TypeAlias, overload

import numpy as np
from numpy.typing import NDArray

from lexmill.core._buffer import Buffer
from lexmill.core._texts import Texts
from lexmill.core.batches import text_batches
from lexmill.core.threads import map_in_order, thread_count
from lexmill.subword.encode._encoder import Encoder, extend
from lexmill.subword.encode.pipeline import Pipeline
from lexmill.subword.encode.split_points import Fragment, SplitPoints

Ids: TypeAlias = NDArray[np.uint32]

BATCH_SIZE = 1 << 18
# A text this long is divided among the threads.
HUGE_TEXT = 1 << 21


class IdBatch:
    """What `Tokenizer.encode_batch` returns: a row of ids for each text, in one NumPy array.

    Row `i` is `ids[offsets[i]:offsets[i + 1]]`. Indexing and iterating give such views.

    >>> batch = lm.Tokenizer.train(["low lower"], vocab_size=259).encode_batch(["low", "slow"])
    >>> batch.tolist(), batch.offsets.tolist()
    ([[258], [83, 258]], [0, 1, 3])
    """

    __module__ = "lexmill"
    __slots__ = ("ids", "offsets")

    def __init__(self, ids: Ids, offsets: NDArray[np.int64]) -> None:
        self.ids = ids
        self.offsets = offsets

    @property
    def lengths(self) -> NDArray[np.int64]:
        """The number of ids in each row."""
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
        """A copy of the rows as Python lists."""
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
    pipeline: Pipeline, documents: Iterable[Any], add_special_tokens: bool, threads: int | None
) -> IdBatch:
    threads = thread_count(threads)
    batches: list[Any] = list(text_batches(documents, BATCH_SIZE))
    size = sum(batch.size for batch in batches)
    # Memory that is asked for but never written costs nothing, and growing would mean copying.
    ids = Buffer(np.uint32, max(min(size, 1 << 28), size // 3) + 2 * sum(map(len, batches)))
    offsets = [np.zeros(1, np.int64)]
    if threads == 1 or size < 2 * BATCH_SIZE:
        for batch in batches:
            offsets.append(pipeline.run(Encoder.encode_texts, batch, add_special_tokens, ids, size))
        return IdBatch(ids.finish(), np.concatenate(offsets))

    def encode(batch: Any) -> tuple[list[Ids], NDArray[np.int64]]:
        if huge := batch.size >= HUGE_TEXT:
            # A batch ends with the text that fills it, so only its last can be huge.
            last, batch = batch.source[-1], Texts(batch.source[:-1])
        own = Buffer(np.uint32, batch.size // 2)
        ends = pipeline.run(Encoder.encode_texts, batch, add_special_tokens, own, size)
        parts = [own.finish()]
        if huge:
            text = last if isinstance(last, str) else last.as_py()
            template = pipeline.template if add_special_tokens else ([], [])
            before, after = (np.array(side, np.uint32) for side in template)
            parts += [before, *_encode_fragments(pipeline, text, threads), after]
            ends = np.append(ends, sum(map(len, parts)))
        return parts, ends

    for parts, ends in map_in_order(encode, batches, threads):
        offsets.append(ends + ids.size)
        for part in parts:
            extend(ids, part)
    return IdBatch(ids.finish(), np.concatenate(offsets))


def split_points(pipeline: Pipeline) -> SplitPoints:
    return SplitPoints([*pipeline.front, *filter(None, [pipeline.split]), *pipeline.back])


def _encode_fragments(pipeline: Pipeline, text: str, threads: int) -> list[Ids]:
    """One text's ids, in parts, without special tokens."""

    def encode(fragment: str) -> Ids:
        lead = fragment.lead if isinstance(fragment, Fragment) else ""
        ids = Buffer(np.uint32, len(fragment) // 2)
        texts = Texts([lead + fragment if lead else fragment])
        pipeline.run(Encoder.encode_texts, texts, False, ids, len(text))
        own: Ids = ids.finish()[pipeline.run(Encoder.count, lead, False) :]
        return own

    fragments = split_points(pipeline).fragments([text], BATCH_SIZE)
    return list(map_in_order(encode, fragments, threads))
