"""WordPiece.

Many tokens that merging makes are only steps to longer ones. BPE needs them and WordPiece, which
takes the longest token that fits, does not: so their places go to later merges.
"""

from functools import partial
from typing import Any

import numpy as np

from lexmill.core.progress import with_progress
from lexmill.subword._steps import Pieces
from lexmill.subword.models import read_model
from lexmill.subword.models._trie import Trie
from lexmill.subword.training._savings import savings
from lexmill.subword.training.configuration import CONTINUATION
from lexmill.subword.training.counting import WordCounts
from lexmill.subword.training.merging import Spelling, code_points, merge_pairs
from lexmill.subword.training.pruning import DistinctWords, best, falling_sizes
from lexmill.subword.training.settings import Settings

LONGEST_WORD = 100
SURPLUS = 1.4
# A step to a longer token also serves unseen words: this share of its count is added to its worth.
STEP_WORTH = 0.2
ROUNDS = 3


def learn(
    counted: WordCounts, settings: Settings, threads: int | None, progress: bool
) -> tuple[dict[str, Any], int]:
    spelling = _spelling(counted, min(settings.longest_token or LONGEST_WORD, LONGEST_WORD))
    room = settings.room_beside(spelling.alphabet)
    merged = merge_pairs(spelling, counted.counts, int(room * SURPLUS), settings, progress)
    fixed = settings.vocab_size - room
    tokens = [*settings.special_tokens, *spelling.alphabet, *merged.tokens]
    text = DistinctWords(counted.words.strings(), counted.counts, threads)
    made = np.array([0] * fixed + merged.counts)
    sizes = falling_sizes(len(merged.tokens), room, ROUNDS)
    for size in with_progress(sizes, "Pruning", progress):
        trie = Trie(Pieces(tokens))
        saved = text.total(partial(savings, trie, len(tokens), CONTINUATION.encode()))
        kept = best(saved + STEP_WORTH * made, fixed, size)
        tokens, made = [tokens[index] for index in kept.tolist()], made[kept]
    model = _model(tokens, settings)
    kernel = read_model(model, list(settings.special_tokens)).kernel()
    return model, int(text.uses(kernel, len(tokens)).sum())


def _spelling(counted: WordCounts, longest_token: int) -> Spelling:
    """Every character is a token, and so is its continuation if the text has it inside a word."""
    points, bounds = code_points(counted)
    anywhere = np.bincount(points)
    later = np.flatnonzero(anywhere - np.bincount(points[bounds[:-1]], minlength=len(anywhere)))
    seen = np.flatnonzero(anywhere)
    symbols = np.zeros((2, len(anywhere)), np.uint32)
    symbols[0, seen] = 1 + np.arange(len(seen))
    symbols[1, later] = 1 + len(seen) + np.arange(len(later))
    alphabet = [*map(chr, seen), *(CONTINUATION + chr(point) for point in later)]
    return Spelling(points, bounds, alphabet, symbols[0], symbols[1], longest_token, CONTINUATION)


def _model(tokens: list[str], settings: Settings) -> dict[str, Any]:
    return {
        "type": "WordPiece",
        "unk_token": settings.unknown_token,
        "continuing_subword_prefix": CONTINUATION,
        "max_input_chars_per_word": LONGEST_WORD,
        "vocab": dict(zip(tokens, range(len(tokens)), strict=True)),
    }
