"""Unigram, which takes the tokens with the highest sum of scores, by the Viterbi algorithm."""

from collections.abc import Collection
from operator import itemgetter
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from lexmill.core.threads import cached_property
from lexmill.subword._constants import NO_ID
from lexmill.subword.configuration import Id, convert
from lexmill.subword.errors import TokenizerError, unsupported
from lexmill.subword.formats._parsing import as_rust_reads
from lexmill.subword.models._letters import UnionFind, as_pieces
from lexmill.subword.models._trie import Trie
from lexmill.subword.models.base import Model, ModelConfig
from lexmill.subword.models.unigram import _ties
from lexmill.subword.models.unigram._viterbi import Unigram
from lexmill.wordtable._words import WordList

UNKNOWN_PENALTY = 10.0
# Sums of larger ones could overflow, and leave a word without any best path.
LARGEST_SCORE = 1e20

Scores = NDArray[np.float64]


class PieceKinds(msgspec.Struct):
    invisible: list[Id]  # those that the search never finds, such as <s> and <0x41>
    user_defined: list[Id]


class UnigramConfig(ModelConfig, tag="Unigram"):
    """`vocab` lists pairs of token and score, or is a `WordList` beside an array of `scores`."""

    scores: Any = None
    unk_id: Id | None = None
    sentencepiece: PieceKinds | None = None  # our own key

    def check_tables(self) -> None:
        if not isinstance(self.vocab, WordList):
            convert("vocab", self.vocab, list[tuple[str, float]])


class UnigramModel(Model):
    config: UnigramConfig

    def __init__(self, config: UnigramConfig, specials: Collection[str]) -> None:
        if not isinstance(pairs := config.vocab, WordList):
            if not isinstance(pairs, list):
                raise TokenizerError("vocab is not a list of tokens with their scores")
            config.scores = np.fromiter(map(itemgetter(1), pairs), np.float64, len(pairs))
            config.vocab = WordList.of(list(map(itemgetter(0), pairs)))
        super().__init__(config, specials)
        self._kinds = config.sentencepiece or PieceKinds([], [])
        self._unscored = self._kinds.invisible + self._kinds.user_defined
        if max(self._unscored, default=0) >= self.count or len({*self._unscored}) == self.count:
            raise TokenizerError("the ids under sentencepiece do not fit the vocabulary")

    @cached_property
    def unknown_id(self) -> int:
        if (number := self.config.unk_id) is None:
            return NO_ID
        if number >= self.count:
            raise TokenizerError(f"unk_id {number!r} is not in the vocabulary; correct it")
        return number

    def arrays(self) -> dict[str, Any]:
        return {"vocab": self.config.vocab, "scores": self.config.scores}

    def to_json(self, content: dict[str, Any]) -> dict[str, Any]:
        content = dict(content)
        content["vocab"] = list(zip(self.tokens, content.pop("scores").tolist(), strict=True))
        return content

    def kernel(self) -> Unigram:
        scores = self._listed_scores()
        as_rust_reads(scores)
        return self._kernel(scores, scores.min() - UNKNOWN_PENALTY)

    def _kernel(self, scores: Scores, unknown_score: float) -> Unigram:
        byte_ids = self.byte_ids if self.config.byte_fallback else []
        if NO_ID in byte_ids:
            raise unsupported("byte_fallback without a token for each of the 256 bytes")
        trie, lengths = self._trie
        return Unigram(
            trie,
            scores,
            unknown=self.unknown_id,
            unknown_score=unknown_score,
            byte_tokens=np.array(byte_ids, np.int32),
            longest_token=max(lengths.max(), 4),
            single_precision=self.is_sentencepiece,
        )

    def _listed_scores(self) -> Scores:
        scores = np.array(self.config.scores, np.float64)
        if not (sound := np.abs(scores) < LARGEST_SCORE).all():
            raise TokenizerError(
                f"token {sound.argmin()} has the score {scores[sound.argmin()]}; get the file again"
            )
        return scores

    @cached_property
    def _searched_ids(self) -> NDArray[np.int32]:
        """NO_ID for each token that the search must not find."""
        ids = self.without_specials(self.id_array)
        ids[self._kinds.invisible] = NO_ID
        return np.where(ids == self.unknown_id, np.int32(NO_ID), ids)

    @cached_property
    def _trie(self) -> tuple[Trie, NDArray[np.int64]]:
        """With each token's length in bytes."""
        pieces = as_pieces(self.words)
        return Trie(pieces, self._searched_ids), pieces.lengths()


class RoundedUnigram(UnigramModel):
    """Adds scores as sentencepiece does, in single precision."""

    is_sentencepiece = True

    def kernel(self) -> Unigram:
        return self._kernel(*self._scores())

    @cached_property
    def cache_kernels(self) -> tuple[_ties.TieMarker, _ties.TieResolver] | None:
        """Those of the Unigram cache, which need every token to lie within one word."""
        own = self._searched_ids != NO_ID
        if (number := self.find(["▁"])[0]) == NO_ID or not own[number]:
            return None
        if UnionFind(self.words.take(np.flatnonzero(own)), "▁").before_space:
            return None
        scores, unknown_score = self._scores()
        inflated = self._kernel(scores + _ties.ROUNDING, unknown_score + _ties.ROUNDING)
        resolver = _ties.TieResolver(self.kernel(), self.words, own.view(np.uint8))
        return _ties.TieMarker(inflated), resolver

    def _scores(self) -> tuple[Scores, float]:
        """Those of the tokens, and that of an unknown character."""
        scores, user_defined = self._listed_scores(), self._kinds.user_defined
        lowest = np.delete(scores, self._unscored).min()
        scores[user_defined] = 0.1 * (self._trie[1][user_defined] - 1)
        unknown_score = float(np.float32(lowest - UNKNOWN_PENALTY))
        return scores.astype(np.float32).astype(np.float64), unknown_score
