"""`lexmill chunk`."""

import json

import click

import lexmill as lm
from lexmill.cli.inputs import takes_documents
from lexmill.cli.output import write_text
from lexmill.core.errors import InputError
from lexmill.corpus import Documents


@click.command("chunk")
@click.option("-t", "--tokenizer", metavar="NAME", required=True, help="A subword tokenizer.")
@click.option(
    "--max-tokens", default=256, show_default=True, help="The budget, with special tokens."
)
@click.option("--overlap", default=0, show_default=True, help="The most tokens to repeat.")
@takes_documents
def command(documents: Documents, tokenizer: str, max_tokens: int, overlap: int) -> None:
    """Cut documents into pieces that fit a budget of tokens.

    Each chunk is a line of JSON, with its origin, start, end, count of tokens and text.

    \b
    Example:
      lexmill chunk book.txt -t openai-community/gpt2 --max-tokens 256 --overlap 32
    """
    model = lm.load_tokenizer(tokenizer)
    if not isinstance(model, lm.Tokenizer):
        raise InputError(f"{tokenizer} is no subword tokenizer; give -t a model's name or file")
    model.chunk("", max_tokens=max_tokens, overlap=overlap)  # A bad budget is no document's fault.
    for batch in documents.batches():
        rows = []
        for origin, document in zip(batch.origin_names(), batch.strings(), strict=True):
            try:
                chunks = model.chunk(document, max_tokens=max_tokens, overlap=overlap)
            except InputError as error:
                raise InputError(f"{origin}: {error}") from None
            source = json.dumps(origin)
            rows += [
                f'{{"origin": {source}, "start": {start}, "end": {end}, "tokens": {tokens}, '
                f'"text": {json.dumps(text)}}}\n'
                for text, start, end, tokens in chunks
            ]
        write_text("".join(rows))
