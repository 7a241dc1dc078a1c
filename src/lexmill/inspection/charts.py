"""The page's two plots, as SVG whose size does not grow with the corpus."""

import math
from collections.abc import Iterator
from html import escape
from itertools import count, pairwise, takewhile

import numpy as np

from lexmill.display import counted
from lexmill.display.visible import readable
from lexmill.inspection.summary import Findings

WIDTH, HEIGHT = 480, 300
LEFT, RIGHT, TOP, BOTTOM = 52, 18, 12, 44
SERIES = 6
POINTS = 200
BINS = 40
ROW_GAP = 22
LEAST_ROW = 64
# The longest document may be this many times the median before the axis turns logarithmic.
MOST_SKEW = 12


class Axis:
    """Places values from `low` to `high` between two coordinates."""

    def __init__(self, low: float, high: float, first: float, last: float, *, log: bool) -> None:
        self.low, self.high, self.log = low, high, log
        self.first, self.last = first, last

    def place(self, value: float) -> float:
        low, value, high = (math.log(v) if self.log else v for v in (self.low, value, self.high))
        return round(self.first + (self.last - self.first) * (value - low) / (high - low), 1)

    def ticks(self) -> Iterator[int]:
        if self.log:
            values = (10**power for power in count())
        else:
            steps = (factor * 10**power for power in count() for factor in (1, 2, 5))
            step = next(step for step in steps if 6 * step >= self.high - self.low)
            values = (step * number for number in count())
        return (v for v in takewhile(lambda v: v <= self.high, values) if v >= self.low)


def series_class(number: int) -> str:
    return f"series-{number % SERIES}"


def rank_frequency(all_findings: list[Findings]) -> str:
    """A line for each tokenizer, through ranks that are evenly spread on a logarithmic axis."""
    most_ranks = max(len(findings.frequencies) for findings in all_findings)
    highest = max(int(findings.frequencies.max(initial=0)) for findings in all_findings)
    across = Axis(1, max(most_ranks, 10), LEFT, WIDTH - RIGHT, log=True)
    up = Axis(0.8, max(highest, 10), HEIGHT - BOTTOM, TOP, log=True)
    shapes = [_across(across, HEIGHT, "Rank"), _upward_title("Occurrences", HEIGHT)]
    for tick in up.ticks():
        y = up.place(tick)
        shapes.append(f'<path class="grid" d="M{LEFT} {y}H{WIDTH - RIGHT}"/>')
        shapes.append(_text(LEFT - 6, y + 4, _short(tick), "end"))
    for number, findings in enumerate(all_findings):
        if distinct := len(findings.frequencies):
            ranks = sorted({round(distinct ** (step / POINTS)) for step in range(POINTS + 1)})
            points = (f"{across.place(r)} {up.place(findings.frequencies[r - 1])}" for r in ranks)
            shapes.append(
                f'<path class="line {series_class(number)}" d="M{"L".join(points)}h0">'
                f"<title>{escape(readable(findings.name))}</title></path>"
            )
    return _svg("Occurrences of each token by its rank", HEIGHT, shapes)


def length_spread(all_findings: list[Findings]) -> str:
    """A histogram for each tokenizer, one above the other, over the same bins."""
    longest = max(findings.length_at(1) for findings in all_findings)
    median = min(findings.length_at(0.5) for findings in all_findings)
    log = longest > max(MOST_SKEW * median, 5 * BINS)
    if log:
        edges = sorted({0, *(round((longest + 1) ** (n / BINS)) for n in range(BINS + 1))})
    else:
        step = longest // BINS + 1
        edges = list(range(0, max(longest, 9) + step + 1, step))
    # Empty documents have no logarithm, and are drawn just below 1.
    across = Axis(0.7 if log else 0, edges[-1], LEFT, WIDTH - RIGHT, log=log)
    row = max((HEIGHT - BOTTOM) // len(all_findings), LEAST_ROW)
    height = row * len(all_findings) + BOTTOM
    shapes = [_across(across, height, "Tokens in a document"), _upward_title("Documents", height)]
    for number, findings in enumerate(all_findings):
        top, floor = number * row + ROW_GAP, (number + 1) * row
        lengths, weights = zip(*findings.lengths.items(), strict=True)
        bars = np.histogram(lengths, edges, weights=weights)[0].tolist()
        shapes.append(_text(LEFT - 6, top + 8, _short(max(bars)), "end"))
        shapes.append(_text(LEFT + 4, top - 6, readable(findings.name), "start"))
        for (low, high), documents in zip(pairwise(edges), bars, strict=True):
            if documents:
                left, right = across.place(max(low, across.low)), across.place(high)
                size = max((floor - top) * documents / max(bars), 1.5)
                extent = counted(high - 1, "token")
                extent = f"{low:,} to {extent}" if high - low > 1 else extent
                shapes.append(
                    f'<rect class="{series_class(number)}" x="{left}" y="{floor - size:.1f}" '
                    f'width="{max(right - left - 1, 1):.1f}" height="{size:.1f}">'
                    f"<title>{counted(documents, 'document')} of {extent}</title></rect>"
                )
        shapes.append(f'<path class="grid" d="M{LEFT} {floor}H{WIDTH - RIGHT}"/>')
    return _svg("Documents by their number of tokens", height, shapes)


def _across(axis: Axis, height: int, title: str) -> str:
    floor = height - BOTTOM
    shapes = [_text((axis.first + axis.last) / 2, height - 6, title)]
    for tick in axis.ticks():
        x = axis.place(tick)
        shapes.append(f'<path class="grid" d="M{x} {TOP}V{floor + 4}"/>')
        shapes.append(_text(x, floor + 18, _short(tick)))
    return "".join(shapes)


def _upward_title(title: str, height: int) -> str:
    return f'<g transform="rotate(-90)">{_text((BOTTOM - TOP - height) / 2, 11, title)}</g>'


def _text(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}">{escape(text)}</text>'


def _short(number: int) -> str:
    for size, unit in ((10**9, "G"), (10**6, "M"), (10**3, "k")):
        if number >= size:
            return f"{round(number / size, int(number < 100 * size)):g}{unit}"
    return str(number)


def _svg(description: str, height: int, shapes: list[str]) -> str:
    opening = f'<svg viewBox="0 0 {WIDTH} {height}" role="img" aria-label="{description}">'
    return f"{opening}{''.join(shapes)}</svg>"
