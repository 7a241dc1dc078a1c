from collections.abc import Callable
from operator import index
from typing import NamedTuple

from lexmill.chunks._cutter import Cutter
from lexmill.core.errors import InputError


class Chunk(NamedTuple):
    """`text` is the source's `[start:end]`. Encoded alone it has `tokens` ids, frame included."""

    text: str
    start: int
    end: int
    tokens: int


def _check_budget(max_tokens: int, overlap: int, frame: int) -> None:
    room = index(max_tokens) - frame
    if room < 1:
        reason = f", since the model adds {frame} to every text" if frame else ""
        raise InputError(f"max_tokens is {max_tokens}; it must be at least {frame + 1}{reason}")
    if not 0 <= index(overlap) < room:
        raise InputError(
            f"overlap is {overlap}; with max_tokens {max_tokens} it must be from 0 to {room - 1}"
        )


def chunk(
    count: Callable[[str, bool], int], text: str, max_tokens: int, overlap: int
) -> list[Chunk]:
    """`count(text, framed)` is the number of ids in a text, with or without the model's frame."""
    if not isinstance(text, str):
        raise TypeError(f"the text must be a str, not {type(text).__name__}; pass one text")
    frame = count("", True)
    _check_budget(max_tokens, overlap, frame)
    return Cutter(count, str.__str__(text), max_tokens, overlap, frame).chunks(Chunk)
