"""`lexmill decode`."""

import dataclasses
import re
from collections.abc import Callable
from typing import Annotated

import click

import lexmill as lm
from lexmill.cli.inputs import takes_documents
from lexmill.cli.output import write_text
from lexmill.core.errors import InputError
from lexmill.corpus import Documents

WORD = re.compile(r"[^\s,\[\]]+")
ID_DIGITS = 18


@click.command("decode")
@click.option("-t", "--tokenizer", metavar="NAME", required=True, help="What made the ids.")
@takes_documents
def command(documents: Documents, tokenizer: str) -> None:
    """Turn ids back into text.

    Each line of ids, separated by spaces or commas, gives one text and a line end.

    \b
    Examples:
      echo 15496 995 | lexmill decode -t openai-community/gpt2
      lexmill tokenize -t words.json --format ids story.txt | lexmill decode -t words.json
    """
    from lexmill.scanner.protocols import supports_ids

    if not supports_ids(loaded := lm.load_tokenizer(tokenizer)):
        raise InputError(f"{tokenizer} has no vocabulary to decode with; give -t a file that has")
    parse = _parser()
    options = documents.options
    format = options.format or (None if options.field else "text")  # Ids in a .json or .csv too.
    documents.options = dataclasses.replace(options, per="line", format=format)
    for batch in documents.batches():
        texts: list[str] = []
        try:
            texts.extend(map(loaded.decode, map(parse, batch.strings())))
        except InputError as error:
            source, row = list(batch.origins())[len(texts)]
            raise InputError(f"{source}: line {row}: {error}") from None
        write_text("\n".join(texts) + "\n")


def _parser() -> Callable[[str], list[int]]:
    import msgspec

    as_json = msgspec.json.Decoder(list[Annotated[int, msgspec.Meta(ge=0, lt=10**ID_DIGITS)]])

    def parse(line: str) -> list[int]:
        try:  # As `tokenize` writes them, they need no string each.
            return as_json.decode(f"[{line.replace(' ', ',')}]")
        except msgspec.DecodeError:
            return list(map(_id, WORD.findall(line)))

    return parse


def _id(word: str) -> int:
    if not word.isdecimal() or len(word) > ID_DIGITS:
        raise InputError(f"{word[:30]!r} is no id; give the output of `tokenize --format ids`")
    return int(word)
