"""Streams of words to counts of n-grams."""

from typing import Any

import numpy as np

from lexmill.core.threads import map_in_order, thread_count
from lexmill.vectors._corpus import Corpus
from lexmill.vectors._grams import GramCounter, entry_space
from lexmill.vectors._lexicon import Lexicon, Stream
from lexmill.vectors.analyzer import Analyzer
from lexmill.vectors.counting import FIRST_ENTRY, ROWS, TOTAL, Counts, count_words
from lexmill.wordtable._words import WordList

# Shares are few, since one word may fill a large one, and the small ones would wait behind it.
SHARES_PER_THREAD = 4
LEAST_SHARE_TOKENS = 1 << 17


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
    ambiguous = _is_ambiguous(words, analyzer.spaced)
    prune = prune and settings.drops_rare_terms and not ambiguous
    least_rows = max(settings.row_limits(row_count)[0], 1) if prune else 1
    least = max(settings.min_count, least_rows) if prune else 1, least_rows
    # The other words become barriers: no n-gram with one of them can do better than it.
    kept = words.in_order(np.flatnonzero((words.figures >= least).all(axis=1)))
    corpus = _corpus(streams, words, places, kept)
    size = words.figures[kept, TOTAL].sum() // (SHARES_PER_THREAD * thread_count(threads))
    del places

    shortest, longest = settings.ngram_range
    entries = None
    if with_entries or ambiguous:
        entries = np.empty(entry_space(corpus, longest - shortest + 1), np.int64)

    def count(share: tuple[int, int]) -> Any:
        counter = GramCounter(corpus, settings.ngram_range, analyzer.spaced, *least)
        return counter.count(*share, entries)

    terms, figures = WordList(), []
    shares = corpus.shares(max(size, LEAST_SHARE_TOKENS))
    for more_terms, more_figures in map_in_order(count, shares, threads):
        terms.extend(more_terms)
        figures.append(more_figures)
    counts = words._replace(terms=terms, figures=np.concatenate(figures), entries=entries)
    return _sorted(counts._replace(is_whole=not prune))


def _is_ambiguous(words: Counts, spaced: bool) -> bool:
    """Whether different runs of words may spell one term, which may be frequent when none is.

    So do the word "a b" and the pair "a", "b"; or a letter with its mark, and the two apart.
    """
    used = words.terms.take(np.flatnonzero(words.figures[:, TOTAL]))
    if spaced:
        return used.has_byte(ord(" "))
    strings = used.strings()
    starts = {string[:1] for string in strings}
    return "" in starts or any(not starts.isdisjoint(string[1:]) for string in strings)


def _corpus(streams: list[Stream], words: Counts, places: dict[Lexicon, Any], kept: Any) -> Corpus:
    ranks = words.places(kept)
    own_ranks = {lexicon: np.insert(ranks[own], 0, -1) for lexicon, own in places.items()}
    corpus = Corpus(words.terms.take(kept), sum(map(len, streams)))
    streams.reverse()
    while streams:
        stream = streams.pop()
        corpus.extend(stream, own_ranks[stream.lexicon])
    corpus.group(words.figures[kept, TOTAL])
    return corpus


def _sorted(counts: Counts) -> Counts:
    """Sorted word by word is not sorted as text if, say, one character is the start of another."""
    if not counts.terms.rises().all():
        counts = counts.take(counts.terms.argsort())
        if not counts.terms.rises().all():
            counts = _merge_equal_terms(counts)
    return counts._replace(is_sorted=True)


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
