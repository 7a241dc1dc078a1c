"""What a section yields, and how it is timed."""

import gc
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version

from benchmarks.corpora import byte_size, fresh

# A call that takes this long varies little, and is made only once.
LONG_SECONDS = 5


@dataclass
class Entrant:
    """`prepare()` is not timed, and returns the call that is.

    `result` turns that call's output into something that equals the other entrants'. Without it
    the entrant is not compared, which is for a peer whose job differs in a way that is stated.
    """

    name: str
    prepare: Callable
    result: Callable | None = None


@dataclass
class Race:
    """`size` is in bytes, for MB/s; or give `calls`, for time a call; or neither, for the total.

    A `parallel` row is run on all cores as well as on one.
    """

    work: str
    input: str
    ours: Entrant
    peers: list[Entrant]
    target: float | None = None
    size: int | None = None
    calls: int | None = None
    parallel: bool = False

    def run(self, rounds):
        entrants = [self.ours, *self.peers]
        best = [float("inf")] * len(entrants)
        expected = None
        for round_number in range(rounds):
            for index, entrant in enumerate(entrants):
                if round_number and best[index] > LONG_SECONDS:
                    continue
                call = entrant.prepare()
                gc.collect()
                start = time.perf_counter()
                output = call()
                best[index] = min(best[index], time.perf_counter() - start)
                if round_number == 0 and entrant.result:
                    if index == 0:
                        expected = entrant.result(output)
                    elif entrant.result(output) != expected:
                        raise SystemExit(f"{self.work}, {self.input}: {entrant.name} disagrees")
                del output, call
        seconds, peer = min(zip(best[1:], (peer.name for peer in self.peers), strict=True))
        return self._show(best[0]), f"{peer}: {self._show(seconds)}", seconds / best[0]

    def _show(self, seconds):
        if self.size:
            speed = self.size / seconds / 1e6
            return f"{speed:,.{int(speed < 100)}f} MB/s"
        if self.calls:
            return f"{seconds / self.calls * 1e6:,.2f} µs"
        return f"{seconds * 1e3:,.0f} ms"


@dataclass
class Figure:
    """A row that is no plain race. `measure()` gives ours and the peer's as text, and a ratio."""

    work: str
    input: str
    measure: Callable
    target: float | str | None = None
    parallel: bool = False

    def run(self, rounds):
        return self.measure()


def named(package):
    return f"{package} {version(package)}"


def on_texts(name, texts, work, result=None):
    """An entrant that gives `work` fresh copies of the texts."""

    def prepare():
        copies = fresh(texts)
        return lambda: work(copies)

    return Entrant(name, prepare, result)


def each(call):
    """Work that makes one call a text, and counts the tokens."""
    return lambda texts: sum(map(len, map(call, texts)))


def measured(texts, short):
    """The argument that makes a race report time a call for short texts, or else throughput."""
    return {"calls": len(texts)} if short else {"size": byte_size(texts)}
