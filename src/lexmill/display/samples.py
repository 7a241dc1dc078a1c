"""The start of a document, with its tokens as objects. Only what is shown takes this form."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

LEAST_SHARE = 100


class Token(NamedTuple):
    """In `label`, a byte that is no whole character is held as `surrogateescape` holds it."""

    start: int
    end: int
    id: int | None
    label: str
    type: str = ""
    unknown: bool = False


class Sample(NamedTuple):
    """`length` is the whole document's, and a token may reach past `text`."""

    origin: str
    text: str
    length: int
    tokens: list[Token]

    @property
    def is_cut(self) -> bool:
        return len(self.text) < self.length

    def runs(self) -> Iterator[tuple[str, list[int]]]:
        """The text in order, cut at each token's edges, with the numbers of the tokens on it.

        Skipped text has none, a split character has several, and an empty token has no text.
        """
        size = len(self.text)
        spans = [(min(token.start, size), min(token.end, size)) for token in self.tokens]
        edges = sorted({0, size, *(edge for span in spans for edge in span)})
        covering: list[list[int]] = [[] for _ in edges]
        empty: list[list[int]] = [[] for _ in edges]
        for number, (start, end) in enumerate(spans):
            first, last = bisect_left(edges, start), bisect_left(edges, end)
            for numbers in covering[first:last] or [empty[first]]:
                numbers.append(number)
        for place, (start, end) in enumerate(pairwise([*edges, size])):
            yield from (("", [number]) for number in empty[place])
            if start < end:
                yield self.text[start:end], covering[place]


def share_of(text: str) -> int:
    """What a document uses up of a sample's size. A short one counts for more, to keep them few."""
    return max(len(text), LEAST_SHARE)


def shortened(samples: Iterable[Sample], size: int) -> Iterator[Sample]:
    """The samples that a smaller size would have given."""
    for sample in samples:
        if size >= len(sample.text):
            yield sample
        elif size > 0:
            tokens = [token for token in sample.tokens if token.start < size]
            yield sample._replace(text=sample.text[:size], tokens=tokens)
        size -= share_of(sample.text)
