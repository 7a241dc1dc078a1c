"""`lexmill tokenize`."""

import json
import sys
from collections.abc import Iterable

import click

import lexmill as lm
from lexmill.cli.inputs import takes_documents
from lexmill.cli.options import tokenizer_option
from lexmill.corpus import Documents
from lexmill.display import printable
from lexmill.vocabulary.tokenizer import WordTokenizer

# Each field is filled in for every token; see `cli.kernels.rows`.
LAYOUTS = {
    "text": "$origin\t$line:$column\t$type\t$value\n",
    "jsonl": '{"origin": $origin, "type": $type, "value": $value, '
    '"start": $start, "end": $end, "line": $line, "column": $column}\n',
}


@click.command("tokenize")
@tokenizer_option
@click.option("--vocabulary", metavar="FILE", help="Take the ids from this saved vocabulary.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "jsonl", "ids"], case_sensitive=False),
    default="text",
    show_default=True,
    help="text and jsonl give a line a token; ids gives a line of numbers a document.",
)
@click.option("--all-errors", is_flag=True, help="With a rules file, report every error and go on.")
@takes_documents
def command(
    documents: Documents, tokenizer: str, vocabulary: str | None, form: str, all_errors: bool
) -> None:
    """Show each token with its type and position.

    \b
    Examples:
      lexmill tokenize story.txt
      lexmill tokenize -t rules.toml program.calc --format jsonl
    """
    from lexmill.cli.kernels.rows import RowWriter

    cutter = lm.load_tokenizer(tokenizer)
    checker = cutter if all_errors and isinstance(cutter, lm.Lexer) else None
    errors = 0
    if vocabulary:
        cutter = WordTokenizer(cutter, lm.Vocabulary.load(vocabulary))
    quote = json.dumps if form == "jsonl" else printable
    types = [] if form == "ids" else list(map(quote, cutter.types))
    writer = RowWriter(sys.stdout.buffer, LAYOUTS.get(form, ""), types)
    documents.progress = not sys.stdout.isatty()  # A bar would cut into the tokens.
    try:
        if form == "ids" and hasattr(cutter, "encode_batch"):
            for texts in documents.text_columns():
                for ids in cutter.encode_batch(texts, add_special_tokens=False):
                    writer.write_ids(ids)
            return
        for origin, text in documents.with_origins():
            if checker:
                errors += _report(checker.find_errors(text, file=str(origin)))
            try:
                spans = cutter.scan(text)
            except lm.LexError as error:
                if checker:
                    continue
                raise ValueError(f"{origin}: {error.summary} (--all-errors shows all)") from None
            except ValueError as error:
                raise ValueError(f"{origin}: {error}") from None
            if form == "ids":
                writer.write_ids(spans.ids)
            else:
                writer.write_tokens(spans, quote(str(origin)))
    finally:
        writer.flush()
    if errors:
        raise ValueError(f"found {errors:,} error{'s' * (errors > 1)}")


def _report(errors: Iterable[lm.LexError]) -> int:
    count = 0
    for error in errors:
        click.echo(str(error), err=True)
        count += 1
    return count
