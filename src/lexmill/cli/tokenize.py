"""`lexmill tokenize`."""

import sys
from typing import Any

import click

import lexmill as lm
from lexmill.cli.inputs import takes_documents
from lexmill.cli.options import tokenizer_option
from lexmill.core.errors import InputError
from lexmill.corpus import Documents
from lexmill.display import counted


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
    documents: Documents, tokenizer: Any, vocabulary: str | None, form: str, all_errors: bool
) -> None:
    """Show each token with its type and position.

    \b
    Examples:
      lexmill tokenize story.txt
      lexmill tokenize -t rules.toml program.calc --format jsonl
    """
    from lexmill.inspection.listing import write_tokens
    from lexmill.vocabulary import WordTokenizer

    loaded = lm.load_tokenizer(tokenizer)
    checker = _Checker(loaded) if all_errors and isinstance(loaded, lm.Lexer) else None
    if vocabulary:
        loaded = WordTokenizer(loaded, lm.Vocabulary.load(vocabulary))
    documents.progress = not sys.stdout.isatty()  # A bar would cut into the tokens.
    write_tokens(sys.stdout.buffer, documents, loaded, form, checker)
    if checker and checker.errors:
        raise InputError(f"found {counted(checker.errors, 'error')}")


class _Checker:
    """Reports all of a document's errors, and tells whether it has tokens all the same."""

    def __init__(self, lexer: "lm.Lexer") -> None:
        self.lexer = lexer
        self.is_lenient = lexer.settings.get("errors") == "token"
        self.errors = 0

    def __call__(self, origin: str, text: str) -> bool:
        before = self.errors
        for error in self.lexer.find_errors(text, file=origin):
            click.echo(str(error), err=True)
            self.errors += 1
        return self.is_lenient or self.errors == before
