"""Documents to a model, and in the same pass to their matrix."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from lexmill.core.threads import PerThread, map_in_order
from lexmill.vectors._lexicon import Lexicon, Stream
from lexmill.vectors._matrices import to_rows
from lexmill.vectors._rows import Rows
from lexmill.vectors.analyzer import Analyzer, Batch
from lexmill.vectors.counting import Counts, count_words
from lexmill.vectors.grams import count_grams
from lexmill.vectors.model import Model, learn
from lexmill.vectors.tally import tally_of

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def fit(analyzer: Analyzer, documents: Iterable[Any], threads: int | None) -> Model:
    if analyzer.settings.has_grams and analyzer.settings.drops_rare_terms:
        counts = _grams(analyzer, documents, threads, with_entries=False)
    else:
        counts = tally_of(analyzer, documents, threads).counts()
    return learn(analyzer, counts)[0]


def fit_transform(
    analyzer: Analyzer, documents: Iterable[Any], threads: int | None
) -> tuple[Model, "csr_array"]:
    if not analyzer.settings.has_grams:
        return _fit_transform_words(analyzer, documents, threads)
    counts = _grams(analyzer, documents, threads, with_entries=True)
    model, columns = learn(analyzer, counts)
    matrix = model.matrix(*to_rows(counts.figures, counts.entries, columns, counts.row_count))
    if analyzer.settings.vocabulary is not None:
        matrix.sort_indices()
    return model, matrix


def _fit_transform_words(
    analyzer: Analyzer, documents: Iterable[Any], threads: int | None
) -> tuple[Model, "csr_array"]:
    """Rows are gathered by each lexicon's own numbers, and sorted once the columns are known."""
    rows = Rows()
    parts: list[tuple[int, int, Lexicon]] = []
    for stream, more in _counted(analyzer, documents, threads):
        parts.append((len(rows), len(rows) + len(more), stream.lexicon))
        rows.extend(more)
    counts, places = count_words(analyzer, [lexicon for *_, lexicon in parts], len(rows))
    model, columns = learn(analyzer, counts)
    own_columns = {lexicon: columns[own] for lexicon, own in places.items()}

    def sort(part: tuple[int, int, Lexicon]) -> None:
        first, last, lexicon = part
        rows.sort(first, last, own_columns[lexicon])

    for _ in map_in_order(sort, parts, threads):
        pass
    rows.squeeze()
    return model, model.matrix(*rows.finish())


def _grams(
    analyzer: Analyzer, documents: Iterable[Any], threads: int | None, *, with_entries: bool
) -> Counts:
    streams = [stream for stream, _ in _counted(analyzer, documents, threads)]
    return count_grams(analyzer, streams, with_entries=with_entries, prune=True, threads=threads)


def _counted(
    analyzer: Analyzer, documents: Iterable[Any], threads: int | None
) -> Iterator[tuple[Stream, Rows]]:
    lexicons = PerThread(analyzer.new_lexicon)

    def count(batch: Batch) -> tuple[Stream, Rows]:
        stream = analyzer.stream(lexicons.own(), batch)
        return stream, stream.count()

    return map_in_order(count, analyzer.batches(documents), analyzer.threads(threads))
