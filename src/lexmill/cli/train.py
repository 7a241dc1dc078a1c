"""`lexmill train`."""

from functools import partial
from pathlib import Path
from typing import Any

import click

import lexmill as lm
from lexmill.cli.inputs import takes_documents
from lexmill.cli.options import scheduler_option, threads_option
from lexmill.cli.output import check_folder, opens_with
from lexmill.corpus import Documents, without_outputs
from lexmill.display import printable

# How a tokenizer.json, the configuration beside it, and a rank file begin.
OWN_FILES = rb'\{"version":"1.0","truncation":|\{\n.*"tokenizer_class": |(\S\S== \d+\n){3}'


@click.command("train")
@click.option(
    "-o",
    "--output",
    "outputs",
    metavar="FILE",
    required=True,
    multiple=True,
    help="A tokenizer.json, or a rank file if it ends in .tiktoken. Repeat it for both.",
)
@click.option(
    "--model",
    type=click.Choice(["bpe", "wordpiece", "unigram"], False),
    default="bpe",
    show_default=True,
)
@click.option(
    "--vocab-size",
    metavar="N",
    type=click.IntRange(1),
    default=32000,
    show_default=True,
    help="Entries in all, with the alphabet and special tokens.",
)
@click.option(
    "--special-token",
    "special_tokens",
    metavar="TOKEN",
    multiple=True,
    help="Repeat it for each; they take the place of the model's usual ones.",
)
@click.option(
    "--pattern", help="What a word is: a name, such as gpt2 or o200k, or a regular expression."
)
@click.option("--lowercase", is_flag=True, help="Lower-case text, now and when it is encoded.")
@click.option(
    "--min-frequency",
    metavar="N",
    type=click.IntRange(0),
    default=1,
    help="Learn no token seen fewer times.",
)
@click.option(
    "--longest-token",
    metavar="N",
    type=click.IntRange(1),
    help="In bytes for BPE, and else in characters.",
)
@threads_option
@scheduler_option
@takes_documents
def command(
    documents: Documents,
    outputs: tuple[str, ...],
    special_tokens: tuple[str, ...],
    threads: int | None,
    scheduler: str | None,
    **options: Any,
) -> None:
    """Train a subword tokenizer.

    \b
    Examples:
      lexmill train corpus/ -o tokenizer.json
      lexmill train a.jsonl --model wordpiece --lowercase --vocab-size 8000 -o bert.json
    """
    from lexmill.subword.training import Settings, check_savable, count_words, learn

    settings = Settings.checked(special_tokens=special_tokens or None, **options)
    for output in outputs:
        check_folder(output)
        check_savable(settings, output)
    paths = [path for output in outputs for path in _written(output)]
    documents = without_outputs(documents, paths, partial(opens_with, OWN_FILES))
    counted = count_words(settings, documents, threads, scheduler=scheduler)
    trained = learn(settings, counted, threads, progress=True)
    tokenizer = lm.Tokenizer(trained.definition)
    for output in outputs:
        tokenizer.save(output)
    click.echo(
        f"{printable(', '.join(outputs))}: {tokenizer.vocab_size:,} entries from "
        f"{counted.text_bytes:,} bytes and {len(counted.words):,} distinct words; "
        f"{counted.text_bytes / trained.token_count:.2f} bytes per token",
        err=True,
    )


def _written(output: str) -> list[Path]:
    """A model's folder also gets a configuration."""
    path = Path(output, "tokenizer.json") if Path(output).is_dir() else Path(output)
    configuration = path.with_name("tokenizer_config.json")
    return [path, configuration] if path.name == "tokenizer.json" else [path]
