from collections.abc import Callable
from operator import index
from typing import NamedTuple

from lexmill.chunks._chunker import Chunker
from lexmill.core.errors import InputError


class Chunk(NamedTuple):
    """A piece that `Tokenizer.chunk` cut from a document.

    `text` is the document's `[start:end]`. Alone it encodes to `tokens` ids, special ones included.
    """

    text: str
    start: int
    end: int
    tokens: int


def chunk(
    count: Callable[[str, bool], int], text: str, max_tokens: int, overlap: int
) -> list[Chunk]:
    """`count(text, add_special_tokens)` is the number of ids in a text."""
    if not isinstance(text, str):
        raise TypeError(f"the text must be a str, not {type(text).__name__}; pass one text")
    specials = count("", True)
    room = index(max_tokens) - specials
    if room < 1:
        reason = f", since the model adds {specials} to every text" if specials else ""
        raise InputError(f"max_tokens is {max_tokens}; it must be at least {specials + 1}{reason}")
    if not 0 <= index(overlap) < room:
        raise InputError(
            f"overlap is {overlap}; with max_tokens {max_tokens} it must be from 0 to {room - 1}"
        )
    return Chunker(count, str.__str__(text), max_tokens, overlap, specials).chunks(Chunk)
