"""What WordPiece and Unigram share: too many tokens are merged, and the least useful dropped."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexmill.core.threads import map_in_order
from lexmill.subword._steps import Pieces
from lexmill.subword.models._model import ModelKernel

WORDS_AT_ONCE = 1 << 15


class DistinctWords:
    """The training text as its distinct words, ready to be encoded again and again."""

    def __init__(self, words: list[str], counts: NDArray[np.int64], threads: int | None) -> None:
        slices = (slice(n, n + WORDS_AT_ONCE) for n in range(0, len(words), WORDS_AT_ONCE))
        self._parts = [(Pieces(words[part]), counts[part]) for part in slices]
        self._threads = threads

    def total(self, measure: Callable[[Pieces, Any], NDArray[np.int64]]) -> NDArray[np.int64]:
        """The sum of `measure(words, counts)` over the parts, which is alike in any order."""
        results = map_in_order(lambda part: measure(*part), self._parts, self._threads)
        return reduce(operator.add, results)

    def uses(self, model: ModelKernel, size: int) -> NDArray[np.int64]:
        """How often the model writes each of its `size` ids."""

        def count(words: Pieces, counts: NDArray[np.int64]) -> Any:
            ids, ends = model.encode_words(words)
            weights = counts.repeat(np.diff(ends, prepend=0))
            return np.bincount(ids, weights, size).astype(np.int64)

        return self.total(count)


def falling_sizes(start: int, end: int, rounds: int) -> list[int]:
    """The size after each round. Each halves the excess, since late choices are close ones."""
    sizes = [end + ((start - end) >> number) for number in range(1, rounds)]
    return sorted({*sizes, end}, reverse=True) if start > end else []


def best(worth: NDArray[Any], fixed: int, size: int) -> NDArray[np.int64]:
    """The first `fixed` indices and `size` more by worth, in order. The earlier wins a tie."""
    chosen = fixed + np.argsort(-worth[fixed:], kind="stable")[:size]
    return np.concatenate([np.arange(fixed), np.sort(chosen)])
