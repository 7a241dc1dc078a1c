"""Counts of words and of n-grams, from batches of ids."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from lexmill.core.threads import map_in_order, thread_count
from lexmill.vectors._dictionary import TermDictionary, TermIds
from lexmill.vectors._ngrams import NgramCounter, PositionalIndex
from lexmill.vectors.analyzer import Analyzer
from lexmill.wordtable._words import WordList

# A term's count in all documents, its document frequency, and where its postings begin.
TOTAL, DF, FIRST_POSTING = range(3)
# Partitions are few, since one word may fill a large one, and the small ones would wait behind it.
PARTITIONS_PER_THREAD = 4
MIN_PARTITION_TOKENS = 1 << 17


class Counts(NamedTuple):
    """Terms with their counts. A row of the matrix is a document."""

    terms: WordList
    frequencies: Any  # TOTAL and DF for each term; 0 means that there is no such term.
    row_count: int
    token_count: int
    postings: Any = None  # A term has DF from FIRST_POSTING on; each packs a row and a count.
    is_sorted: bool = False
    is_complete: bool = True  # No rare term was left out.

    def take(self, indices: Any) -> "Counts":
        return Counts(self.terms.take(indices), self.frequencies.take(indices, 0), *self[2:])

    def places(self, chosen: Any) -> Any:
        """For each term, its place among the indices `chosen`, or -1."""
        places = np.full(len(self.terms), -1, np.int32)
        places[chosen] = np.arange(len(chosen), dtype=np.int32)
        return places

    def in_order(self, indices: Any) -> Any:
        """The ascending indices, sorted by their terms."""
        return indices if self.is_sorted else indices[self.terms.take(indices).argsort()]


def count_words(
    analyzer: Analyzer, dictionaries: Iterable[TermDictionary], row_count: int
) -> tuple[Counts, dict[TermDictionary, Any]]:
    """The sum of the dictionaries' counts, and where each one's words went. They are used up."""
    first, *others = dict.fromkeys(dictionaries) or [analyzer.new_dictionary()]
    places = {other: first.counter.absorb(other.counter) for other in others}
    places[first] = slice(None)
    frequencies = first.counter.counts()
    token_count = int(frequencies[:, TOTAL].sum())
    return Counts(first.counter.index.words, frequencies, row_count, token_count), places


def count_ngrams(
    analyzer: Analyzer, batches: list[TermIds], threads: int | None, for_matrix: bool, prune: bool
) -> Counts:
    """The terms in counted batches, sorted. With `prune`, some rare ones may be left out.

    `for_matrix` asks for postings. The batches and their dictionaries are used up.
    """
    settings = analyzer.settings
    row_count = sum(ids.row_count for ids in batches)
    words, places = count_words(analyzer, [ids.dictionary for ids in batches], row_count)
    ambiguous = _is_ambiguous(words, analyzer.spaced)
    prune = prune and settings.drops_rare_terms and not ambiguous
    min_df = max(settings.df_limits(row_count)[0], 1) if prune else 1
    least = max(settings.min_count, min_df) if prune else 1, min_df
    # The other words become barriers: no n-gram with one of them can do better than it.
    kept = words.in_order(np.flatnonzero((words.frequencies >= least).all(axis=1)))
    index = _positional_index(batches, words, places, kept)
    token_count = int(words.frequencies[kept, TOTAL].sum())
    del places

    shortest, longest = settings.ngram_range
    most_postings = token_count * (longest - shortest + 1)
    postings = np.empty(most_postings, np.int64) if for_matrix or ambiguous else None

    def count(ranks: tuple[int, int]) -> Any:
        counter = NgramCounter(index, settings.ngram_range, analyzer.spaced, least)
        return counter.count(*ranks, postings)

    terms, frequencies = WordList(), []
    size = max(token_count // (PARTITIONS_PER_THREAD * thread_count(threads)), MIN_PARTITION_TOKENS)
    for more_terms, more_frequencies in map_in_order(count, index.partitions(size), threads):
        terms.extend(more_terms)
        frequencies.append(more_frequencies)
    counts = words._replace(terms=terms, frequencies=np.concatenate(frequencies), postings=postings)
    return _sorted(counts._replace(is_complete=not prune))


def _is_ambiguous(words: Counts, spaced: bool) -> bool:
    """Whether different runs of words may spell one term, which may be frequent when none is.

    So do the word "a b" and the pair "a", "b"; or a letter with its mark, and the two apart.
    """
    used = words.terms.take(np.flatnonzero(words.frequencies[:, TOTAL]))
    if spaced:
        return used.has_byte(ord(" "))
    strings = used.strings()
    starts = {string[:1] for string in strings}
    return "" in starts or any(not starts.isdisjoint(string[1:]) for string in strings)


def _positional_index(
    batches: list[TermIds], words: Counts, places: dict[TermDictionary, Any], kept: Any
) -> PositionalIndex:
    ranks = words.places(kept)
    own_ranks = {dictionary: np.insert(ranks[own], 0, -1) for dictionary, own in places.items()}
    index = PositionalIndex(words.terms.take(kept), sum(map(len, batches)))
    batches.reverse()
    while batches:
        ids = batches.pop()
        index.extend(ids, own_ranks[ids.dictionary])
    index.invert(words.frequencies[kept, TOTAL])
    return index


def _sorted(counts: Counts) -> Counts:
    """Sorted word by word is not sorted as text if, say, one character is the start of another."""
    if not counts.terms.ascending().all():
        counts = counts.take(counts.terms.argsort())
        if not counts.terms.ascending().all():
            counts = _merge_equal_terms(counts)
    return counts._replace(is_sorted=True)


def _merge_equal_terms(counts: Counts) -> Counts:
    from scipy.sparse import coo_array

    is_new = counts.terms.ascending()
    sizes = counts.frequencies[:, DF]
    places = np.repeat(counts.frequencies[:, FIRST_POSTING] - (sizes.cumsum() - sizes), sizes)
    rows, values = counts.postings[places + np.arange(len(places))].view(np.uint32).reshape(-1, 2).T
    terms = np.repeat(is_new.cumsum() - 1, sizes)
    merged = coo_array((values.astype(np.int64), (terms, rows))).tocsr()
    frequencies = np.column_stack([merged.sum(axis=1), np.diff(merged.indptr), merged.indptr[:-1]])
    postings = np.column_stack([merged.indices, merged.data]).astype(np.uint32).view(np.int64)
    distinct = counts.terms.take(np.flatnonzero(is_new))
    return counts._replace(terms=distinct, frequencies=frequencies, postings=postings.ravel())
