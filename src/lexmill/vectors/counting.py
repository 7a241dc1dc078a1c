"""Streams of words to counts of terms."""

import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from lexmill.threads import map_in_order, thread_count
from lexmill.vectors.analyzer import Analyzer
from lexmill.vectors.kernels.corpus import Corpus
from lexmill.vectors.kernels.grams import GramCounter, entry_space
from lexmill.vectors.kernels.streams import Stream
from lexmill.vocabulary.kernels.words import WordList

TOTAL, ROWS, FIRST_ENTRY = range(3)
# In characters; large, because each batch's words are folded and sorted apart from the others'.
ONE_THREAD_BATCH = 1 << 25
SHARED_BATCH = 1 << 23
SHARES_PER_THREAD = 4
LEAST_TOKENS_FOR_THREADS = 100_000


class Counts(NamedTuple):
    """`figures` has a row for each term, with the columns TOTAL and ROWS; 0 means no such term.

    With `entries`, a term has ROWS entries from FIRST_ENTRY on. Each
    packs a row and a count, as two uint32.
    """

    terms: WordList
    figures: Any
    entries: Any
    row_count: int
    token_count: int

    def take(self, indices: Any) -> "Counts":
        return self._replace(terms=self.terms.take(indices), figures=self.figures[indices])


def corpora(
    analyzer: Analyzer, documents: Iterable[Any], threads: int | None, size: float = math.inf
) -> Iterator[Corpus]:
    """The documents as one or more corpora of about `size` tokens."""
    batch_size = min(ONE_THREAD_BATCH if thread_count(threads) == 1 else SHARED_BATCH, 4 * size)
    batches: list[Stream] = []
    tokens = 0
    for stream in analyzer.streams(documents, threads, int(batch_size)):
        if tokens >= size:
            yield Corpus(batches, analyzer.stop_words)
            batches, tokens = [], 0
        batches.append(stream)
        tokens += len(stream)
    yield Corpus(batches, analyzer.stop_words)


def count_terms(
    analyzer: Analyzer, corpus: Corpus, *, with_entries: bool, prune: bool, threads: int | None
) -> Counts:
    """The corpus's terms, sorted. With `prune`, some or all of the rare ones are left out."""
    settings = analyzer.settings
    shortest, longest = settings.ngram_range
    figures = corpus.figures()
    words = Counts(corpus.words, figures, None, corpus.row_count, int(figures[:, TOTAL].sum()))
    if longest == 1:
        return words
    # The word "a b" and the pair "a", "b" are one term, which may be frequent when neither is.
    ambiguous = analyzer.spaced and corpus.has_word_with(ord(" "))
    least_rows = least_count = 1
    if prune and settings.drops_rare_terms and not ambiguous:
        least_rows = settings.row_limits(corpus.row_count)[0]
        least_count = max(settings.min_count, least_rows)
    corpus.group(least_count, least_rows)
    entries = None
    if with_entries or ambiguous:
        entries = np.empty(entry_space(corpus, longest - shortest + 1), np.int64)

    def count(share: tuple[int, int]) -> Any:
        counter = GramCounter(corpus, (shortest, longest), analyzer.spaced, least_count, least_rows)
        return counter.count(*share, entries)

    if len(corpus) < LEAST_TOKENS_FOR_THREADS or thread_count(threads) == 1:
        terms, figures = count(*corpus.shares(1))
    else:
        shares = corpus.shares(SHARES_PER_THREAD * thread_count(threads))
        parts = list(map_in_order(count, shares, threads))
        terms, figures = parts[0][0], np.concatenate([figures for _, figures in parts])
        for more, _ in parts[1:]:
            terms.extend(more)
    counts = words._replace(terms=terms, figures=figures, entries=entries)
    # Sorted word by word is not sorted as text if, say, one character is the start of another.
    if not terms.rises().all():
        counts = counts.take(terms.argsort())
        if ambiguous:
            counts = _merge_equal_terms(counts)
    return counts


def _merge_equal_terms(counts: Counts) -> Counts:
    from scipy.sparse import coo_array

    is_new = counts.terms.rises()
    sizes = counts.figures[:, ROWS]
    places = np.repeat(counts.figures[:, FIRST_ENTRY] - (sizes.cumsum() - sizes), sizes)
    rows, values = counts.entries[places + np.arange(len(places))].view(np.uint32).reshape(-1, 2).T
    terms = np.repeat(is_new.cumsum() - 1, sizes)
    merged = coo_array((values.astype(np.int64), (terms, rows))).tocsr()
    figures = np.column_stack([merged.sum(axis=1), np.diff(merged.indptr), merged.indptr[:-1]])
    entries = np.column_stack([merged.indices, merged.data]).astype(np.uint32).view(np.int64)
    return counts._replace(
        terms=counts.terms.take(np.flatnonzero(is_new)), figures=figures, entries=entries.ravel()
    )
