"""The page's two plots, as SVG whose size does not grow with the corpus.

x is in percent and y in pixels, so a plot fits any width and its text keeps its size.
"""

import math
from collections.abc import Iterator
from itertools import count, pairwise, takewhile

import numpy as np

from lexmill.display import counted
from lexmill.inspection.summary import Findings

HEIGHT = 240
# Room below a plot for the numbers and the title of its axis.
BOTTOM = 42
SERIES = 6
POINTS = 200
BINS = 40
LEAST_ROW = 48
# The longest document may be this many times the median before the axis turns logarithmic.
MOST_SKEW = 12


class Axis:
    """Places values from `low` to `high` between two coordinates."""

    def __init__(self, low: float, high: float, first: float, last: float, *, log: bool) -> None:
        self.low, self.high, self.log = low, high, log
        self.first, self.last = first, last

    def place(self, value: float) -> float:
        low, value, high = (math.log(v) if self.log else v for v in (self.low, value, self.high))
        return round(self.first + (self.last - self.first) * (value - low) / (high - low), 2)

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
    series = [findings.frequencies for findings in all_findings]
    most_ranks = max(map(len, series))
    highest = max(int(counts.max(initial=0)) for counts in series)
    x_axis = Axis(1, max(most_ranks, 10), 0, 100, log=True)
    y_axis = Axis(0.8, max(highest, 10), HEIGHT, 0, log=True)
    shapes = [_grid(x_axis, HEIGHT), _x_labels(x_axis, HEIGHT, "Rank")]
    shapes += [_y_tick(y_axis.place(tick), _short(tick)) for tick in y_axis.ticks()]
    lines = []
    for number, counts in enumerate(series):
        if distinct := len(counts):
            ranks = sorted({round(distinct ** (step / POINTS)) for step in range(POINTS + 1)})
            points = (f"{x_axis.place(r)} {y_axis.place(counts[r - 1])}" for r in ranks)
            lines.append(f'<path class="line {series_class(number)}" d="M{"L".join(points)}h0"/>')
    stretched = f'viewBox="0 0 100 {HEIGHT}" height="{HEIGHT}" preserveAspectRatio="none"'
    shapes.append(f"<svg {stretched}>{''.join(lines)}</svg>")
    return _svg("Occurrences of each token by its rank", HEIGHT + BOTTOM, shapes)


def length_histograms(all_findings: list[Findings]) -> Iterator[str]:
    """A histogram for each tokenizer, over the same bins. The last has the axis for them all."""
    longest = max(findings.length_quantile(1) for findings in all_findings)
    median = min(findings.length_quantile(0.5) for findings in all_findings)
    log = longest > max(MOST_SKEW * median, 5 * BINS)
    if log:
        edges = sorted({0, *(round((longest + 1) ** (n / BINS)) for n in range(BINS + 1))})
    else:
        step = longest // BINS + 1
        edges = list(range(0, max(longest, 9) + step + 1, step))
    # Empty documents have no logarithm, and are drawn just below 1.
    x_axis = Axis(0.7 if log else 0, edges[-1], 0, 100, log=log)
    floor = max(HEIGHT // len(all_findings) - 24, LEAST_ROW)
    for number, findings in enumerate(all_findings):
        lengths, weights = zip(*findings.lengths.items(), strict=True)
        bars = np.histogram(lengths, edges, weights=weights)[0].tolist()
        shapes = [_grid(x_axis, floor), _y_tick(0, _short(max(bars))), _y_tick(floor, "0")]
        for (low, high), documents in zip(pairwise(edges), bars, strict=True):
            if documents:
                left, right = x_axis.place(max(low, x_axis.low)), x_axis.place(high)
                size = max(floor * documents / max(bars), 1.5)
                extent = counted(high - 1, "token")
                extent = f"{low:,} to {extent}" if high - low > 1 else extent
                shapes.append(
                    f'<rect class="{series_class(number)}" x="{left}%" y="{floor - size:.1f}" '
                    f'width="{max(right - left - 0.2, 0.3):.2f}%" height="{size:.1f}">'
                    f"<title>{counted(documents, 'document')} of {extent}</title></rect>"
                )
        if is_last := findings is all_findings[-1]:
            shapes.append(_x_labels(x_axis, floor, "Tokens in a document"))
        yield _svg("Documents by their number of tokens", floor + BOTTOM * is_last, shapes)


def _grid(x_axis: Axis, floor: int) -> str:
    places = map(x_axis.place, x_axis.ticks())
    return "".join(f'<line x1="{x}%" x2="{x}%" y2="{floor}"/>' for x in places)


def _x_labels(x_axis: Axis, floor: int, title: str) -> str:
    texts = [(x_axis.place(tick), floor + 18, _short(tick)) for tick in x_axis.ticks()]
    texts.append((50, floor + BOTTOM - 4, title))
    return "".join(f'<text x="{x}%" y="{y}">{text}</text>' for x, y, text in texts)


def _y_tick(y: float, number: str) -> str:
    text = f'<text class="level" x="-6" y="{y + 4:g}">{number}</text>'
    return f'<line x2="100%" y1="{y}" y2="{y}"/>{text}'


def _short(number: int) -> str:
    for size, unit in ((10**9, "G"), (10**6, "M"), (10**3, "k")):
        if number >= size:
            return f"{round(number / size, int(number < 100 * size)):g}{unit}"
    return str(number)


def _svg(description: str, height: int, shapes: list[str]) -> str:
    opening = f'<svg height="{height}" role="img" aria-label="{description}">'
    return f'<div class="plot">{opening}{"".join(shapes)}</svg></div>'
