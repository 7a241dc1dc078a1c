"""Runs a job over the shares of a corpus, on this machine's threads or on a cluster.

A job is a function of one share. It must bear being run twice, and pickle if it is to travel.
"""

import contextlib
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple, Protocol, TypeVar

from lexmill.core.progress import Progress
from lexmill.core.threads import map_in_order, thread_count
from lexmill.corpus.documents import Documents
from lexmill.corpus.formats.reading import Cutter
from lexmill.corpus.report import EXAMPLES, Report
from lexmill.jobs.partitions import Cursor, Division, Share

Result = TypeVar("Result")

# A share for a cluster must be worth a trip through its scheduler.
THREAD_SHARE_BYTES = 4 << 20
CLUSTER_SHARE_BYTES = 16 << 20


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


class Done(NamedTuple):
    """What came of a share. Until `run` corrects it, `after.line` counts within the extent."""

    result: Any
    report: Report
    after: Cursor
    stored_end: int
    failed: bool = False
    doubtful: Share | None = None  # An extent with faults, whose lines want their true numbers.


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
    work: Callable[[Share], Result],
    *,
    cut: Cutter | None = None,
    threads: int | None = None,
    scheduler: Any = None,
) -> Iterator[Result]:
    """A whole job, with the progress and warnings of any other pass over the documents."""
    report = documents.report = Report()
    progress = Progress(documents.total_size(), documents.progress)
    with workers_for(threads, scheduler) as workers, contextlib.closing(progress):
        for done in run(documents, work, cut, workers, Cursor(), report):
            progress.show(done.stored_end)
            yield done.result
    report.warn()


def run(
    documents: Documents,
    work: Callable[[Share], Any],
    cut: Cutter | None,
    workers: Workers,
    start: Cursor,
    report: Report,
) -> Generator[Done]:
    """The shares' outcomes from `start` on, in order. Their reports are added to `report`."""
    size = CLUSTER_SHARE_BYTES if workers.remote else THREAD_SHARE_BYTES
    shares = Division(documents, cut, size, workers.count, workers.remote).shares(start)
    line = start.line
    for done in workers.map(partial(_attempt, work, cut), shares):
        if done.doubtful and (done.failed or len(report.first_skipped) < EXAMPLES):
            share = done.doubtful.anew(cut, line)
            if done.failed:
                done = _outcome(work(share), share)
                line = 1  # It has been counted in.
            else:
                for _ in share.batches():
                    pass
                done = done._replace(report=share.report)
        line = line + done.after.line - 1 if done.after.extent_end else 1
        report.add(done.report)
        yield done._replace(after=done.after._replace(line=line))


def _attempt(work: Callable[[Share], Any], cut: Cutter | None, original: Share) -> Done:
    share = original.anew(cut)
    try:
        done = _outcome(work(share), share)
    except ValueError:
        if not share.extent:
            raise
        return _outcome(None, share)._replace(failed=True, doubtful=original)
    return done._replace(doubtful=original) if share.extent and share.report.skipped else done


def _outcome(result: Any, share: Share) -> Done:
    after = share.after._replace(line=share.extent.line) if share.extent else share.after
    return Done(result, share.report, after, share.stored_end)
