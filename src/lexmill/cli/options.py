"""Options that several commands share."""

import click

tokenizer_option = click.option(
    "-t",
    "--tokenizer",
    metavar="NAME",
    default="words",
    show_default=True,
    help="A style (whitespace, punctuation, words, characters, treebank, sentences), a rules "
    ".toml file, a saved vocabulary, a subword tokenizer's file or folder, or a hub name.",
)

threads_option = click.option(
    "--threads", metavar="N", type=click.IntRange(1), help="[default: all cores]"
)

scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Use this Dask scheduler's workers instead of threads."
)
