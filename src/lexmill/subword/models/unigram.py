from functools import cached_property
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from lexmill.subword.errors import TokenizerError, unsupported
from lexmill.subword.kernels.constants import NO_ID
from lexmill.subword.kernels.parsing import as_rust_reads
from lexmill.subword.kernels.steps import Pieces
from lexmill.subword.kernels.trie import Trie
from lexmill.subword.kernels.unigram import Unigram
from lexmill.subword.models.base import Model, checked_ids

UNKNOWN_PENALTY = 10.0


class UnigramModel(Model):
    """With the key `sentencepiece`, it adds scores as that library does.

    That key lists the ids that are `invisible` to the search, and those that are `user_defined`.
    """

    @cached_property
    def pieces(self) -> list[str]:
        return list(map(itemgetter(0), self.spec["vocab"]))

    @cached_property
    def ids(self) -> dict[str, int]:
        return dict(zip(self.pieces, range(self.count), strict=True))

    @cached_property
    def id_array(self) -> NDArray[np.int32]:
        checked_ids([len(self.pieces)])
        return np.arange(len(self.pieces), dtype=np.int32)

    def token_of(self, number: int) -> str | None:
        return self.pieces[number] if 0 <= number < self.count else None

    def kernel(self) -> Unigram:
        scores = np.fromiter(map(itemgetter(1), self.spec["vocab"]), np.float64, self.count)
        if not np.isfinite(scores).all():
            raise TokenizerError("a score is not a finite number; get the file again")
        ids = self.visible(self.id_array)
        unknown = self.spec.get("unk_id")
        if unknown is not None:
            if not 0 <= unknown < self.count:
                raise TokenizerError(f"unk_id {unknown} is not in the vocabulary; correct it")
            ids[unknown] = NO_ID
        if kinds := self.spec.get("sentencepiece"):
            ids[kinds["invisible"]] = NO_ID
            lowest = np.delete(scores, kinds["invisible"] + kinds["user_defined"]).min()
            unknown_score = float(np.float32(lowest - UNKNOWN_PENALTY))
            for number in kinds["user_defined"]:
                scores[number] = np.float32(0.1 * (len(self.pieces[number].encode()) - 1))
        else:
            as_rust_reads(scores)
            unknown_score = scores.min() - UNKNOWN_PENALTY
        byte_ids = self.byte_ids() if self.spec.get("byte_fallback") else []
        if NO_ID in byte_ids:
            raise unsupported("byte_fallback without a token for each of the 256 bytes")
        return Unigram(
            Trie(Pieces(self.pieces), ids),
            scores,
            unknown=NO_ID if unknown is None else unknown,
            unknown_score=unknown_score,
            byte_tokens=np.array(byte_ids, np.int32),
            longest_token=4 * max(map(len, self.pieces)),
            single_precision=bool(kinds),
        )
