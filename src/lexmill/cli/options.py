"""Options that several commands share."""

import click

tokenizer_option = click.option(
    "-t",
    "--tokenizer",
    metavar="NAME",
    default="words",
    show_default=True,
    help="A style (whitespace, punctuation, words, characters) or a rules .toml file.",
)
