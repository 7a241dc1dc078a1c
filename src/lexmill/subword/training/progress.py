import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

Item = TypeVar("Item")

DELAY_SECONDS = 0.5


def shown(
    items: Iterable[Item],
    job: str,
    wanted: bool,
    size: Callable[[Item], int] | None = None,
) -> Iterable[Item]:
    """The items, with a bar on the terminal if they take long. It counts them, or their `size`."""
    if not (wanted and sys.stderr is not None and sys.stderr.isatty()):
        return items
    from tqdm import tqdm

    style: dict[str, Any] = {"desc": job, "leave": False, "delay": DELAY_SECONDS}

    def in_bytes(size: Callable[[Item], int]) -> Iterator[Item]:
        with tqdm(unit="B", unit_scale=True, **style) as bar:
            for item in items:
                bar.update(size(item))
                yield item

    return in_bytes(size) if size else tqdm(items, unit="", **style)
