"""Runs a count over documents: on this machine's threads, or on a cluster's workers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, Generic, TypeVar

from lexmill.core.errors import InputError
from lexmill.core.threads import map_in_order, stop_if_abandoned
from lexmill.corpus import Documents
from lexmill.jobs.running import map_partitions

Result = TypeVar("Result")


class Count(ABC, Generic[Result]):
    """A count under way. Its result does not depend on the order of the batches."""

    @abstractmethod
    def batches(self, documents: Any) -> Iterable[Any]: ...

    @abstractmethod
    def add(self, batch: Any) -> None:
        """Several threads may call this at once."""

    @abstractmethod
    def merge(self, result: Result) -> None:
        """Add what another process has counted."""

    @abstractmethod
    def result(self) -> Result: ...

    def add_partition(self, partition: Any) -> None:
        """A partition of what `lexmill.read` gives is read by the thread that counts it."""
        for batch in self.batches(partition):
            stop_if_abandoned()
            self.add(batch)


def run_count(
    new_count: Callable[[], Count[Result]],
    documents: Any,
    threads: int | None,
    scheduler: Any = None,
    cut: Callable[[Iterable[str]], Iterator[str]] | None = None,
) -> Result:
    """`new_count` must pickle if there is a `scheduler`. `cut` makes parts of a huge text file."""
    count = new_count()
    if isinstance(documents, Documents):
        if scheduler is None:
            _add_partitions(count, documents, threads, cut)
        else:
            work = partial(_count_partition, new_count)
            for result in map_partitions(documents, work, cut=cut, scheduler=scheduler):
                count.merge(result)
    elif scheduler is None:
        for _ in map_in_order(count.add, count.batches(documents), threads):
            pass
    else:
        raise TypeError("a scheduler's workers read files; pass lexmill.read(...) as the documents")
    return count.result()


def _add_partitions(count: Count[Any], documents: Any, threads: int | None, cut: Any) -> None:
    failures = []

    def add(partition: Any) -> None:
        try:
            count.add_partition(partition)
        except InputError as error:
            failures.append(error)
            raise

    for _ in map_partitions(documents, add, cut=cut, threads=threads):
        pass
    # A partition that fails is read again, to name the line. Had it passed then, it counted twice.
    if failures:
        raise failures[0]


def _count_partition(new_count: Callable[[], Count[Result]], partition: Any) -> Result:
    count = new_count()
    count.add_partition(partition)
    return count.result()
