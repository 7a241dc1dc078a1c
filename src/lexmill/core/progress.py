"""A bar on the terminal for jobs that turn out to be long."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import closing
from typing import Any, TypeVar

Item = TypeVar("Item")

DELAY_SECONDS = 1.0


class Progress:
    """Bytes, or another `unit`, out of `total`, which is None for a pipe."""

    def __init__(
        self, total: int | None, wanted: bool, title: str = "Reading", unit: str = "B"
    ) -> None:
        self.wanted = wanted and sys.stderr is not None and sys.stderr.isatty()
        self.style: Any = {"desc": title, "total": total, "unit": unit, "unit_scale": unit == "B"}
        self.start = time.monotonic()
        self.bar: Any = None

    def show(self, done: int, note: str = "") -> None:
        if self.bar is not None:
            self.bar.set_postfix_str(note, refresh=False)
            self.bar.update(done - self.bar.n)
        elif self.wanted and time.monotonic() - self.start >= DELAY_SECONDS:
            from tqdm import tqdm

            self.bar = tqdm(initial=done, postfix=note, leave=False, **self.style)

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()


def with_progress(
    items: Iterable[Item], title: str, wanted: bool, size: Callable[[Item], int] | None = None
) -> Iterator[Item]:
    """The items, with a bar that counts them, or else their `size` in bytes."""
    total = len(items) if isinstance(items, Sized) and not size else None
    with closing(Progress(total, wanted, title, "B" if size else "")) as progress:
        if not progress.wanted:
            yield from items
            return
        done = 0
        for item in items:
            yield item
            done += size(item) if size else 1
            progress.show(done)
