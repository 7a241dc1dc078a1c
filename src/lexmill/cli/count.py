"""`lexmill count`."""

import csv
import io
import json
from typing import Any

import click

import lexmill as lm
from lexmill.cli.inputs import takes_documents
from lexmill.cli.options import scheduler_option
from lexmill.cli.output import write_text
from lexmill.cli.terms import term_options
from lexmill.corpus import Documents
from lexmill.display import printable

Rows = list[tuple[str, int, int]]
HEADER = ("term", "count", "documents")
FORMULA_STARTS = tuple("=+-@＝＋－＠")


def _table(rows: Rows) -> str:
    width = max(len(f"{rows[0][1]:,}"), len("count"))
    lines = [f"{'count':>{width}}  {'documents':>11}  term"]
    for term, count, documents in rows:
        shown = printable(term) if term == term.strip() and term else f'"{printable(term)}"'
        lines.append(f"{count:{width},}  {documents:11,}  {shown}")
    return "\n".join(lines) + "\n"


def _csv(rows: Rows) -> str:
    file = io.StringIO()
    file.write(",".join(HEADER) + "\n")
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows((_as_cell(term), *numbers) for term, *numbers in rows)
    return file.getvalue()


def _as_cell(term: str) -> str:
    """An apostrophe makes a spreadsheet take a cell as text. One that is there gets another."""
    is_active = term.startswith(("'", "\t", "\r")) or term.lstrip().startswith(FORMULA_STARTS)
    return "'" + term if is_active else term


def _json(rows: Rows) -> str:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    objects = (
        f'{{"term": {encode(term)}, "count": {count}, "documents": {documents}}}'
        for term, count, documents in rows
    )
    return "[\n" + ",\n".join(objects) + "\n]\n"


FORMATS = {"table": _table, "csv": _csv, "json": _json}


@click.command("count")
@term_options
@click.option(
    "--top",
    metavar="N",
    type=click.IntRange(0),
    default=20,
    show_default=True,
    help="How many terms to show; 0 shows all.",
)
@click.option("--format", "form", type=click.Choice(FORMATS, False), default="table")
@scheduler_option
@takes_documents
def command(
    documents: Documents, top: int, form: str, scheduler: str | None, **options: Any
) -> None:
    """Show the most frequent tokens or n-grams.

    Each comes with its count and the number of documents that have it.

    \b
    Examples:
      lexmill count reviews.csv --field body
      lexmill count books/ -n 2-3 --top 100 --format csv
    """
    # Unlike `fit`, this never holds more than a part of the input.
    vectorizer = lm.Vectorizer(max_features=top or None, **options)
    vectorizer.partial_fit(documents, scheduler=scheduler)
    counts = vectorizer.counts_
    order = (-counts).argsort(kind="stable")
    columns = vectorizer.get_feature_names_out(), counts, vectorizer.document_frequencies_
    rows = list(zip(*(column[order].tolist() for column in columns), strict=True))
    write_text(FORMATS[form](rows))
