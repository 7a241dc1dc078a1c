"""`lexmill vectorize`."""

import json
import re
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import click
from click.core import ParameterSource

import lexmill as lm
from lexmill.cli.inputs import takes_documents
from lexmill.cli.output import check_folder, check_spared, opens_with
from lexmill.cli.terms import STOP_WORDS_FILE, term_options
from lexmill.core.files import written_whole
from lexmill.corpus import Documents, without_outputs
from lexmill.display import printable

# A matrix and a vectorizer are both NumPy's archives.
ARCHIVE = rb"PK\x03\x04.{26}(indices|header)\.npy"


class _NotingOrigins:
    """Passes documents on in one reading, which is all that a pipe allows."""

    def __init__(self, documents: Documents) -> None:
        self.documents = documents
        self.origins: list[str] = []

    def text_columns(self) -> Iterator[Any]:
        for batch in self.documents.batches():
            self.origins += batch.origin_names()
            yield batch.texts

    def __iter__(self) -> Iterator[str]:
        return iter(self.documents)


@click.command("vectorize")
@click.option("-o", "--output", metavar="NAME.npz", required=True, help="Where the matrix goes.")
@click.option("--using", metavar="FILE", help="Apply a saved vectorizer instead of fitting one.")
@term_options
@click.option("--max-features", metavar="N", type=int, help="Keep only the most frequent terms.")
@click.option(
    "--weighting", type=click.Choice(["count", "binary", "tfidf"], False), default="count"
)
@takes_documents
def command(
    documents: Documents, output: str, using: str | None, threads: int | None, **options: Any
) -> None:
    """Write a sparse matrix with a row a document and a column a term.

    scipy.sparse.load_npz reads NAME.npz. Beside it, NAME.terms.json names the columns,
    NAME.rows.json tells where each row came from, and NAME.vectorizer is for --using.

    \b
    Examples:
      lexmill vectorize train.jsonl -n 1-2 --min-df 2 --weighting tfidf -o train.npz
      lexmill vectorize new.jsonl --using train.vectorizer -o new.npz
    """
    import scipy.sparse

    stem = output[:-4] if output.lower().endswith(".npz") else output
    if output.endswith("/"):
        raise click.UsageError(
            f"{output} names a folder; give -o a file's name, such as counts.npz"
        )
    check_folder(output)
    path = output if output != stem else f"{stem}.npz"
    outputs = [path, f"{stem}.terms.json", f"{stem}.rows.json"]
    outputs += [] if using else [f"{stem}.vectorizer"]
    stop_words = click.get_current_context().meta.get(STOP_WORDS_FILE)
    check_spared(outputs, [using, options["tokenizer"], stop_words])
    earlier = [s.path for s in documents.sources if s.found and s.path and _is_own(s.path)]
    source = _NotingOrigins(without_outputs(documents, outputs + earlier, _is_own))
    if using:
        _refuse_fitting_options(options)
        vectorizer = lm.Vectorizer.load(using).set_params(threads=threads)
        matrix = vectorizer.transform(source)
    else:
        vectorizer = lm.Vectorizer(threads=threads, **options)
        matrix = vectorizer.fit_transform(source)

    lists = {"terms": vectorizer.get_feature_names_out().tolist(), "rows": source.origins}
    # No file takes its place until all are written.
    with ExitStack() as files:
        scipy.sparse.save_npz(files.enter_context(written_whole(path)), matrix, compressed=False)
        for name, strings in lists.items():
            file = files.enter_context(written_whole(f"{stem}.{name}.json"))
            file.write(json.dumps(strings).encode())
            file.flush()
        if not using:
            vectorizer.save(f"{stem}.vectorizer")
    rows, columns = matrix.shape
    click.echo(
        f"{printable(path)}: {rows:,} x {columns:,}, a row a document and a column a term", err=True
    )


def _is_own(path: str) -> bool:
    """Whether some run of this command wrote the file. A list is known by its matrix."""
    if lists := re.fullmatch(r"(.*)\.(terms|rows)\.json", path, re.DOTALL):
        return any(_is_own(lists[1] + suffix) for suffix in (".npz", ".NPZ"))
    return path.lower().endswith((".npz", ".vectorizer")) and opens_with(ARCHIVE, path)


def _refuse_fitting_options(options: dict[str, Any]) -> None:
    context = click.get_current_context()
    for option in context.command.params:
        if option.name in options and (
            context.get_parameter_source(option.name) is not ParameterSource.DEFAULT
        ):
            raise click.UsageError(f"--using brings its own settings; leave out {option.opts[-1]}")
