"""Unigram, by Viterbi training: a piece's probability is its share of the best segmentations."""

from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexmill.core.progress import with_progress
from lexmill.subword._steps import Pieces
from lexmill.subword.models._trie import Trie
from lexmill.subword.models.base import BYTE_TOKENS
from lexmill.subword.models.unigram._viterbi import Unigram
from lexmill.subword.training.counting import WordCounts
from lexmill.subword.training.merging import Spelling, code_points, merge_pairs
from lexmill.subword.training.pruning import DistinctWords, best, falling_sizes
from lexmill.subword.training.settings import Settings

LONGEST_PIECE = 32
# The rarest characters, up to this share of the text, are left to the byte pieces.
UNCOVERED = 1e-4
SURPLUS = 2
ROUNDS = 6
UNUSED_COUNT = 0.5
DECIMALS = 6
# Below the score of any way to spell a piece.
NEVER = -1e9


def learn(
    counted: WordCounts, settings: Settings, threads: int | None, progress: bool
) -> tuple[dict[str, Any], int]:
    spelling = _spelling(counted, settings.longest_token or LONGEST_PIECE)
    room = settings.room_beside([*BYTE_TOKENS, *spelling.alphabet])
    merged = merge_pairs(spelling, counted.counts, int(room * SURPLUS), settings, progress)
    fixed = len(spelling.alphabet)
    pieces = spelling.alphabet + merged.tokens
    # Equal scores choose the fewest pieces. Starting from counts would favour letters for good.
    uses = np.ones(len(pieces), np.int64)
    text = DistinctWords(counted.words.strings(), counted.counts, threads)
    sizes = [*falling_sizes(len(merged.tokens), room, ROUNDS), room]
    for size in with_progress(sizes, "Pruning", progress):
        scores = _scores(uses)
        model = _kernel(pieces, scores)
        uses = text.uses(model, len(pieces) + 1)[:-1]
        if len(pieces) > fixed + size:
            scores[:] = _scores(uses)
            kept = best(uses * _extra_tokens(pieces, model, scores), fixed, size)
            pieces, uses = [pieces[index] for index in kept.tolist()], uses[kept]
    scores = _scores(uses)
    token_count = int(text.uses(_kernel(pieces, scores), len(pieces) + 1).sum())
    return _model(pieces, scores, settings), token_count


def _spelling(counted: WordCounts, longest_token: int) -> Spelling:
    points, bounds = code_points(counted)
    counts = np.bincount(points, counted.counts.repeat(np.diff(bounds))).astype(np.int64)
    seen = np.flatnonzero(counts)
    wide = seen[seen >= 0x80]
    rarest_first = wide[np.argsort(counts[wide], kind="stable")]
    uncovered = rarest_first[counts[rarest_first].cumsum() <= UNCOVERED * counts.sum()]
    letters = np.setdiff1d(seen, uncovered)
    symbols = np.zeros(len(counts), np.uint32)
    symbols[letters] = 1 + np.arange(len(letters))
    alphabet = list(map(chr, letters))
    return Spelling(points, bounds, alphabet, symbols, symbols, longest_token, reserved=BYTE_TOKENS)


def _scores(uses: NDArray[np.int64]) -> NDArray[np.float64]:
    """Rounded, so that the last bits of a machine's logarithm do not show."""
    counts = np.maximum(uses, UNUSED_COUNT)
    scores: NDArray[np.float64] = np.log(counts / counts.sum()).round(DECIMALS)
    return scores


def _kernel(pieces: list[str], scores: NDArray[np.float64]) -> Unigram:
    """It sees later changes to `scores`. The id after the last piece's is for every byte piece."""
    return Unigram(
        Trie(Pieces(pieces)),
        scores,
        unknown=len(pieces),
        unknown_score=0.0,
        byte_tokens=np.full(256, len(pieces), np.int32),
        longest_token=4 * max(map(len, pieces)),
        single_precision=False,
    )


def _extra_tokens(pieces: list[str], model: Unigram, scores: NDArray[np.float64]) -> Any:
    """How many more tokens each piece would take if it were dropped.

    No piece is part of another of its length, so all of one length can be put aside at once.
    """
    by_length = defaultdict(list)
    for index, piece in enumerate(pieces):
        by_length[len(piece)].append(index)
    extra = np.zeros(len(pieces), np.int64)
    for length in sorted(by_length, reverse=True):
        indices = by_length[length]
        scores[indices] = NEVER
        _, ends = model.encode_words(Pieces([pieces[index] for index in indices]))
        extra[indices] = np.diff(ends, prepend=0) - 1
    return extra


def _model(pieces: list[str], scores: NDArray[np.float64], settings: Settings) -> dict[str, Any]:
    order = np.argsort(-scores, kind="stable").tolist()
    learned = zip([pieces[index] for index in order], scores[order].tolist(), strict=True)
    # Other readers find a byte piece's name in a text, unless its letters score higher.
    byte_score = float(np.floor(scores.min()) * len(BYTE_TOKENS[0]) - 1)
    return {
        "type": "Unigram",
        "unk_id": settings.special_tokens.index(settings.unknown_token),
        "vocab": [
            *([token, 0.0] for token in settings.special_tokens),
            *([piece, byte_score] for piece in BYTE_TOKENS),
            *map(list, learned),
        ],
        "byte_fallback": True,
    }
