from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexmill.subword.errors import TokenizerError, unsupported
from lexmill.subword.kernels.constants import NO_ID
from lexmill.subword.kernels.letters import as_pieces
from lexmill.subword.kernels.parsing import as_rust_reads
from lexmill.subword.kernels.trie import Trie
from lexmill.subword.kernels.unigram import Unigram
from lexmill.subword.models.base import Model
from lexmill.threads import cached_property
from lexmill.vocabulary.kernels.words import WordList

UNKNOWN_PENALTY = 10.0


class UnigramModel(Model):
    """`vocab` lists pairs of token and score, or is a `WordList` beside an array of `scores`.

    With the key `sentencepiece`, it adds scores as that library does. That key lists the ids that
    are `invisible` to the search, and those that are `user_defined`.
    """

    @cached_property
    def words(self) -> WordList:
        if isinstance(vocabulary := self.spec["vocab"], WordList):
            return vocabulary
        if not isinstance(vocabulary, list):
            raise TypeError("vocab is not a list of tokens with their scores")
        return WordList.of(list(map(itemgetter(0), vocabulary)))

    @cached_property
    def unknown_id(self) -> int:
        if (number := self.spec.get("unk_id")) is None:
            return NO_ID
        if number not in range(self.count):
            raise TokenizerError(f"unk_id {number!r} is not in the vocabulary; correct it")
        return int(number)

    def to_json(self) -> dict[str, Any]:
        if not isinstance(self.spec["vocab"], WordList):
            return self.spec
        spec = dict(self.spec)
        spec["vocab"] = list(zip(self.tokens, spec.pop("scores").tolist(), strict=True))
        return spec

    def kernel(self) -> Unigram:
        scores, ids = self._scores(), self.visible(self.id_array)
        pieces = as_pieces(self.words)
        lengths = pieces.lengths()
        if self.unknown_id != NO_ID:
            ids[self.unknown_id] = NO_ID
        if kinds := self.spec.get("sentencepiece"):
            ids[kinds["invisible"]] = NO_ID
            lowest = np.delete(scores, kinds["invisible"] + kinds["user_defined"]).min()
            unknown_score = float(np.float32(lowest - UNKNOWN_PENALTY))
            own = kinds["user_defined"]
            scores[own] = (0.1 * (lengths[own] - 1)).astype(np.float32)
        else:
            as_rust_reads(scores)
            unknown_score = scores.min() - UNKNOWN_PENALTY
        byte_ids = self.byte_ids if self.spec.get("byte_fallback") else []
        if NO_ID in byte_ids:
            raise unsupported("byte_fallback without a token for each of the 256 bytes")
        return Unigram(
            Trie(pieces, ids),
            scores,
            unknown=self.unknown_id,
            unknown_score=unknown_score,
            byte_tokens=np.array(byte_ids, np.int32),
            longest_token=max(lengths.max(), 4),
            single_precision=bool(kinds),
        )

    def _scores(self) -> NDArray[np.float64]:
        if isinstance(self.spec["vocab"], WordList):
            scores = np.array(self.spec["scores"], np.float64)
        else:
            scores = np.fromiter(map(itemgetter(1), self.spec["vocab"]), np.float64, self.count)
        # Sums of larger ones could overflow, and leave a word without any best path.
        if not (sound := np.abs(scores) < 1e30).all():
            raise TokenizerError(
                f"token {sound.argmin()} has the score {scores[sound.argmin()]}; get the file again"
            )
        return scores
