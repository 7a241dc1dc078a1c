"""One pass over the documents that gathers all there is to show."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import compress
from typing import NamedTuple

import numpy as np

from lexmill.core._texts import Texts
from lexmill.core.threads import map_in_order
from lexmill.corpus.batches import Batch
from lexmill.display import counted
from lexmill.display.samples import Sample, ShownToken, sample_cost
from lexmill.display.visible import start_of
from lexmill.inspection._counting import measure
from lexmill.inspection.counters import BatchCounts, Numbers, TokenCounter, counter_for
from lexmill.inspection.unknown import text_at
from lexmill.resolve import AnyTokenizer

__all__ = ["summarize"]

FIRST_CHARACTERS = 100
FIRST_TOKENS = 30


class Ranking(NamedTuple):
    """A list of texts by their counts, which are shares of `total`. `what` heads the texts."""

    what: str
    rows: list[tuple[str, int]]
    total: int
    is_estimate: bool = False

    @property
    def headings(self) -> list[str]:
        return ["Estimate" if self.is_estimate else "Count", "Share", self.what]


@dataclass
class Findings:
    """What one tokenizer made of the documents.

    `frequencies` falls from the most frequent token's, and `lengths` says how many documents
    have each number of tokens. `is_estimate` is about the counts of `unknown_texts`.
    """

    name: str
    unknown: int = 0
    frequencies: Numbers = field(default_factory=lambda: np.zeros(0, np.int64))
    lengths: Counter[int] = field(default_factory=Counter)
    first_tokens: list[ShownToken] = field(default_factory=list)
    most_frequent: list[tuple[str, int]] = field(default_factory=list)
    unknown_texts: list[tuple[str, int]] = field(default_factory=list)
    is_estimate: bool = False
    samples: list[Sample] = field(default_factory=list)

    @property
    def tokens(self) -> int:
        return sum(length * documents for length, documents in self.lengths.items())

    def length_quantile(self, fraction: float) -> int:
        """The least number of tokens that this fraction of the documents do not exceed."""
        lengths = sorted(self.lengths)
        reached = np.cumsum([self.lengths[length] for length in lengths])
        return lengths[reached.searchsorted(fraction * reached[-1])] if lengths else 0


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

    def rankings(self) -> Iterator[tuple[str, dict[int, Ranking]]]:
        """Each kind of list that has rows: its title, and the lists by their tokenizer's number."""
        kinds = {
            "Most frequent": [Ranking("Token", f.most_frequent, f.tokens) for f in self.findings],
            "Most frequent unknown texts": [
                Ranking("Text", f.unknown_texts, f.unknown, f.is_estimate) for f in self.findings
            ],
        }
        for title, rankings in kinds.items():
            if filled := {number: r for number, r in enumerate(rankings) if r.rows}:
                yield title, filled

    def subwords(self, tokens_of: Callable[[Findings], Iterable[ShownToken]]) -> Iterator[str]:
        """The labels of these and of the most frequent tokens, for each subword model."""
        for findings in self.findings:
            if any(token.spelling for token in findings.first_tokens):
                yield from (token.label for token in tokens_of(findings))
                yield from (label for label, _ in findings.most_frequent)

    def statistics(self, findings: Findings) -> dict[str, str]:
        """A tokenizer's part of the comparison, under its headings."""
        tokens, unknown = findings.tokens, findings.unknown
        statistics = {
            "Tokens": f"{tokens:,}",
            "Distinct tokens": f"{len(findings.frequencies):,}",
            "Bytes per token": f"{self.size / tokens:,.2f}" if tokens else "-",
            "Unknown tokens": f"{unknown:,} ({percent(unknown, tokens)})" if unknown else "0",
        }
        if self.documents > 1:
            statistics["Median per document"] = f"{findings.length_quantile(0.5):,}"
            statistics["Most in a document"] = f"{findings.length_quantile(1):,}"
        return statistics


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

    def count(batch: Batch) -> tuple[Batch, tuple[Numbers, int], list[BatchCounts]]:
        texts = Texts(batch.texts)
        return batch, measure(texts), [counter.add(texts) for counter in counters]

    for batch, (characters, size), all_counts in map_in_order(count, batches, threads):
        summary.documents += len(batch)
        summary.characters += int(characters.sum())
        summary.size += size
        for (counter, findings), (lengths, unknown_rows) in zip(pairs, all_counts, strict=True):
            counter.add_unknown(batch.texts, characters, unknown_rows)
            distinct, documents = np.unique(lengths, return_counts=True)
            findings.lengths.update(dict(zip(distinct.tolist(), documents.tolist(), strict=True)))
            _add_first_tokens(findings, counter, batch, lengths)
        filled = np.flatnonzero(characters)
        _add_openings(summary.openings, batch, filled)
        for row, origin in zip(filled, compress(batch.origins(), characters), strict=True):
            if sample_size <= 0:
                break
            text = text_at(batch.texts, int(row))
            start = start_of(text, sample_size)
            for counter, findings in pairs:
                tokens = counter.first_tokens(text, before=len(start))
                findings.samples.append(Sample(str(origin), start, len(text), tokens))
            sample_size -= sample_cost(text)
    for counter, findings in pairs:
        totals = counter.totals()
        findings.unknown, findings.is_estimate = totals.unknown, totals.is_estimate
        findings.frequencies = np.sort(totals.tokens.counts)[::-1]
        findings.most_frequent = totals.tokens.most_frequent(top)
        findings.unknown_texts = totals.unknown_texts.most_frequent(top)
    return summary


def _add_openings(openings: list[str], batch: Batch, rows: Numbers) -> None:
    for row in map(int, rows):
        if (room := FIRST_CHARACTERS - sum(map(len, openings))) <= 0:
            break
        openings.append(start_of(text_at(batch.texts, row), room))


def _add_first_tokens(
    findings: Findings, counter: TokenCounter, batch: Batch, lengths: Numbers
) -> None:
    for row in np.flatnonzero(lengths)[:FIRST_TOKENS].tolist():
        if missing := min(FIRST_TOKENS - len(findings.first_tokens), lengths[row]):
            findings.first_tokens += counter.first_tokens(text_at(batch.texts, row), count=missing)
