"""Runs batches on several threads. Kernels release the GIL, so threads use all the cores."""

import functools
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from contextvars import ContextVar
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

WAKING_SECONDS = 0.1
# The pool that this thread works for, after those that its caller works for.
_pools: ContextVar[tuple["_Pool", ...]] = ContextVar("pools", default=())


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
    """Like `map`. Only a few items are in flight, so that a stream stays a stream.

    If the caller leaves early, as on Ctrl-C, work under way ends at its next `stop_if_abandoned`.
    """
    count = thread_count(threads)
    remaining = iter(items)
    first = deque(islice(remaining, 2 if count > 1 else 0))
    remaining = chain((first.popleft() for _ in range(len(first))), remaining)
    if len(first) < 2:
        yield from map(work, remaining)
        return

    with closing(_Pool(count)) as pool:
        pending = deque(pool.start(work, item) for item in islice(remaining, 2 * count))
        while pending:
            result = pending.popleft()()
            pending.extend(pool.start(work, item) for item in islice(remaining, 1))
            yield result


def stop_if_abandoned() -> None:
    """For long work to call now and then, since signals reach only the main thread."""
    for pool in _pools.get():
        if pool.closed:
            raise Abandoned


class Abandoned(BaseException):
    """Ends work whose result nobody will read."""


class _Pool:
    """Threads for one call: a pool that outlived it would be dead in a forked child."""

    def __init__(self, count: int) -> None:
        self.closed = False
        self._count = count
        self._executor: Any = None

    def start(self, work: Callable[[Item], Result], item: Item) -> Callable[[], Result]:
        """Returns the call that waits for the result."""
        try:
            if self._executor is None:
                from concurrent.futures import ThreadPoolExecutor

                pools = (*_pools.get(), self)
                self._executor = ThreadPoolExecutor(self._count, "lexmill", _pools.set, (pools,))
            future = self._executor.submit(work, item)
        except RuntimeError as error:
            # Once the main thread has ended, other threads and `atexit` get no pool.
            if "shutdown" in str(error):
                return functools.partial(work, item)
            raise MemoryError("there is no room for another thread; pass threads=1") from error
        return functools.partial(_result, future)

    def close(self) -> None:
        self.closed = True
        executor, self._executor = self._executor, None
        if executor:
            executor.shutdown(cancel_futures=True)


def _result(future: Any) -> Any:
    """A signal that comes just before a wait, or to another thread, does not end that wait."""
    while not future.done():
        with suppress(TimeoutError):
            future.exception(WAKING_SECONDS)
    return future.result()


if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property as cached_property
else:

    class cached_property(functools.cached_property):
        """Without Python 3.11's lock, which a fork could leave held for all of a class."""

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            return vars(instance).setdefault(self.attrname, self.func(instance))
