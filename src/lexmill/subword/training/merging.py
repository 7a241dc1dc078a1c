"""Byte-pair merging, from which all three models get their tokens."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexmill.core.progress import with_progress
from lexmill.subword.training._merger import Merger
from lexmill.subword.training._symbols import lay_out
from lexmill.subword.training.counting import WordCounts
from lexmill.subword.training.settings import Settings

# Pairs too rare to be merged are most of all pairs. The first guess at "too rare" is the text's
# letters for each merge, divided by this. A guess that proves too high costs time, and no more.
FIRST_FLOOR_DIVISOR = 200
FLOOR_DIVISOR = 8
MAX_SYMBOLS = 1 << 21


class Spelling(NamedTuple):
    """Words as letters, and the symbols of those, first in a word and later.

    Symbol n is `alphabet[n - 1]`; symbol 0 is for a letter that no token may hold. The tokens of
    later letters may begin with a `prefix`, which a merge drops from its right part.
    """

    letters: NDArray[Any]
    bounds: NDArray[np.int64]
    alphabet: list[str]
    first_symbols: NDArray[np.uint32]
    later_symbols: NDArray[np.uint32]
    longest_token: int | None  # in letters
    prefix: str = ""
    reserved: Sequence[str] = ()  # tokens that no merge may make


class Merged(NamedTuple):
    """Each new token, its two parts, and how often it stood in the text when it was made."""

    tokens: list[str]
    parts: list[tuple[str, str]]
    counts: list[int]


def code_points(counted: WordCounts) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
    """The words end to end, and their bounds."""
    data, bounds = counted.words.arrays()
    points = np.frombuffer(str(data, "utf-8").encode("utf-32-le"), "<u4")
    lengths = np.add.reduceat(data & 0xC0 != 0x80, bounds[:-1], dtype=np.int64)
    return points, np.concatenate([[0], lengths.cumsum()])


def merge_pairs(
    spelling: Spelling, counts: NDArray[np.int64], wanted: int, settings: Settings, progress: bool
) -> Merged:
    """Up to `wanted` tokens, none of them special or reserved, and no two spelled alike."""
    letters, bounds, alphabet, first_symbols, later_symbols, longest, prefix, reserved = spelling
    tokens = ["", *alphabet]
    text = lay_out(letters, bounds, counts, first_symbols, later_symbols)
    wanted = min(wanted, len(text), MAX_SYMBOLS - len(tokens))
    merger = Merger(text, len(tokens), len(tokens) + wanted, longest or len(text))
    floor = int(counts @ np.diff(bounds)) // (FIRST_FLOOR_DIVISOR * wanted + 1)
    pairs = _best_pairs(merger, floor, settings.min_frequency)
    taken = {*settings.special_tokens, *reserved, *alphabet}
    skipped = len(prefix)
    parts, made = [], []
    for _ in with_progress(range(wanted), "Merging", progress):
        for left, right in pairs:
            token = tokens[left] + tokens[right][skipped:]
            if token not in taken:
                parts.append((tokens[left], tokens[right]))
                break
        else:
            break
        made.append(merger.merge())
        tokens.append(token)
        taken.add(token)
    return Merged(tokens[1 + len(alphabet) :], parts, made)


def _best_pairs(merger: Merger, floor: int, min_frequency: int) -> Iterator[tuple[int, int]]:
    while True:
        merger.gather(max(floor, min(min_frequency, np.iinfo(np.int64).max)))
        yield from iter(merger.choose, None)
        if floor <= min_frequency:
            return
        floor //= FLOOR_DIVISOR
