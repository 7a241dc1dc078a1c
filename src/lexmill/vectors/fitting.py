"""Documents to a model, and in the same pass to their matrix."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from lexmill.core.threads import PerThread, map_in_order
from lexmill.vectors._csr import CsrBuilder, transpose
from lexmill.vectors._dictionary import TermDictionary, TermIds
from lexmill.vectors.analyzer import Analyzer, Batch
from lexmill.vectors.counting import Counts, count_ngrams, count_words
from lexmill.vectors.model import Model, learn
from lexmill.vectors.tally import count_terms

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def fit(analyzer: Analyzer, documents: Iterable[Any], threads: int | None) -> Model:
    if analyzer.settings.has_ngrams and analyzer.settings.drops_rare_terms:
        counts = _ngrams(analyzer, documents, threads, for_matrix=False)
    else:
        counts = count_terms(analyzer, documents, threads).counts()
    return learn(analyzer, counts)[0]


def fit_transform(
    analyzer: Analyzer, documents: Iterable[Any], threads: int | None
) -> tuple[Model, "csr_array"]:
    if not analyzer.settings.has_ngrams:
        return _fit_transform_words(analyzer, documents, threads)
    counts = _ngrams(analyzer, documents, threads, for_matrix=True)
    model, columns = learn(analyzer, counts)
    matrix = model.matrix(transpose(counts.frequencies, counts.postings, columns, counts.row_count))
    if analyzer.settings.vocabulary is not None:
        matrix.sort_indices()
    return model, matrix


def _fit_transform_words(
    analyzer: Analyzer, documents: Iterable[Any], threads: int | None
) -> tuple[Model, "csr_array"]:
    """Rows are gathered by each dictionary's own ids, and sorted once the columns are known."""
    rows = CsrBuilder()
    parts: list[tuple[int, int, TermDictionary]] = []
    for ids, more in _counted(analyzer, documents, threads):
        if not parts and isinstance(documents, list | tuple):
            rows.expect(more, len(documents))
        parts.append((len(rows), len(rows) + len(more), ids.dictionary))
        rows.extend(more)
    counts, places = count_words(analyzer, [dictionary for *_, dictionary in parts], len(rows))
    model, columns = learn(analyzer, counts)
    own_columns = {dictionary: columns[own] for dictionary, own in places.items()}

    def sort(part: tuple[int, int, TermDictionary]) -> None:
        first, last, dictionary = part
        rows.sort(first, last, own_columns[dictionary])

    list(map_in_order(sort, parts, threads))
    rows.compact()
    return model, model.matrix(rows.finish())


def _ngrams(
    analyzer: Analyzer, documents: Iterable[Any], threads: int | None, *, for_matrix: bool
) -> Counts:
    batches = [ids for ids, _ in _counted(analyzer, documents, threads)]
    return count_ngrams(analyzer, batches, threads, for_matrix, prune=True)


def _counted(
    analyzer: Analyzer, documents: Iterable[Any], threads: int | None
) -> Iterator[tuple[TermIds, CsrBuilder]]:
    dictionaries = PerThread(analyzer.new_dictionary)

    def count(batch: Batch) -> tuple[TermIds, CsrBuilder]:
        ids = analyzer.term_ids(dictionaries.own(), batch)
        return ids, ids.count()

    return map_in_order(count, analyzer.batches(documents), analyzer.threads(threads))
