"""`lexmill verify`."""

import click

import lexmill as lm
from lexmill.display import counted, printable


def summary(folder: str, shards: "lm.Shards") -> str:
    return "\n".join(
        f"{printable(f'{folder}: {name}')}: {counted(split.documents, 'document')}, "
        f"{counted(split.tokens, f'{shards.dtype.name} token')}, "
        f"{counted(len(split.shards), 'shard')}"
        for name, split in shards.manifest.splits.items()
    )


@click.command("verify")
@click.argument("folder", metavar="DIR")
@click.option("-t", "--tokenizer", metavar="NAME", help="Also check that this one made the ids.")
def command(folder: str, tokenizer: str | None) -> None:
    """Check a folder of shards against its manifest.

    Every byte is read. The status is 1 if anything differs.
    """
    shards = lm.Shards(folder)
    shards.verify(tokenizer=tokenizer)
    click.echo(summary(folder, shards))
    click.echo("Every file matches the manifest.")
