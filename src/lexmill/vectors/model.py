"""What fitting learns, and how it turns documents into a matrix."""

import functools
from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from lexmill.scanner.batches import BATCH_SIZE
from lexmill.scanner.kernels.texts import Texts
from lexmill.threads import map_in_order
from lexmill.vectors.analyzer import Analyzer
from lexmill.vectors.counting import FIRST_ENTRY, ROWS, TOTAL, Counts
from lexmill.vectors.kernels.lookup import TermLookup
from lexmill.vectors.kernels.rows import weigh
from lexmill.vectors.pruning import choose_terms
from lexmill.vocabulary.kernels.index import WordIndex

NORMS = {None: 0, "l1": 1, "l2": 2}
INT32 = np.dtype(np.int32)
NO_ROWS = (np.empty(0, np.int64), np.empty(0, np.int32), np.zeros(1, np.int64))


class Model:
    """`kept` has a term for each column. `is_complete` says that no term was pruned."""

    def __init__(self, analyzer: Analyzer, kept: Counts, is_complete: bool) -> None:
        self.analyzer = analyzer
        self.settings = analyzer.settings
        self.kept = kept._replace(figures=kept.figures[:, :FIRST_ENTRY], entries=None)
        self.is_complete = is_complete
        self._column_count = len(kept.terms)

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self.analyzer, self.kept, self.is_complete)

    @functools.cached_property
    def lookup(self) -> TermLookup:
        terms, analyzer = WordIndex.of(self.kept.terms), self.analyzer
        return TermLookup(terms, analyzer.stop_words, self.settings.ngram_range, analyzer.spaced)

    @functools.cached_property
    def idf(self) -> Any:
        smoothing = self.settings.smooth_idf
        # A fixed term that no document has would weigh infinitely much; it counts as seen once.
        rows = np.maximum(self.kept.figures[:, ROWS] + smoothing, 1)
        return np.log(max(self.kept.row_count + smoothing, 1) / rows) + 1

    def transform(self, documents: Iterable[Any], threads: int | None) -> csr_array:
        if type(documents) is list and len(documents) == 1 and type(documents[0]) is str:
            # One text at a time is how a service calls, and batching would triple its cost.
            return self.matrix(*self.lookup.rows(self.analyzer.cut(Texts(documents))))
        streams = self.analyzer.streams(documents, threads, BATCH_SIZE)
        parts = list(map_in_order(self.lookup.rows, streams, threads))
        if len(parts) == 1:
            return self.matrix(*parts[0])
        counts, indices, offsets = zip(NO_ROWS, *parts, strict=True)
        sizes = np.concatenate([[0], *map(np.diff, offsets)])
        return self.matrix(np.concatenate(counts), np.concatenate(indices), sizes.cumsum())

    def matrix(self, values: Any, indices: Any, offsets: Any) -> csr_array:
        """The weighted matrix from CSR's arrays of counts, which it takes over."""
        settings = self.settings
        if settings.weighting == "binary":
            values.fill(1)
        elif settings.weighting == "tfidf":
            norm = NORMS[settings.norm]
            values = weigh(values, indices, offsets, self.idf, settings.sublinear_tf, norm)
        if len(values) < 2**31:
            offsets = offsets.astype(INT32)
        else:
            indices = indices.astype(np.int64)
        # SciPy's constructor checks its arrays for longer than a short text takes to count.
        matrix = csr_array.__new__(csr_array)
        matrix.__dict__ = _blank_matrix(len(offsets) - 1, self._column_count).copy()
        matrix.data, matrix.indices, matrix.indptr = values, indices, offsets
        return matrix


@functools.lru_cache(maxsize=64)
def _blank_matrix(*shape: int) -> dict[str, Any]:
    return {**vars(csr_array(shape)), "indptr": None}


def learn(analyzer: Analyzer, counts: Counts, *, from_tally: bool) -> tuple[Model, Any]:
    """The model, and the column of each counted term or -1."""
    settings = analyzer.settings
    if settings.vocabulary is not None:
        return _with_fixed_terms(analyzer, settings.vocabulary, counts)
    chosen = choose_terms(counts, settings, is_sorted=not from_tally)
    columns = np.full(len(counts.terms), -1, np.int32)
    columns[chosen] = np.arange(len(chosen))
    is_whole = from_tally or not settings.drops_rare_terms
    is_complete = is_whole and len(chosen) == int(np.count_nonzero(counts.figures[:, TOTAL]))
    as_it_is = not from_tally and len(chosen) == len(counts.terms)
    kept = counts if as_it_is else counts.take(chosen)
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
