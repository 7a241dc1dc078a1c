"""`read`: the one way in for documents."""

import contextlib
import copy
import io
import os
from collections.abc import Iterable, Iterator

from lexmill.core.errors import InputError
from lexmill.core.progress import Progress
from lexmill.corpus.batches import Batch, Origin, Texts, gathered
from lexmill.corpus.extents import Extent
from lexmill.corpus.formats.context import Fragmenter, ReadContext
from lexmill.corpus.formats.detect import SUFFIXES, detect_format, parser
from lexmill.corpus.options import Options
from lexmill.corpus.report import Report, error_at
from lexmill.corpus.sources import Source, find_sources
from lexmill.corpus.streams import Stream, opened

Input = str | os.PathLike[str]


def read(
    *inputs: Input | Iterable[Input],
    field: str | int | None = None,
    encoding: str = "utf-8",
    format: str | None = None,
    per: str = "file",
    keep_line_ends: bool = False,
    header: bool | None = None,
    skip_lines: int = 0,
    quotes: bool | None = None,
    quote: str | None = None,
    escape: str | None = None,
    skip_broken: bool = False,
    refresh: bool = False,
    progress: bool = True,
) -> "Documents":
    """The documents in files, folders, globs, links or standard input (`-`), as an iterable of str.

    Args:
        field: The column with the text, by name or by number from 1; `text` by default.
        encoding: That of every input. A byte-order mark is dropped.
        format: `text`, `jsonl`, `json`, `csv`, `tsv` or `parquet`, whatever the files' names.
        per: A text file gives one document per `file`, `line` or `paragraph`.
        keep_line_ends: Leave a text file's line ends as they are.
        header: Whether a CSV or TSV file has one, where that is not evident.
        skip_lines: Lines to pass over at the top of a CSV or TSV file.
        quotes: Whether quotes in a CSV or TSV file wrap cells, or are just text.
        quote: The mark that wraps cells, if it is not `"`.
        escape: A mark that makes the quote after it text, as Spark's backslash does.
        skip_broken: Count broken rows and go on, rather than raise `ReadError`.
        refresh: Download links again.
        progress: Show a bar during long jobs, if standard error is a terminal.

    >>> from pathlib import Path
    >>> _ = Path("notes.csv").write_text("id,body\\n1,red fox\\n")
    >>> list(lm.read("notes.csv", field="body"))
    ['red fox']
    """
    options = Options(
        field=field,
        encoding=encoding,
        format=format,
        per=per,
        keep_line_ends=keep_line_ends,
        header=header,
        skip_lines=skip_lines,
        quotes=quotes,
        quote=quote,
        escape=escape,
        skip_broken=skip_broken,
        refresh=refresh,
    )
    if any(isinstance(given, io.IOBase) for given in inputs):
        raise TypeError("read takes the names of files, not open files; standard input is '-'.")
    groups = [[given] if isinstance(given, str | os.PathLike) else given for given in inputs]
    sources = find_sources((given for group in groups for given in group), options)
    if not sources:
        raise InputError("Nothing to read: give at least one file, folder, glob or link.")
    return Documents(sources, options, progress)


class Documents:
    """Documents that are read anew, as a stream, on each pass. `report` counts the latest pass."""

    def __init__(self, sources: list[Source], options: Options, progress: bool = False) -> None:
        self.sources = sources
        self.options = options
        self.progress = progress
        self.report = Report()
        self._wants_table = options.field is not None and not any(
            source.suffix in SUFFIXES for source in sources
        )
        self._drained: set[Source] = set()

    def __iter__(self) -> Iterator[str]:
        for batch in self.batches():
            yield from batch.strings()

    def with_origins(self) -> Iterator[tuple[Origin, str]]:
        """Each document, after the file and the row that it came from."""
        for batch in self.batches():
            yield from zip(batch.origins(), batch.strings(), strict=True)

    def text_columns(self) -> Iterator[Texts]:
        """How tokenizers and vectorizers take these documents, without a `str` for each."""
        return (batch.texts for batch in self.batches())

    def batches(self) -> Iterator[Batch]:
        """Yield some megabytes at a time, then warn of whatever was empty or left out."""
        report = self.report = Report()
        yield from gathered(self._all_batches(report))
        report.warn()

    def only(self, sources: list[Source]) -> "Documents":
        """Some of the sources, to be read as they are among the rest."""
        chosen = copy.copy(self)
        chosen.sources = sources
        return chosen

    def total_size(self) -> int | None:
        """Bytes as stored; None if there is a pipe."""
        sizes = [source.size() for source in self.sources]
        return None if None in sizes else sum(filter(None, sizes))

    def source_batches(
        self, source: Source, report: Report, cut: Fragmenter | None, extent: Extent | None = None
    ) -> Iterator[tuple[Batch, int]]:
        """Each with the number of the source's stored bytes that have been read."""
        if source.size() is None and not self._claim_pipe(source, report):
            return
        with opened(source) as stream:
            if (format := self._format(source, stream)) is None:
                report.binary_files.append(source.name)
                return
            before = report.documents
            is_one = format == "text" and self.options.per == "file"
            context = ReadContext(stream, format, self.options, report, cut, extent)
            for texts, rows in parser(format, stream.head, self.options.encoding).parts(context):
                if len(texts):
                    report.documents = before + 1 if is_one else report.documents + len(texts)
                    report.missing += 0 if format == "text" else _count_empty(texts)
                    yield Batch(texts, [(source.name, rows)]), stream.consumed()
            if report.documents == before and not extent:
                report.empty_files.append(source.name)

    def extents(self, source: Source, start: int, size: int) -> Iterator[Extent]:
        """A file from `start` on, in stretches of about `size` bytes; none if it is indivisible."""
        with opened(source) as stream:
            if not stream.compressed and (format := self._format(source, stream)):
                module = parser(format, stream.head, self.options.encoding)
                if hasattr(module, "extents"):
                    context = ReadContext(stream, format, self.options, Report())
                    yield from module.extents(context, start, size)

    def _all_batches(self, report: Report) -> Iterator[Batch]:
        done = 0
        with contextlib.closing(Progress(self.total_size(), self.progress)) as progress:
            for source in self.sources:
                consumed = 0
                for batch, consumed in self.source_batches(source, report, None):
                    yield batch
                    progress.show(done + consumed)
                done += source.size() or consumed

    def _claim_pipe(self, source: Source, report: Report) -> bool:
        """Whether to read something that is not a regular file."""
        if source.found:
            report.binary_files.append(source.name)
            return False
        if source in self._drained:
            raise error_at(source.name, None, "a pipe can be read only once. Save it to a file.")
        self._drained.add(source)
        return True

    def _format(self, source: Source, stream: Stream) -> str | None:
        """None for a binary file that is to be left out."""
        format = detect_format(source, stream, self.options, self._wants_table)
        if format is None and not source.found:
            remedy = "Export it as text, CSV, JSON Lines or Parquet, or give --input-format."
            raise error_at(source.name, None, f"this is a binary file. {remedy}")
        return format


def _count_empty(texts: Texts) -> int:
    if isinstance(texts, list):
        return texts.count("")
    from lexmill.corpus.columns import offsets

    bounds = offsets(texts)
    return int((bounds[1:] == bounds[:-1]).sum())
