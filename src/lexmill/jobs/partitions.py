"""Divides the inputs into partitions: what a worker takes at a time.

A partition is a run of whole files, an extent of one file, or text that has been read already
because its file can only be read from the start. The documents come in the same order.
"""

import contextlib
import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from lexmill.core.errors import InputError
from lexmill.core.threads import stop_if_abandoned
from lexmill.corpus.batches import Batch, Texts, gathered
from lexmill.corpus.documents import Documents
from lexmill.corpus.extents import Extent
from lexmill.corpus.formats.context import Fragmenter
from lexmill.corpus.report import ReadError, Report, error_at
from lexmill.corpus.sources import LINK, Source

# What opening a file costs, as if it were bytes.
FILE_WEIGHT = 1 << 12
# For each worker. A file that one takes whole shows no progress, and cannot be resumed midway;
# but the more workers there are, the less a single reader can keep up with them.
WHOLE_BYTES = 64 << 20


class Cursor(NamedTuple):
    """How far a job has come: `sources` are done, and the next may be begun in one of two ways."""

    sources: int = 0
    extent_end: int = 0
    line: int = 1  # At `extent_end`.
    size: int = 0  # Of the batches taken from a source that is read from its start.


@dataclass
class Partition:
    """`report` is complete once the partition has been read."""

    documents: Documents
    after: Cursor
    stored_end: int  # How many of all the inputs' stored bytes are then done.
    extent: Extent | None = None
    held: list[Batch] = field(default_factory=list)
    report: Report = field(default_factory=Report)
    cut: Fragmenter | None = None  # It may hold a tokenizer, so it travels with the job, not here.
    _latest: Batch | None = None

    def batches(self) -> Iterator[Batch]:
        unread = (
            batch
            for source in self.documents.sources
            for batch, _ in self.documents.source_batches(
                source, self.report, self.cut, self.extent
            )
        )
        for batch in chain(self.held, gathered(unread)):
            stop_if_abandoned()
            self._latest = batch
            yield batch

    @contextlib.contextmanager
    def naming_origin(self, attempt: Callable[[str], object]) -> Iterator[None]:
        """If work on the latest batch fails, name the first document on which `attempt` does."""
        try:
            yield
        except ReadError:
            raise
        except InputError:
            batch = self._latest or Batch([], [])
            for origin, text in zip(batch.origins(), batch.strings(), strict=True):
                try:
                    attempt(str(text))
                except InputError as error:
                    raise InputError(f"{origin}: {error}") from None
            raise

    def text_columns(self) -> Iterator[Texts]:
        return (batch.texts for batch in self.batches())

    def fresh_copy(self, cut: Fragmenter | None, line: int = 1) -> "Partition":
        """A copy to be read, whose extent starts on this line."""
        partition = copy.copy(self)
        partition.cut = cut
        partition.report = copy.deepcopy(self.report)
        if self.extent:
            partition.extent = copy.copy(self.extent)
            partition.extent.line = line
        return partition


@dataclass
class Partitioner:
    """Partitions of about `size` bytes for `workers`, which may be `remote`."""

    documents: Documents
    cut: Fragmenter | None
    size: int
    workers: int
    remote: bool

    def partitions(self, start: Cursor) -> Iterator[Partition]:
        sources = self.documents.sources
        sizes = [source.size() for source in sources]
        total = sum(filter(None, sizes))
        done = sum(filter(None, sizes[: start.sources]))
        run: list[Source] = []
        weight = 0
        for number in range(start.sources, len(sources)):
            source, size = sources[number], sizes[number]
            cursor = start if number == start.sources else Cursor(number)
            # A pipe is ours alone, and so is the cache that holds a link's file.
            is_ours = size is None or (self.remote and bool(LINK.match(source.name)))
            is_small = not is_ours and (size or 0) <= self.size and cursor == Cursor(number)
            if run and (weight >= self.size or not is_small):
                yield self._partition(run, Cursor(number), done)
                run, weight = [], 0
            if is_small:
                run.append(source)
                weight += (size or 0) + FILE_WEIGHT
            elif is_ours or cursor.size:
                yield from self._read_here(source, cursor, done)
            else:
                yield from self._of_large_file(source, cursor, done, total)
            done += size or 0
        if run:
            yield self._partition(run, Cursor(len(sources)), done)

    def _of_large_file(
        self, source: Source, start: Cursor, done: int, total: int
    ) -> Iterator[Partition]:
        following = Cursor(start.sources + 1)
        extent = None
        for extent in self.documents.extents(source, start.extent_end, self.size):
            after = following if extent.is_last else Cursor(start.sources, extent.end)
            partition = self._partition([source], after, done + extent.stored_end)
            partition.extent = extent
            yield partition
        if extent:
            return
        size = source.size() or 0
        if self.workers > 1 and size <= min(total / self.workers, WHOLE_BYTES * self.workers):
            # There is enough else for the other workers to do meanwhile.
            yield self._partition([source], following, done + size)
        else:
            yield from self._read_here(source, start, done)

    def _read_here(self, source: Source, start: Cursor, done: int) -> Iterator[Partition]:
        report = Report()
        consumed = 0

        def batches() -> Iterator[Batch]:
            nonlocal consumed
            for batch, consumed in self.documents.source_batches(source, report, self.cut):  # noqa: B007
                yield batch

        held: list[Batch] = []
        size = given = 0
        for batch in gathered(batches()):
            size += batch.size
            if size <= start.size:
                given = size
                continue
            if given < start.size:
                remedy = "Remove the unfinished output, and start again."
                raise error_at(source.name, None, f"it reads otherwise than before. {remedy}")
            held.append(batch)
            if size - given >= self.size // 2:
                partition = self._partition([], Cursor(start.sources, size=size), done + consumed)
                partition.held, held, given = held, [], size
                yield partition
        # A job that resumes reads the source again, so its report counts only at the end.
        last = self._partition([], Cursor(start.sources + 1), done + consumed)
        last.held, last.report = held, report
        yield last

    def _partition(self, sources: list[Source], after: Cursor, stored_end: int) -> Partition:
        return Partition(self.documents.only(sources), after, stored_end)
