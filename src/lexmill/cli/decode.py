"""`lexmill decode`."""

import click

import lexmill as lm
from lexmill.cli.inputs import takes_documents
from lexmill.cli.output import write_text
from lexmill.corpus import Documents


@click.command("decode")
@click.option("-t", "--tokenizer", metavar="NAME", required=True, help="What made the ids.")
@takes_documents
def command(documents: Documents, tokenizer: str) -> None:
    """Turn ids back into text.

    Each line of ids, separated by spaces or commas, gives one text and a line end.

    \b
    Example:
      lexmill tokenize -t vocabulary.json --format ids story.txt | lexmill decode -t vocabulary.json
    """
    decode = getattr(lm.load_tokenizer(tokenizer), "decode", None)
    if decode is None:
        raise ValueError(f"{tokenizer} has no vocabulary to decode with; give -t a file that has")
    for origin, document in documents.with_origins():
        for number, line in enumerate(document.splitlines(), 1):
            try:
                text = decode(_ids(line))
            except ValueError as error:
                raise ValueError(f"{origin}: line {number}: {error}") from None
            write_text(text + "\n")


def _ids(line: str) -> list[int]:
    words = line.replace(",", " ").replace("[", " ").replace("]", " ").split()
    for word in words:
        if not word.isdecimal() or len(word) > 18:
            raise ValueError(f"{word[:30]!r} is no id; give the output of `tokenize --format ids`")
    return list(map(int, words))
