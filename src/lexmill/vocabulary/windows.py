import operator
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")


def ngrams(tokens: Iterable[Item], n: int) -> Iterator[tuple[Item, ...]]:
    """Each run of `n` neighbouring tokens.

    >>> list(ngrams(["a", "b", "c"], 2))
    [('a', 'b'), ('b', 'c')]
    """
    if operator.index(n) < 1:
        raise ValueError(f"n must be 1 or more, not {n}")
    return _windows(iter(tokens), n)


def _windows(tokens: Iterator[Item], n: int) -> Iterator[tuple[Item, ...]]:
    window = deque(islice(tokens, n - 1), maxlen=n)
    for token in tokens:
        window.append(token)
        yield tuple(window)
