"""What fitting learns, and how it turns documents into a matrix."""

import functools
from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from lexmill.threads import map_in_order
from lexmill.vectors.analyzer import Analyzer
from lexmill.vectors.counting import FIRST_ENTRY, ROWS, Counts, corpora, count_terms
from lexmill.vectors.kernels.corpus import Corpus
from lexmill.vectors.kernels.rows import to_rows, weigh
from lexmill.vectors.pruning import choose_terms
from lexmill.vocabulary.kernels.index import WordIndex

NORMS = {None: 0, "l1": 1, "l2": 2}
CHUNK_TOKENS = 1 << 20


class Model:
    """`kept` has a term for each column. `is_complete` says that no term was pruned."""

    def __init__(self, analyzer: Analyzer, kept: Counts, is_complete: bool) -> None:
        self.analyzer = analyzer
        self.settings = analyzer.settings
        self.kept = kept._replace(figures=kept.figures[:, :FIRST_ENTRY], entries=None)
        self.is_complete = is_complete

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self.analyzer, self.kept, self.is_complete)

    @functools.cached_property
    def index(self) -> WordIndex:
        return WordIndex.of(self.kept.terms)

    @functools.cached_property
    def idf(self) -> Any:
        smoothing = self.settings.smooth_idf
        # A fixed term that no document has would weigh infinitely much; it counts as seen once.
        rows = np.maximum(self.kept.figures[:, ROWS] + smoothing, 1)
        return np.log(max(self.kept.row_count + smoothing, 1) / rows) + 1

    def transform(self, documents: Iterable[Any], threads: int | None) -> csr_array:
        streams = self.analyzer.streams(documents, threads)
        chunks = corpora(self.analyzer, streams, CHUNK_TOKENS)
        parts = list(map_in_order(self._transform_corpus, chunks, threads))
        if len(parts) == 1:
            return self.matrix(*parts[0])
        values, indices, offsets = zip(*parts, strict=True)
        sizes = np.concatenate([[0], *map(np.diff, offsets)])
        return self.matrix(np.concatenate(values), np.concatenate(indices), sizes.cumsum())

    def _transform_corpus(self, corpus: Corpus) -> Any:
        counts = count_terms(self.analyzer, corpus, with_entries=True, prune=False, threads=1)
        return self.rows(counts, self.index.find(counts.terms))

    def rows(self, counts: Counts, columns: Any) -> Any:
        """CSR's three arrays, given each term's column or -1."""
        settings = self.settings
        values, indices, offsets = rows = to_rows(
            counts.figures, counts.entries, columns, counts.row_count
        )
        if settings.weighting == "binary":
            values.fill(1)
        elif settings.weighting == "tfidf":
            values = weigh(rows, self.idf, settings.sublinear_tf, NORMS[settings.norm])
        return values, indices, offsets

    def matrix(self, values: Any, indices: Any, offsets: Any) -> csr_array:
        if len(values) < 2**31:
            offsets = offsets.astype(np.int32)
        else:
            indices = indices.astype(np.int64)
        # SciPy's constructor checks its arrays for longer than a short text takes to count.
        matrix = csr_array.__new__(csr_array)
        vars(matrix).update(_blank_matrix((len(offsets) - 1, len(self.kept.terms))))
        matrix.data, matrix.indices, matrix.indptr = values, indices, offsets
        if self.settings.vocabulary is not None:
            matrix.sort_indices()
        return matrix


@functools.lru_cache(maxsize=64)
def _blank_matrix(shape: tuple[int, int]) -> dict[str, Any]:
    return {**vars(csr_array(shape)), "indptr": None}


def learn(analyzer: Analyzer, counts: Counts, *, from_tally: bool) -> tuple[Model, Any]:
    """The model, and the column of each counted term or -1."""
    settings = analyzer.settings
    if settings.vocabulary is not None:
        return _with_fixed_terms(analyzer, settings.vocabulary, counts)
    chosen = choose_terms(counts, settings, is_sorted=not from_tally)
    columns = np.full(len(counts.terms), -1, np.int32)
    columns[chosen] = np.arange(len(chosen))
    keeps_all = len(chosen) == len(counts.terms)
    kept = counts if keeps_all and not from_tally else counts.take(chosen)
    is_complete = keeps_all and (from_tally or not settings.drops_rare_terms)
    return Model(analyzer, kept, is_complete), columns


def _with_fixed_terms(analyzer: Analyzer, given: list[str], counts: Counts) -> tuple[Model, Any]:
    index = WordIndex()
    numbers = index.add(analyzer.terms_of(given))
    if len(index.words) < len(given):
        repeat = np.flatnonzero(numbers != np.arange(len(given)))[0]
        raise ValueError(
            f"the vocabulary's {given[numbers[repeat]]!r} and {given[repeat]!r} are the same term; "
            "remove one, or pass lowercase=False if they differ in case"
        )
    columns = index.find(counts.terms)
    figures = np.zeros((len(given), FIRST_ENTRY), np.int64)
    figures[columns[columns >= 0]] = counts.figures[columns >= 0, :FIRST_ENTRY]
    return Model(analyzer, counts._replace(terms=index.words, figures=figures), True), columns
