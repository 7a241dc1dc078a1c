"""What fitting learns, and how it turns documents into a matrix."""

import functools
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np

from lexmill.core._pool import Pool
from lexmill.core._texts import Texts
from lexmill.core.errors import InputError
from lexmill.core.threads import PerThread, cached_property, map_in_order
from lexmill.vectors._csr import CsrBuilder, apply_tfidf
from lexmill.vectors._lookup import TermLookup
from lexmill.vectors.analyzer import Analyzer, Batch
from lexmill.vectors.counting import DF, FIRST_POSTING, TOTAL, Counts
from lexmill.vectors.pruning import choose_terms
from lexmill.wordtable._index import WordIndex

if TYPE_CHECKING:
    from scipy.sparse import csr_array

NORMS = {None: 0, "l1": 1, "l2": 2}
INT32 = np.dtype(np.int32)
KEPT_LOOKUP_BYTES = 1 << 21
MAX_INT32 = 2**31 - 1


class Model:
    """`kept` has a term for each column."""

    def __init__(self, analyzer: Analyzer, kept: Counts) -> None:
        self.analyzer = analyzer
        self.settings = analyzer.settings
        self.kept = kept._replace(frequencies=kept.frequencies[:, :FIRST_POSTING], postings=None)
        self._column_count = len(kept.terms)
        self._idle = Pool()

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self.analyzer, self.kept)

    @cached_property
    def idf(self) -> Any:
        smoothing = self.settings.smooth_idf
        # A fixed term that no document has would weigh infinitely much; it counts as seen once.
        df = np.maximum(self.kept.frequencies[:, DF] + smoothing, 1)
        return np.log(max(self.kept.row_count + smoothing, 1) / df) + 1

    def transform(self, documents: Iterable[Any], threads: int | None) -> "csr_array":
        if type(documents) is list and len(documents) == 1 and type(text := documents[0]) is str:
            return self._transform_one(text)
        analyzer = self.analyzer
        lookups = PerThread(self._new_lookup)

        def look_up(batch: Batch) -> Any:
            lookup = lookups.own()
            return lookup.rows(analyzer.term_ids(lookup.dictionary, batch))

        parts = map_in_order(look_up, analyzer.batches(documents), analyzer.threads(threads))
        rows = CsrBuilder()
        for part in parts:
            rows.extend(part)
        return self.matrix(rows.finish())

    def _transform_one(self, text: str) -> "csr_array":
        """This is how a service calls. Batches and a new lookup would triple its cost."""
        lookup: TermLookup = self._idle.take() or self._new_lookup()
        rows = lookup.rows(self.analyzer.tokenize(lookup.dictionary, Texts([text])))
        if lookup.dictionary.size + len(text) < KEPT_LOOKUP_BYTES:
            self._idle.append(lookup)
        return self.matrix(rows.finish())

    def _new_lookup(self) -> TermLookup:
        dictionary, spaced = self.analyzer.new_dictionary(), self.analyzer.spaced
        return TermLookup(dictionary, self._index, self.settings.ngram_range, spaced)

    @cached_property
    def _index(self) -> WordIndex:
        return WordIndex.of(self.kept.terms)

    def matrix(self, arrays: tuple[Any, Any, Any]) -> "csr_array":
        """The weighted matrix from CSR's arrays of counts, which it takes over."""
        settings = self.settings
        values, indices, offsets = arrays
        if settings.weighting == "binary":
            values.fill(1)
        elif settings.weighting == "tfidf":
            values = apply_tfidf(arrays, self.idf, settings.sublinear_tf, NORMS[settings.norm])
        if len(values) <= MAX_INT32 and len(offsets) <= MAX_INT32:
            offsets = offsets.astype(INT32)
        else:
            indices = indices.astype(np.int64)
        shape = len(offsets) - 1, self._column_count
        return _csr_constructor()((values, indices, offsets), shape)


@functools.cache
def _csr_constructor() -> Any:
    """`_unchecked_csr` if it makes just what this SciPy's constructor makes, and else that.

    The constructor checks its arrays for longer than a short text takes to count. SciPy is
    imported only now: counting needs none of it, and takes less time than that.
    """
    from scipy.sparse import csr_array

    # The columns are unsorted, in case a blank matrix should remember that its own are not.
    sample = (np.array([1, 2]), np.array([2, 0], INT32), np.array([0, 2], INT32)), (1, 3)
    with suppress(Exception):
        quick, plain = _unchecked_csr(*sample), csr_array(*sample)
        same_fields = repr(sorted(vars(quick).items())) == repr(sorted(vars(plain).items()))
        if same_fields and quick.toarray().tolist() == [[2, 0, 1]]:
            return _unchecked_csr
    return csr_array


def _unchecked_csr(arrays: tuple[Any, Any, Any], shape: tuple[int, int]) -> "csr_array":
    kind, fields = _blank_csr(*shape)
    matrix = kind.__new__(kind)
    matrix.__dict__ = fields.copy()
    matrix.data, matrix.indices, matrix.indptr = arrays
    return matrix


@functools.lru_cache(maxsize=64)
def _blank_csr(*shape: int) -> tuple[Any, dict[str, Any]]:
    from scipy.sparse import csr_array

    return csr_array, {**vars(csr_array(shape)), "indptr": None}


def learn(analyzer: Analyzer, counts: Counts) -> tuple[Model, Any]:
    """The model, and the column of each counted term or -1."""
    settings = analyzer.settings
    if settings.vocabulary is not None:
        return _with_fixed_terms(analyzer, settings.vocabulary, counts)
    chosen = choose_terms(counts, settings)
    keeps_all = len(chosen) == np.count_nonzero(counts.frequencies[:, TOTAL])
    kept = counts if counts.is_sorted and keeps_all else counts.take(chosen)
    kept = kept._replace(is_complete=counts.is_complete and bool(keeps_all))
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
    frequencies = np.zeros((len(given), FIRST_POSTING), np.int64)
    frequencies[columns[columns >= 0]] = counts.frequencies[columns >= 0, :FIRST_POSTING]
    return Model(analyzer, counts._replace(terms=index.words, frequencies=frequencies)), columns
