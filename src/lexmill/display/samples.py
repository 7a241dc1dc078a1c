"""The start of a document, with its tokens as objects. Only what is shown takes this form."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from lexmill.display.visible import clusters, label, start_of

LEAST_COST = 100


class ShownToken(NamedTuple):
    """In `label`, a byte that is no whole character is held as `surrogateescape` holds it.

    `id` and `spelling` are a vocabulary's; `type` and `type_id` are a style's or a lexer's.
    """

    start: int
    end: int
    id: int | None
    label: str = ""
    type: str = ""
    type_id: int | None = None
    spelling: str = ""
    unknown: bool = False

    @property
    def placeholder(self) -> str:
        """What to show for a token that covers no text."""
        return label(self.label or self.type)


class Sample(NamedTuple):
    """`length` is the whole document's, and a token may reach past `text`."""

    origin: str
    text: str
    length: int
    tokens: list[ShownToken]

    @property
    def is_cut(self) -> bool:
        return len(self.text) < self.length

    def spans(self) -> list[tuple[int, int]]:
        """Each token's place, widened to whole grapheme clusters. An empty one stays empty."""
        edges = list(accumulate(map(len, clusters(self.text)), initial=0))
        spans = []
        for token in self.tokens:
            end = edges[bisect_left(edges, min(token.end, len(self.text)))]
            start = edges[bisect_right(edges, token.start) - 1] if token.start < token.end else end
            spans.append((start, end))
        return spans

    def runs(self) -> Iterator[tuple[str, list[int]]]:
        """The text in order, cut at the edges of `spans`, with the numbers of the tokens on it.

        Skipped text has none, a split cluster has several, and an empty token has no text.
        """
        size, spans = len(self.text), self.spans()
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


def sample_cost(text: str) -> int:
    """What a document uses up of a sample's size. A short one counts for more, to keep them few."""
    return max(len(text), LEAST_COST)


def shortened(samples: Iterable[Sample], size: int) -> Iterator[Sample]:
    """The samples that a smaller size would have given."""
    for sample in samples:
        if size >= len(sample.text):
            yield sample
        elif size > 0:
            text = start_of(sample.text, size)
            tokens = [token for token in sample.tokens if token.start < len(text)]
            yield sample._replace(text=text, tokens=tokens)
        size -= sample_cost(sample.text)
