"""Options that several commands share."""

import click

tokenizer_option = click.option(
    "-t",
    "--tokenizer",
    metavar="NAME",
    default="words",
    show_default=True,
    help="A style (whitespace, punctuation, words, characters), a rules .toml file, "
    "or a saved vocabulary.",
)

threads_option = click.option(
    "--threads", metavar="N", type=click.IntRange(1), help="[default: all cores]"
)
