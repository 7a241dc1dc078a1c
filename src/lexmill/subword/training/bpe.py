"""Byte-level BPE."""

from typing import Any

import numpy as np

from lexmill.subword.characters import BYTE_CHARACTERS
from lexmill.subword.training.counting import WordCounts
from lexmill.subword.training.merging import Spelling, merge_pairs
from lexmill.subword.training.settings import Settings

# In the order of GPT-2's ids, which also breaks ties.
ALPHABET = sorted(BYTE_CHARACTERS)


def learn(
    counted: WordCounts, settings: Settings, threads: int | None, progress: bool
) -> tuple[dict[str, Any], int]:
    symbols = np.array([1 + ALPHABET.index(letter) for letter in BYTE_CHARACTERS], np.uint32)
    data, bounds = counted.words.arrays()
    spelling = Spelling(data, bounds, ALPHABET, symbols, symbols, settings.longest_token)
    room = settings.room_beside(ALPHABET)
    merged = merge_pairs(spelling, counted.counts, room, settings, progress)
    tokens = [*settings.special_tokens, *ALPHABET, *merged.tokens]
    ids = dict(zip(tokens, range(len(tokens)), strict=True))
    model = {"type": "BPE", "vocab": ids, "merges": merged.parts}
    return model, int(counted.counts @ np.diff(bounds)) - sum(merged.counts)
