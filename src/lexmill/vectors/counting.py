"""Streams of words to counts of terms."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from lexmill.threads import map_in_order
from lexmill.vectors.analyzer import Analyzer
from lexmill.vectors.kernels.corpus import Corpus
from lexmill.vectors.kernels.grams import GramCounter, entry_space
from lexmill.vectors.kernels.lexicon import Lexicon, Stream
from lexmill.vocabulary.kernels.words import WordList

TOTAL, ROWS, FIRST_ENTRY = range(3)
# How many occurrences a thread sorts into n-grams at a time.
SHARE_TOKENS = 1 << 17


class Counts(NamedTuple):
    """`figures` has a row for each term, with the columns TOTAL and ROWS; 0 means no such term.

    With `entries`, a term has ROWS entries from FIRST_ENTRY on. Each
    packs a row and a count, as two uint32. `is_whole` says that no rare term was left out.
    """

    terms: WordList
    figures: Any
    row_count: int
    token_count: int
    entries: Any = None
    is_sorted: bool = False
    is_whole: bool = True

    def take(self, indices: Any) -> "Counts":
        return self._replace(terms=self.terms.take(indices), figures=self.figures.take(indices, 0))

    def places(self, chosen: Any) -> Any:
        """For each term, its place among the indices `chosen`, or -1."""
        places = np.full(len(self.terms), -1, np.int32)
        places[chosen] = np.arange(len(chosen), dtype=np.int32)
        return places

    def in_order(self, indices: Any) -> Any:
        """The rising indices, sorted by their terms."""
        return indices if self.is_sorted else indices[self.terms.take(indices).argsort()]


def count_words(
    analyzer: Analyzer, lexicons: Iterable[Lexicon], row_count: int
) -> tuple[Counts, dict[Lexicon, Any]]:
    """What the lexicons have counted, and each one's words there, as an index. They are used up."""
    first, *others = dict.fromkeys(lexicons) or [analyzer.new_lexicon()]
    places = {
        first: slice(None),
        **{other: first.counter.absorb(other.counter) for other in others},
    }
    figures = first.counter.figures()
    token_count = int(figures[:, TOTAL].sum())
    return Counts(first.counter.index.words, figures, row_count, token_count), places


def count_grams(
    analyzer: Analyzer,
    streams: list[Stream],
    *,
    with_entries: bool,
    prune: bool,
    threads: int | None,
) -> Counts:
    """The terms in counted streams, sorted. With `prune`, some rare ones may be left out.

    The streams and their lexicons are used up.
    """
    settings = analyzer.settings
    row_count = sum(stream.row_count for stream in streams)
    words, places = count_words(analyzer, [stream.lexicon for stream in streams], row_count)
    kept = np.flatnonzero(words.figures[:, TOTAL])
    # The word "a b" and the pair "a", "b" are one term, which may be frequent when neither is.
    ambiguous = analyzer.spaced and words.terms.take(kept).has_byte(ord(" "))
    least_rows = least_count = 1
    if prune := prune and settings.drops_rare_terms and not ambiguous:
        least_rows = settings.row_limits(words.row_count)[0]
        least_count = max(settings.min_count, least_rows)
        # The other words become barriers: no n-gram with one of them can do better than it.
        kept = np.flatnonzero((words.figures >= (least_count, least_rows)).all(axis=1))
    kept = words.in_order(kept)
    ranks = words.places(kept)
    words = words.take(kept)
    corpus = Corpus(words.terms, sum(map(len, streams)))
    _fill(
        corpus, streams, {lexicon: np.insert(ranks[own], 0, -1) for lexicon, own in places.items()}
    )
    del places
    corpus.group(words.figures[:, TOTAL])

    shortest, longest = settings.ngram_range
    entries = None
    if with_entries or ambiguous:
        entries = np.empty(entry_space(corpus, longest - shortest + 1), np.int64)

    def count(share: tuple[int, int]) -> Any:
        counter = GramCounter(corpus, (shortest, longest), analyzer.spaced, least_count, least_rows)
        return counter.count(*share, entries)

    terms, figures = WordList(), []
    for more_terms, more_figures in map_in_order(count, corpus.shares(SHARE_TOKENS), threads):
        terms.extend(more_terms)
        figures.append(more_figures)
    counts = Counts(
        terms, np.concatenate(figures), words.row_count, words.token_count, entries, True, not prune
    )
    # Sorted word by word is not sorted as text if, say, one character is the start of another.
    if not terms.rises().all():
        counts = counts.take(terms.argsort())
        if ambiguous:
            counts = _merge_equal_terms(counts)
    return counts


def _fill(corpus: Corpus, streams: list[Stream], ranks: dict[Lexicon, Any]) -> None:
    streams.reverse()
    while streams:
        stream = streams.pop()
        corpus.extend(stream, ranks[stream.lexicon])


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
