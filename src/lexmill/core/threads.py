"""Runs batches on several threads. Kernels release the GIL, so threads use all the cores."""

import functools
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from contextvars import ContextVar
from itertools import chain, islice
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from lexmill.core.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")
Value = TypeVar("Value")

WAKING_SECONDS = 0.1
# The pool that this thread works for, after those that its caller works for.
_pools: ContextVar[tuple["_Pool", ...]] = ContextVar("pools", default=())


def thread_count(threads: int | None) -> int:
    """The number asked for, or else that of the cores that this process may use."""
    if threads is None:
        usable = getattr(os, "sched_getaffinity", None)
        return len(usable(0)) if usable else os.cpu_count() or 1
    if threads < 1:
        raise InputError(f"threads must be 1 or more, or None for all cores, not {threads}")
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


class PerThread(Generic[Value]):
    """A value of its own for each thread that asks, and afterwards all of them."""

    def __init__(self, new: Callable[[], Value]) -> None:
        self._new = new
        self._values: dict[int, Value] = {}

    def own(self) -> Value:
        thread = threading.get_ident()
        if thread not in self._values:
            self._values[thread] = self._new()
        return self._values[thread]

    def drop_own(self) -> None:
        del self._values[threading.get_ident()]

    def take_all(self) -> list[Value]:
        """There is at least one."""
        values, self._values = list(self._values.values()), {}
        return values or [self._new()]


class Abandoned(BaseException):
    """Ends work whose result nobody will read."""


class _Pool:
    """Threads for one call: a pool that outlived it would be dead in a forked child.

    It is built on `SimpleQueue`, since Ctrl-C can leave a `Future`'s lock held, and the process
    unable to exit. With no thread to be had, as at exit, the caller does the work.
    """

    def __init__(self, count: int) -> None:
        self.closed = False
        self._count = count
        self._threads: list[threading.Thread] = []
        self._tasks: SimpleQueue[Any] = SimpleQueue()

    def start(self, work: Callable[[Item], Result], item: Item) -> Callable[[], Result]:
        """Returns the call that waits for the result."""
        reply: SimpleQueue[Any] = SimpleQueue()
        self._tasks.put((work, item, reply))
        if len(self._threads) < self._count:
            pools = (*_pools.get(), self)
            self._threads.append(threading.Thread(None, self._serve, "lexmill", [pools]))
            with suppress(RuntimeError):
                self._threads[-1].start()
        return functools.partial(self._result, reply)

    def close(self) -> None:
        self.closed = True
        for _ in self._threads:
            self._tasks.put(None)
        for thread in self._threads:
            # The garbage collector may close a pool from one of its own threads.
            if thread.is_alive() and thread is not threading.current_thread():
                thread.join()

    def _serve(self, pools: tuple["_Pool", ...]) -> None:
        _pools.set(pools)
        while not self.closed:
            try:
                self._do(self._tasks.get(timeout=WAKING_SECONDS))
            except Empty:
                if not threading.main_thread().is_alive():
                    return

    def _do(self, task: Any) -> None:
        if self.closed:
            return
        work, item, reply = task
        try:
            reply.put((work(item), None))
        except BaseException as error:
            reply.put((None, error))

    def _result(self, reply: SimpleQueue[Any]) -> Any:
        """Waits in short spells: a signal that goes to another thread does not end a wait."""
        while True:
            if not any(thread.is_alive() for thread in self._threads) and reply.empty():
                self._do(self._tasks.get_nowait())
            try:
                result, error = reply.get(timeout=WAKING_SECONDS)
            except Empty:
                continue
            if error is None:
                return result
            try:
                raise error
            finally:
                del error  # Its traceback holds this frame.


if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property as cached_property
else:

    class cached_property(functools.cached_property):
        """Without Python 3.11's lock, which a fork could leave held for all of a class."""

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            return vars(instance).setdefault(self.attrname, self.func(instance))
