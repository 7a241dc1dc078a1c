"""`lexmill tokenize`."""

import json
import sys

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
@takes_documents
def command(documents: Documents, tokenizer: str, vocabulary: str | None, form: str) -> None:
    """Show each token with its type and position.

    \b
    Examples:
      lexmill tokenize story.txt
      lexmill tokenize -t rules.toml program.calc --format jsonl
    """
    from lexmill.cli.kernels.rows import RowWriter

    cutter = lm.load_tokenizer(tokenizer)
    if vocabulary:
        cutter = WordTokenizer(cutter, lm.Vocabulary.load(vocabulary))
    quote = json.dumps if form == "jsonl" else printable
    writer = RowWriter(sys.stdout.buffer, LAYOUTS.get(form, ""), list(map(quote, cutter.types)))
    documents.progress = not sys.stdout.isatty()  # A bar would cut into the tokens.
    try:
        for origin, text in documents.with_origins():
            try:
                spans = cutter.scan(text)
            except lm.LexError as error:
                place = f"{origin}: line {error.line}, column {error.column}"
                raise ValueError(f"{place}: {error.problem}") from None
            except ValueError as error:
                raise ValueError(f"{origin}: {error}") from None
            if form == "ids":
                writer.write_ids(spans.ids)
            else:
                writer.write_tokens(spans, quote(str(origin)))
    finally:
        writer.flush()
