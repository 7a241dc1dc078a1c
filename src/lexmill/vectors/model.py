"""What fitting learns, and how it turns documents into a matrix."""

import functools
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from lexmill.core._texts import Texts
from lexmill.core.errors import InputError
from lexmill.core.threads import PerThread, cached_property, map_in_order
from lexmill.vectors._lookup import TermLookup
from lexmill.vectors._matrices import weigh
from lexmill.vectors._rows import Rows
from lexmill.vectors.analyzer import Analyzer, Batch
from lexmill.vectors.counting import FIRST_ENTRY, ROWS, TOTAL, Counts
from lexmill.vectors.pruning import choose_terms
from lexmill.wordtable._index import WordIndex

if TYPE_CHECKING:
    from scipy.sparse import csr_array

NORMS = {None: 0, "l1": 1, "l2": 2}
INT32 = np.dtype(np.int32)
KEPT_LOOKUP_BYTES = 1 << 21
MOST_INT32 = 2**31 - 1


class Model:
    """`kept` has a term for each column."""

    def __init__(self, analyzer: Analyzer, kept: Counts) -> None:
        self.analyzer = analyzer
        self.settings = analyzer.settings
        self.kept = kept._replace(figures=kept.figures[:, :FIRST_ENTRY], entries=None)
        self._column_count = len(kept.terms)
        self._idle: list[TermLookup] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self.analyzer, self.kept)

    @cached_property
    def idf(self) -> Any:
        smoothing = self.settings.smooth_idf
        # A fixed term that no document has would weigh infinitely much; it counts as seen once.
        rows = np.maximum(self.kept.figures[:, ROWS] + smoothing, 1)
        return np.log(max(self.kept.row_count + smoothing, 1) / rows) + 1

    def transform(self, documents: Iterable[Any], threads: int | None) -> "csr_array":
        if type(documents) is list and len(documents) == 1 and type(text := documents[0]) is str:
            return self._transform_one(text)
        analyzer = self.analyzer
        lookups = PerThread(self._new_lookup)

        def look_up(batch: Batch) -> Any:
            lookup = lookups.own()
            return lookup.rows(analyzer.stream(lookup.lexicon, batch))

        parts = map_in_order(look_up, analyzer.batches(documents), analyzer.threads(threads))
        rows = Rows()
        for part in parts:
            rows.extend(part)
        return self.matrix(*rows.finish())

    def _transform_one(self, text: str) -> "csr_array":
        """This is how a service calls. Batches and a new lookup would triple its cost."""
        try:
            lookup = self._idle.pop()
        except IndexError:
            lookup = self._new_lookup()
        rows = lookup.rows(self.analyzer.cut(lookup.lexicon, Texts([text])))
        if lookup.lexicon.size + len(text) < KEPT_LOOKUP_BYTES:
            self._idle.append(lookup)
        return self.matrix(*rows.finish())

    def _new_lookup(self) -> TermLookup:
        lexicon, spaced = self.analyzer.new_lexicon(), self.analyzer.spaced
        return TermLookup(lexicon, self._index, self.settings.ngram_range, spaced)

    @cached_property
    def _index(self) -> WordIndex:
        return WordIndex.of(self.kept.terms)

    def matrix(self, values: Any, indices: Any, offsets: Any) -> "csr_array":
        """The weighted matrix from CSR's arrays of counts, which it takes over."""
        settings = self.settings
        if settings.weighting == "binary":
            values.fill(1)
        elif settings.weighting == "tfidf":
            norm = NORMS[settings.norm]
            values = weigh(values, indices, offsets, self.idf, settings.sublinear_tf, norm)
        if len(values) <= MOST_INT32 and len(offsets) <= MOST_INT32:
            offsets = offsets.astype(INT32)
        else:
            indices = indices.astype(np.int64)
        # SciPy's constructor checks its arrays for longer than a short text takes to count.
        kind, fields = _blank_matrix(len(offsets) - 1, self._column_count)
        matrix = kind.__new__(kind)
        matrix.__dict__ = fields.copy()
        matrix.data, matrix.indices, matrix.indptr = values, indices, offsets
        return matrix


@functools.lru_cache(maxsize=64)
def _blank_matrix(*shape: int) -> tuple[Any, dict[str, Any]]:
    """SciPy is imported only now: counting needs none of it, and takes less time than that."""
    from scipy.sparse import csr_array

    return csr_array, {**vars(csr_array(shape)), "indptr": None}


def learn(analyzer: Analyzer, counts: Counts) -> tuple[Model, Any]:
    """The model, and the column of each counted term or -1."""
    settings = analyzer.settings
    if settings.vocabulary is not None:
        return _with_fixed_terms(analyzer, settings.vocabulary, counts)
    chosen = choose_terms(counts, settings)
    keeps_all = len(chosen) == np.count_nonzero(counts.figures[:, TOTAL])
    kept = counts if counts.is_sorted and keeps_all else counts.take(chosen)
    kept = kept._replace(is_whole=counts.is_whole and bool(keeps_all))
    return Model(analyzer, kept), counts.places(chosen)


def _with_fixed_terms(analyzer: Analyzer, given: list[str], counts: Counts) -> tuple[Model, Any]:
    index = WordIndex()
    numbers = index.add(analyzer.terms_of(given))
    if len(index.words) < len(given):
        repeat = np.flatnonzero(numbers != np.arange(len(given)))[0]
        raise InputError(
            f"the vocabulary's {given[numbers[repeat]]!r} and {given[repeat]!r} are the same term; "
            "remove one, or pass lowercase=False if they differ in case"
        )
    columns = index.find(counts.terms)
    figures = np.zeros((len(given), FIRST_ENTRY), np.int64)
    figures[columns[columns >= 0]] = counts.figures[columns >= 0, :FIRST_ENTRY]
    return Model(analyzer, counts._replace(terms=index.words, figures=figures)), columns
