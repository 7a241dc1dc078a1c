"""`lexmill inspect`."""

import contextlib
import os
import shutil
import sys
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import click

import lexmill as lm
from lexmill.cli.inputs import takes_documents
from lexmill.cli.options import STYLE_OPTIONS, TOKENIZER_HELP, styled, threads_option, with_options
from lexmill.cli.output import check_spared, opens_with
from lexmill.core.errors import InputError
from lexmill.core.files import written_whole
from lexmill.corpus import PAGE_SUFFIXES, Batch, Documents, check_local, without_outputs

TERMINAL_SAMPLE = 400
PAGE_SAMPLE = 2000
LARGEST_SAMPLE = 100_000
OWN_PAGE = rb"<!DOCTYPE html>.* lexmill inspect</title>"


@click.command("inspect")
@click.option(
    "-t",
    "--tokenizer",
    "names",
    metavar="NAME",
    multiple=True,
    default=["words"],
    show_default=True,
    help=f"{TOKENIZER_HELP} Give several to compare them.",
)
@with_options(STYLE_OPTIONS)
@click.option("--text", "texts", multiple=True, help="Inspect this text instead of an INPUT.")
@click.option("--html", "page", metavar="FILE", help="Also write a self-contained page.")
@click.option(
    "--top",
    metavar="N",
    type=click.IntRange(0),
    default=10,
    show_default=True,
    help="How many of the most frequent tokens, and unknown texts, to show.",
)
@click.option(
    "--sample",
    metavar="N",
    type=click.IntRange(1, LARGEST_SAMPLE),
    help=f"How many characters to colour.  [default: {TERMINAL_SAMPLE}; {PAGE_SAMPLE} in a page]",
)
@click.option("--color/--no-color", "colour", default=None, help="[default: in a terminal]")
@threads_option
@takes_documents
def command(
    documents: Documents,
    names: tuple[str, ...],
    texts: tuple[str, ...],
    page: str | None,
    top: int,
    sample: int | None,
    colour: bool | None,
    threads: int | None,
) -> None:
    """Show a summary and a picture of the tokens.

    \b
    Examples:
      lexmill inspect story.txt
      lexmill inspect --text "Don't panic!" -t words -t openai-community/gpt2
      lexmill inspect reviews.csv --field body --html reviews.html
    """
    from lexmill.inspection.page import draw_page
    from lexmill.inspection.summary import summarize
    from lexmill.inspection.terminal import TerminalView

    if page is not None:
        _check_page(page)
        check_spared([page], names)
        if not texts:
            documents = without_outputs(documents, [page], partial(opens_with, OWN_PAGE))
    title, batches = _given(texts) if texts else (_title(documents), documents.batches())
    named = _short_names(names)
    tokenizers = dict(zip(named, map(lm.load_tokenizer, styled((*named.values(),))), strict=True))
    size = sample or (TERMINAL_SAMPLE if page is None else PAGE_SAMPLE)
    # Opened first, so that a path that cannot be written is not found out after a long count.
    with contextlib.nullcontext() if page is None else written_whole(page) as file:
        summary = summarize(title, batches, tokenizers, top=top, sample_size=size, threads=threads)
        if file:
            file.write(draw_page(summary).encode())
    view = TerminalView(
        shutil.get_terminal_size().columns, _wants_colour() if colour is None else colour
    )
    sys.stdout.buffer.write(view.draw(summary, sample or TERMINAL_SAMPLE).encode())


def _given(texts: tuple[str, ...]) -> tuple[str, Iterable[Batch]]:
    if click.get_current_context().params["inputs"]:
        raise click.UsageError("give either --text or an INPUT; put a text with spaces in quotes")
    for text in texts:
        try:
            text.encode()
        except UnicodeEncodeError as error:
            raise InputError(
                f"--text is not valid UTF-8 at character {error.start + 1}; "
                "put it in a file and give --encoding"
            ) from None
    return "Text", [Batch(list(texts), [("text", range(1, len(texts) + 1))])]


def _title(documents: Documents) -> str:
    first, *others = documents.sources
    return f"{first.name} and {len(others):,} more" if others else first.name


def _short_names(names: tuple[str, ...]) -> dict[str, str]:
    """Paths by their last two parts, as hub names are, unless that makes two of them alike."""
    short = {str(Path(*Path(name).parts[-2:])): name for name in names}
    return short if len(short) == len(set(names)) else {name: name for name in names}


def _check_page(page: str) -> None:
    """`--html *.txt`, typed as if the option were a switch, must not cost the first file."""
    if page in ("", "-"):
        raise click.UsageError("--html takes the name of a file, such as tokens.html")
    check_local(page)
    if os.path.isfile(page) and os.path.getsize(page) and not page.lower().endswith(PAGE_SUFFIXES):
        raise InputError(f"--html would replace {page}, which is no page; name a .html file")


def _wants_colour() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
