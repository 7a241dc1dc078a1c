"""Cuts one huge text into fragments that, encoded apart, give the ids of the whole.

A fragment is encoded after the text that leads up to it, whose ids are then dropped; so nothing is
put before it as if it began a document. A place is a seam only if the tokenizer, tried on the text
around it, gives the same ids up to there whether or not the rest follows.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np
import regex

from lexmill.corpus.blocks import MAX_ROW_BYTES

CONTEXT = 1024
FRAGMENT_SIZE = 1 << 20
MOST_TRIES = 16
FIRST_WORD = regex.compile(r"\A\S{1,200}(?=\s)")
LAST_WORD = regex.compile(r"(?r)(?<=\s)\S{1,200}\Z")
# The end of a word before white space or, in a text without any, before anything else.
CANDIDATES = [r"(?<=[\p{L}\p{N}])(?=\s)", r"(?<=\S)(?=\s)", r"(?<=[\p{L}\p{N}])(?=[\p{P}\p{S}])"]


class Fragment(str):
    """Its first `lead` characters belong to the fragment before; the first fragment has none."""

    lead: int
    is_last: bool


def fragments(encode: Callable[[str], Any], blocks: Iterable[str]) -> Iterator[str]:
    """The text that the blocks make up: whole if it is short, or else as `Fragment`s."""
    held: list[str] = []
    lead = 0
    for block in blocks:
        start = 0
        while found := _seam(encode, block, start + max(FRAGMENT_SIZE - sum(map(len, held)), 0)):
            context, seam = found
            yield _fragment([*held, block[start:seam]], lead, is_last=False)
            held, start, lead = [context], seam, len(context)
        held.append(block[start:])
        if sum(map(len, held)) > MAX_ROW_BYTES:
            raise ValueError(
                f"the text goes on for over {MAX_ROW_BYTES >> 20} MiB without a word's end. "
                "Break it into lines, or into several files."
            )
    yield _fragment(held, lead, is_last=True) if lead else "".join(held)


def _seam(encode: Callable[[str], Any], block: str, start: int) -> tuple[str, int] | None:
    """The text that leads up to a seam, and the seam's place, from `start` on."""
    start = max(start, CONTEXT)
    for pattern in CANDIDATES if start < len(block) - CONTEXT else ():
        for found in islice(regex.finditer(pattern, block, pos=start), MOST_TRIES):
            if (place := found.start()) > len(block) - CONTEXT:
                break
            # A closed vocabulary would refuse half a word.
            before = FIRST_WORD.sub("", block[place - CONTEXT : place])
            after = LAST_WORD.sub("", block[place : place + CONTEXT])
            ids = encode(before)
            if np.array_equal(encode(before + after)[: len(ids)], ids):
                return before, place
    return None


def _fragment(pieces: list[str], lead: int, is_last: bool) -> Fragment:
    fragment = Fragment("".join(pieces))
    fragment.lead, fragment.is_last = lead, is_last
    return fragment
