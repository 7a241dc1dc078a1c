"""Objects that are costly to make, kept between calls and lent to one thread at a time."""

from typing import Any

import cython


@cython.binding(False)  # These two make its methods as cheap to call as a list's.
@cython.always_allow_keywords(False)
class Pool:
    """Use `pool.take() or new()`. The GIL is its lock, so a fork can leave none held."""

    def __init__(self) -> None:
        self.idle: list[Any] = []

    def take(self) -> Any:
        return self.idle.pop() if self.idle else None

    def append(self, item: object) -> None:
        self.idle.append(item)
