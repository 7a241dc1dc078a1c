"""Runs batches on several threads. Kernels release the GIL, so threads use all the cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_count(threads: int | None) -> int:
    """The number asked for, or else that of the cores that this process may use."""
    if threads is None:
        usable = getattr(os, "sched_getaffinity", None)
        return len(usable(0)) if usable else os.cpu_count() or 1
    if threads < 1:
        raise ValueError(f"threads must be 1 or more, or None for all cores, not {threads}")
    return threads


def map_in_order(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int | None = None
) -> Iterator[Result]:
    """Like `map`. Only a few items are in flight, so that a stream stays a stream."""
    count = thread_count(threads)
    remaining = iter(items)
    first = deque(islice(remaining, 2 if count > 1 else 0))
    remaining = chain((first.popleft() for _ in range(len(first))), remaining)
    if len(first) < 2:
        yield from map(work, remaining)
        return

    from concurrent.futures import ThreadPoolExecutor

    # A pool for each call: one that outlived it would be dead in a forked child.
    pool = ThreadPoolExecutor(count)
    try:
        pending = deque(pool.submit(work, item) for item in islice(remaining, 2 * count))
        while pending:
            result = pending.popleft().result()
            pending.extend(pool.submit(work, item) for item in islice(remaining, 1))
            yield result
    finally:
        pool.shutdown(cancel_futures=True)


def map_shares(documents: Any, work: Callable[[Any], Result], **options: Any) -> Iterator[Result]:
    """`Documents.map_shares`, for the packages that lie below the one that defines it."""
    if not hasattr(documents, "map_shares"):
        raise TypeError("a scheduler's workers read files; pass lexmill.read(...) as the documents")
    results: Iterator[Result] = documents.map_shares(work, **options)
    return results
