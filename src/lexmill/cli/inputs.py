"""The one place where commands take their input."""

import functools
import inspect
import os
import warnings
from collections.abc import Callable
from typing import Any

import click

from lexmill.cli.options import with_options
from lexmill.corpus import FORMATS, PER_CHOICES, Documents, ReadWarning, read, without_outputs
from lexmill.display import printable


def _option(flags: str, name: str, help: str, **traits: Any) -> Callable[[Any], Any]:
    """An option that is passed to `read` as `name`."""
    return click.option(flags, PREFIX + name, help=help, **traits)


PREFIX = "input_"
OPTIONS = [
    _option("--field", "field", "The column, by name or number from 1.  [default: text]"),
    _option("--encoding", "encoding", "Of every input.", default="utf-8", show_default=True),
    _option("--input-format", "format", "Ignore extensions.", type=click.Choice(FORMATS, False)),
    _option(
        "--per",
        "per",
        "The unit of a text file.  [default: file]",
        type=click.Choice(PER_CHOICES, False),
        default="file",
    ),
    _option("--keep-line-ends", "keep_line_ends", r"Do not turn \r\n into \n.", is_flag=True),
    _option("--header/--no-header", "header", "Whether a CSV or TSV has one.", default=None),
    _option("--skip-lines", "skip_lines", "Lines to ignore at the top of a CSV or TSV.", default=0),
    _option("--quotes/--no-quotes", "quotes", "Whether quotes wrap cells.", default=None),
    _option("--quote", "quote", 'The mark that wraps cells.  [default: "]', metavar="MARK"),
    _option("--escape", "escape", r"The mark before a quote in a cell, such as \.", metavar="MARK"),
    _option("--skip-broken", "skip_broken", "Count broken rows and go on.", is_flag=True),
    _option("--refresh", "refresh", "Download links again.", is_flag=True),
]
OUTPUT_STREAMS = [1, 2]
INPUT_HELP = (
    "An INPUT is a file, folder, glob, http(s) link, or - for standard input, which is the "
    "default. It holds text, JSON Lines, a JSON array, CSV, TSV or Parquet, and may be compressed."
)


def takes_documents(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the INPUT arguments and options, and pass it `documents`, from `read`."""

    @functools.wraps(command)
    def with_documents(inputs: tuple[str, ...], **options: Any) -> None:
        ours = [name for name in options if name.startswith(PREFIX)]
        settings = {name.removeprefix(PREFIX): options.pop(name) for name in ours}
        with warnings.catch_warnings(record=True, action="default", category=ReadWarning) as notes:
            try:
                command(documents=_unwritten(read(inputs or "-", **settings)), **options)
            finally:
                for note in notes:
                    click.echo(f"lexmill: {printable(str(note.message))}", err=True)

    summary, _, rest = (command.__doc__ or "").partition("\n")
    with_documents.__doc__ = f"{summary}\n\n{INPUT_HELP}\n\n{inspect.cleandoc(rest)}"
    inputs = click.argument("inputs", metavar="INPUT...", nargs=-1)
    return with_options([inputs, *OPTIONS])(with_documents)


def _unwritten(documents: Documents) -> Documents:
    """Less the files that the shell has opened for us, as in `count notes > notes/top.txt`."""
    return without_outputs(documents, OUTPUT_STREAMS, lambda path: not os.path.getsize(path))
