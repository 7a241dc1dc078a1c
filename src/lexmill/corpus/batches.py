"""Documents in bulk, each with its origin."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from lexmill.display import printable

if TYPE_CHECKING:
    import numpy as np
    import pyarrow as pa

BATCH_BYTES = 4 << 20
# What a document costs beside its text, so that a run of empty ones also fills a batch.
DOCUMENT_BYTES = 16

Texts: TypeAlias = "list[str] | pa.LargeStringArray"
Rows: TypeAlias = "Sequence[int | None] | np.ndarray[Any, Any]"


class Origin(NamedTuple):
    """Where a document came from.

    `row` is the line on which it starts; in Parquet and JSON arrays, its number; and None for a
    whole file.
    """

    source: str
    row: int | None = None

    def __str__(self) -> str:
        return printable(self.source) + ("" if self.row is None else f":{self.row}")


@dataclass(frozen=True)
class Batch:
    """Some megabytes of documents: a list of str, or an Arrow array without nulls."""

    texts: Texts
    runs: list[tuple[str, Rows]]  # Each source in turn, with the rows that it gave.

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def size(self) -> int:
        """In bytes, roughly."""
        texts = self.texts
        content: int = sum(map(len, texts)) if isinstance(texts, list) else texts.nbytes
        return content + DOCUMENT_BYTES * len(texts)

    def strings(self) -> list[str]:
        return self.texts if isinstance(self.texts, list) else list(self.texts.to_pylist())

    def origins(self) -> Iterator[Origin]:
        for source, rows in self.runs:
            for row in rows:
                yield Origin(source, None if row is None else int(row))

    def origin_names(self) -> Iterator[str]:
        """`map(str, self.origins())`, at a fifth of the cost."""
        for source, rows in self.runs:
            name = printable(source)
            yield from (name if row is None else f"{name}:{row}" for row in rows)


def gathered(batches: Iterable[Batch]) -> Iterator[Batch]:
    """Join small batches, so that a folder of short files is worked on like one long file."""
    held: list[Batch] = []
    size = 0
    for batch in batches:
        if held and type(batch.texts) is not type(held[0].texts):
            yield _joined(held)
            held, size = [], 0
        held.append(batch)
        size += batch.size
        # Half, so that a full block less its markup passes through without a copy.
        if size >= BATCH_BYTES // 2:
            yield _joined(held)
            held, size = [], 0
    if held:
        yield _joined(held)


def _joined(batches: list[Batch]) -> Batch:
    if len(batches) == 1:
        return batches[0]
    runs = [run for batch in batches for run in batch.runs]
    if isinstance(batches[0].texts, list):
        return Batch([text for batch in batches for text in batch.texts], runs)
    import pyarrow as pa

    return Batch(pa.concat_arrays([batch.texts for batch in batches]), runs)
