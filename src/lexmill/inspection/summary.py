"""One pass over the documents that gathers all there is to show."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from lexmill.corpus.batches import Batch, Origin
from lexmill.display import counted
from lexmill.display.samples import Sample, Token, share_of
from lexmill.inspection.counters import Numbers, TokenCounter, Totals, counter_for
from lexmill.inspection.kernels.counting import measure
from lexmill.resolve import AnyTokenizer
from lexmill.scanner.kernels.texts import Texts
from lexmill.threads import map_in_order

FIRST_CHARACTERS = 100
FIRST_TOKENS = 30


@dataclass
class Findings:
    """What one tokenizer made of the documents.

    `frequencies` falls from the most frequent token's, and `lengths` says how many documents
    have each number of tokens.
    """

    name: str
    unknown: int = 0
    frequencies: Numbers = field(default_factory=lambda: np.zeros(0, np.int64))
    lengths: Counter[int] = field(default_factory=Counter)
    first_tokens: list[Token] = field(default_factory=list)
    most_frequent: list[tuple[str, int]] = field(default_factory=list)
    samples: list[Sample] = field(default_factory=list)

    @property
    def tokens(self) -> int:
        return sum(length * documents for length, documents in self.lengths.items())

    def length_at(self, share: float) -> int:
        """The least number of tokens that this share of the documents do not exceed."""
        lengths = sorted(self.lengths)
        reached = np.cumsum([self.lengths[length] for length in lengths])
        return lengths[reached.searchsorted(share * reached[-1])] if lengths else 0


@dataclass
class Summary:
    """`size` is in bytes, and `openings` has the first characters, by document."""

    title: str
    findings: list[Findings]
    documents: int = 0
    characters: int = 0
    size: int = 0
    openings: list[str] = field(default_factory=list)

    def extent(self) -> list[str]:
        amounts = {"document": self.documents, "character": self.characters, "byte": self.size}
        return [counted(amount, unit) for unit, amount in amounts.items()]

    def figures(self, findings: Findings) -> dict[str, str]:
        """A tokenizer's part of the comparison, under its headings."""
        tokens, unknown = findings.tokens, findings.unknown
        figures = {
            "Tokens": f"{tokens:,}",
            "Distinct tokens": f"{len(findings.frequencies):,}",
            "Bytes per token": f"{self.size / tokens:,.2f}" if tokens else "-",
            "Unknown tokens": f"{unknown:,} ({percent(unknown, tokens)})" if unknown else "0",
        }
        if self.documents > 1:
            figures["Median per document"] = f"{findings.length_at(0.5):,}"
            figures["Most in a document"] = f"{findings.length_at(1):,}"
        return figures


def percent(part: int, whole: int) -> str:
    return f"{part / whole:.1%}" if 1000 * part >= whole else "<0.1%"


def summarize(
    title: str,
    batches: Iterable[Batch],
    tokenizers: Mapping[str, AnyTokenizer],
    *,
    top: int,
    sample_size: int,
    threads: int | None = None,
) -> Summary:
    """Memory follows the distinct tokens and the longest document, not the number of them."""
    summary = Summary(title, [Findings(name) for name in tokenizers])
    counters = [counter_for(tokenizer) for tokenizer in tokenizers.values()]
    pairs = list(zip(counters, summary.findings, strict=True))

    def count(batch: Batch) -> tuple[Batch, tuple[Numbers, int], list[Numbers]]:
        texts = Texts(batch.texts)
        return batch, measure(texts), [counter.add(texts) for counter in counters]

    for batch, (characters, size), all_lengths in map_in_order(count, batches, threads):
        summary.documents += len(batch)
        summary.characters += int(characters.sum())
        summary.size += size
        for (counter, findings), lengths in zip(pairs, all_lengths, strict=True):
            _add_lengths(findings, lengths)
            _add_first_tokens(findings, counter, batch, lengths)
        filled = np.flatnonzero(characters)
        _add_openings(summary.openings, batch, filled)
        for row in map(int, filled):
            if sample_size <= 0:
                break
            origin, text = _origin(batch, row), _text(batch, row)
            for counter, findings in pairs:
                tokens = counter.first_tokens(text, before=sample_size)
                findings.samples.append(Sample(origin, text[:sample_size], len(text), tokens))
            sample_size -= share_of(text)
    for counter, findings in pairs:
        totals = counter.totals()
        findings.unknown = totals.unknown
        findings.frequencies = np.sort(totals.counts)[::-1]
        findings.most_frequent = _most_frequent(totals, findings.frequencies[:top])
    return summary


def _add_openings(openings: list[str], batch: Batch, rows: Numbers) -> None:
    for row in map(int, rows):
        if not (room := FIRST_CHARACTERS - sum(map(len, openings))):
            break
        openings.append(_text(batch, row)[:room])


def _add_lengths(findings: Findings, lengths: Numbers) -> None:
    distinct, documents = np.unique(lengths, return_counts=True)
    findings.lengths.update(dict(zip(distinct.tolist(), documents.tolist(), strict=True)))


def _add_first_tokens(
    findings: Findings, counter: TokenCounter, batch: Batch, lengths: Numbers
) -> None:
    for row in np.flatnonzero(lengths)[:FIRST_TOKENS].tolist():
        if missing := min(FIRST_TOKENS - len(findings.first_tokens), lengths[row]):
            findings.first_tokens += counter.first_tokens(_text(batch, row), count=missing)


def _origin(batch: Batch, row: int) -> str:
    for source, rows in batch.runs:
        if row < len(rows):
            return str(Origin(source, rows[row]))
        row -= len(rows)
    raise IndexError(row)


def _text(batch: Batch, row: int) -> str:
    value = batch.texts[row]
    return value if isinstance(value, str) else str(value.as_py())


def _most_frequent(totals: Totals, highest: Numbers) -> list[tuple[str, int]]:
    if not len(highest):
        return []
    places = totals.order(np.flatnonzero(totals.counts >= highest[-1]))
    places = places[np.argsort(-totals.counts[places], kind="stable")[: len(highest)]]
    return list(zip(totals.labels(places), highest.tolist(), strict=True))
