"""`lexmill pack`."""

import re
from typing import Any

import click

import lexmill as lm
from lexmill.cli.inputs import takes_documents
from lexmill.cli.options import scheduler_option, threads_option
from lexmill.cli.verify import summary
from lexmill.corpus import DTYPES, SHARD_TOKENS, Documents

MULTIPLES = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9, "g": 10**9}


def _amount(context: click.Context, option: click.Parameter, value: str) -> int:
    found = re.fullmatch(
        r"(\d{1,18}(?:\.\d+)?(?:e\d)?)([kmbg]?)", re.sub(r"[\s,_]", "", value.lower())
    )
    if not found:
        raise click.BadParameter("give a number such as 5000000 or 5M")
    return round(float(found[1]) * MULTIPLES[found[2]])


def _share(context: click.Context, option: click.Parameter, value: str) -> float:
    try:
        return float(value.strip()[:-1] + "e-2" if value.strip().endswith("%") else value)
    except ValueError:
        raise click.BadParameter("give a share such as 0.01 or 1%") from None


def _token(context: click.Context, option: click.Parameter, value: str | None) -> str | int | None:
    if value and re.fullmatch("[0-9]{1,18}", value):
        return int(value)
    return value and value.replace(r"\n", "\n")


@click.command("pack")
@click.option(
    "-t",
    "--tokenizer",
    metavar="NAME",
    required=True,
    help="A tokenizer's file or folder, a hub name, or a saved vocabulary.",
)
@click.option("-o", "--output", metavar="DIR", required=True, help="The folder for the shards.")
@click.option(
    "--separator",
    metavar="TOKEN",
    callback=_token,
    help=r"The token or id that ends each document; \n is a line end.  "
    "[default: the end-of-text token]",
)
@click.option(
    "--validation",
    metavar="SHARE",
    default="0",
    callback=_share,
    help="Keep this share of the documents apart, such as 0.01.",
)
@click.option(
    "--shard-tokens",
    metavar="N",
    default=f"{SHARD_TOKENS // 10**6}M",
    show_default=True,
    callback=_amount,
    help="The number of ids in a shard.",
)
@click.option("--dtype", type=click.Choice(DTYPES, False), help="[default: the smallest that fits]")
@click.option("--allow-special", is_flag=True, help="Take special tokens in the text as such.")
@click.option("--overwrite", is_flag=True, help="Replace the output that is there.")
@threads_option
@scheduler_option
@takes_documents
def command(documents: Documents, tokenizer: str, output: str, **options: Any) -> None:
    """Write documents' ids as training shards.

    If it is stopped, the same command resumes.

    \b
    Examples:
      lexmill pack corpus/ -t openai-community/gpt2 -o shards --validation 1%
      lexmill pack '/data/*.parquet' -t tokenizer.json -o /data/shards --scheduler tcp://head:8786
    """
    if output in ("", "-"):
        raise click.UsageError("-o needs the name of a folder")
    click.echo(summary(output, lm.pack(documents, tokenizer, output, **options)), err=True)
