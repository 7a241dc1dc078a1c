"""Runs a job over the partitions of a corpus, on this machine's threads or on a cluster.

A job is a function of one partition. It must bear being run twice, and pickle if it is to travel.
"""

import contextlib
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple, Protocol, TypeVar

from lexmill.core.errors import InputError
from lexmill.core.progress import Progress
from lexmill.core.threads import map_in_order, thread_count
from lexmill.corpus.documents import Documents
from lexmill.corpus.formats.context import Fragmenter
from lexmill.corpus.report import EXAMPLES, Report
from lexmill.jobs.partitions import Cursor, Partition, Partitioner

Result = TypeVar("Result")

# A partition for a cluster must be worth a trip through its scheduler.
THREAD_PARTITION_BYTES = 4 << 20
CLUSTER_PARTITION_BYTES = 16 << 20


class Workers(Protocol):
    count: int
    remote: bool

    def map(self, work: Callable[[Any], Result], items: Iterable[Any]) -> Iterator[Result]: ...


class Threads:
    remote = False

    def __init__(self, count: int | None) -> None:
        self.count = thread_count(count)

    def map(self, work: Callable[[Any], Result], items: Iterable[Any]) -> Iterator[Result]:
        return map_in_order(work, items, self.count)


class Outcome(NamedTuple):
    """What came of a partition. Until `run` corrects it, `after.line` counts within the extent."""

    result: Any
    report: Report
    after: Cursor
    stored_end: int
    failed: bool = False
    faulty: Partition | None = None  # An extent with faults, whose lines want their true numbers.


@contextlib.contextmanager
def workers_for(threads: int | None, scheduler: Any) -> Iterator[Workers]:
    if scheduler is None:
        yield Threads(threads)
        return
    from lexmill.jobs.cluster import connected

    with connected(scheduler) as cluster:
        yield cluster


def map_partitions(
    documents: Documents,
    work: Callable[[Partition], Result],
    *,
    cut: Fragmenter | None = None,
    threads: int | None = None,
    scheduler: Any = None,
) -> Iterator[Result]:
    """A whole job, with the progress and warnings of any other pass over the documents."""
    report = documents.report = Report()
    progress = Progress(documents.total_size(), documents.progress)
    with workers_for(threads, scheduler) as workers, contextlib.closing(progress):
        for outcome in run(documents, work, cut, workers, Cursor(), report):
            progress.show(outcome.stored_end)
            yield outcome.result
    report.warn()


def run(
    documents: Documents,
    work: Callable[[Partition], Any],
    cut: Fragmenter | None,
    workers: Workers,
    start: Cursor,
    report: Report,
) -> Generator[Outcome]:
    """The partitions' outcomes from `start` on, in order. Their reports are added to `report`."""
    size = CLUSTER_PARTITION_BYTES if workers.remote else THREAD_PARTITION_BYTES
    partitions = Partitioner(documents, cut, size, workers.count, workers.remote).partitions(start)
    line = start.line
    for outcome in workers.map(partial(_attempt, work, cut), partitions):
        if outcome.faulty and (outcome.failed or len(report.first_skipped) < EXAMPLES):
            partition = outcome.faulty.fresh_copy(cut, line)
            if outcome.failed:
                outcome = _outcome(work(partition), partition)
                line = 1  # It has been counted in.
            else:
                for _ in partition.batches():
                    pass
                outcome = outcome._replace(report=partition.report)
        line = line + outcome.after.line - 1 if outcome.after.extent_end else 1
        report.add(outcome.report)
        yield outcome._replace(after=outcome.after._replace(line=line))


def _attempt(
    work: Callable[[Partition], Any], cut: Fragmenter | None, original: Partition
) -> Outcome:
    partition = original.fresh_copy(cut)
    try:
        outcome = _outcome(work(partition), partition)
    except InputError:
        if not partition.extent:
            raise
        return _outcome(None, partition)._replace(failed=True, faulty=original)
    return (
        outcome._replace(faulty=original)
        if partition.extent and partition.report.skipped
        else outcome
    )


def _outcome(result: Any, partition: Partition) -> Outcome:
    extent, after = partition.extent, partition.after
    after = after._replace(line=extent.line) if extent else after
    return Outcome(result, partition.report, after, partition.stored_end)
