"""Dask distributed's workers, used as threads are: results in order, and few in flight."""

import contextlib
import logging
import pickle
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from typing import Any, TypeVar

from lexmill.core.errors import InputError

try:
    import dask.config
    import distributed
except ModuleNotFoundError as error:
    raise InputError("a scheduler needs Dask; run pip install 'lexmill[dask]'") from error

Result = TypeVar("Result")

CONNECT_SECONDS = 10
FIRST_WORKER_SECONDS = 120
CENSUS_SECONDS = 2
TASKS_PER_THREAD = 3


@contextlib.contextmanager
def connected(scheduler: Any) -> Iterator["Cluster"]:
    """A caller's client is left open; one made here for an address is closed."""
    if isinstance(scheduler, distributed.Client):
        if scheduler.asynchronous or scheduler.status != "running":
            raise InputError("the Client must be open, and not asynchronous; make a new one")
        yield Cluster(scheduler)
        return
    if not isinstance(scheduler, str) or not scheduler.strip():
        raise InputError(
            f"a scheduler is an address such as tcp://host:8786, or a Client, not {scheduler!r}"
        )
    try:
        distributed.comm.get_address_host(scheduler.strip())
    except ValueError as error:
        raise InputError(f"{scheduler} is no address such as tcp://host:8786 ({error})") from None
    try:
        client = distributed.Client(
            scheduler.strip(), timeout=CONNECT_SECONDS, set_as_default=False
        )
    except OSError as error:
        raise ConnectionError(
            f"no Dask scheduler answers at {scheduler}; check the address that it printed"
        ) from error
    with client:
        yield Cluster(client)


class Cluster:
    remote = True

    def __init__(self, client: Any) -> None:
        self.client = client
        self._count_threads()
        self.count = sum(self.threads.values())

    def map(self, work: Callable[[Any], Result], items: Iterable[Any]) -> Iterator[Result]:
        """`work` is sent once to each worker, where it keeps its caches from task to task.

        A task follows the copy that it is given. If that copy's worker dies, Dask makes both
        again on another.
        """
        payload = _pickled(work)
        copies: dict[str, Any] = {}
        pending: deque[tuple[Any, str]] = deque()
        try:
            for item in items:
                if time.monotonic() - self.counted_at > CENSUS_SECONDS:
                    self._count_threads()
                busy = Counter(worker for task, worker in pending if not task.done())
                worker = min(self.threads, key=lambda name: busy[name] / self.threads[name])
                if worker not in copies:
                    copies[worker] = self._submit(worker, pickle.loads, payload)
                # As bytes, since Dask would search anything else for tasks.
                task = self._submit(worker, _call, copies[worker], _pickled(item))
                pending.append((task, worker))
                most = TASKS_PER_THREAD * sum(self.threads.values())
                while pending and (len(pending) >= most or pending[0][0].done()):
                    yield _result(pending.popleft()[0])
            while pending:
                yield _result(pending.popleft()[0])
        finally:
            for task in [*(task for task, _ in pending), *copies.values()]:
                task.release()

    def _submit(self, worker: str, *call: Any) -> Any:
        # Dask would advise scattering large arguments, but those are lost with their worker.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 GiB"}):
            return self.client.submit(*call, workers=[worker], allow_other_workers=True, pure=False)

    def _count_threads(self) -> None:
        self.threads: dict[str, int] = self.client.nthreads()
        if not self.threads:
            logging.getLogger("lexmill").warning("lexmill: waiting for a Dask worker")
            try:
                self.client.wait_for_workers(1, timeout=FIRST_WORKER_SECONDS)
            except TimeoutError:
                raise ConnectionError(
                    "the scheduler has no workers; start some with `dask worker`"
                ) from None
            self.threads = self.client.nthreads()
        self.counted_at = time.monotonic()


def _pickled(value: object) -> bytes:
    data: bytes = distributed.protocol.pickle.dumps(value)
    return data


def _call(work: Callable[[Any], Result], item: bytes) -> Result:
    try:
        return work(pickle.loads(item))
    except FileNotFoundError as error:
        raise FileNotFoundError(
            f"{error.filename} is not there on the worker {distributed.get_worker().address}; "
            "put the inputs and the output on storage that every machine has at the same path"
        ) from None


def _result(task: Any) -> Any:
    try:
        return task.result()
    except (distributed.KilledWorker, CancelledError) as error:
        raise ConnectionError(
            f"the cluster lost a task ({error}); see its logs, then run the same command again"
        ) from error
