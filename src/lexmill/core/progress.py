"""A bar on the terminal for jobs that turn out to be long."""

import sys
import time
from typing import Any

DELAY_SECONDS = 1.0


class Progress:
    """Bytes read out of `total`, which is None for a pipe."""

    def __init__(self, total: int | None, wanted: bool, title: str = "Reading") -> None:
        self.total = total
        self.wanted = wanted and sys.stderr is not None and sys.stderr.isatty()
        self.title = title
        self.start = time.monotonic()
        self.bar: Any = None

    def show(self, done: int, note: str = "") -> None:
        if self.bar is not None:
            self.bar.set_postfix_str(note, refresh=False)
            self.bar.update(done - self.bar.n)
        elif self.wanted and time.monotonic() - self.start >= DELAY_SECONDS:
            from tqdm import tqdm

            self.bar = tqdm(
                desc=self.title,
                total=self.total,
                initial=done,
                postfix=note,
                unit="B",
                unit_scale=True,
                leave=False,
            )

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()
