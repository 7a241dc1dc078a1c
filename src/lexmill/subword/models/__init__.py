"""A tokenizer.json's `model`: its vocabulary, and the kernel that encodes words with it."""

from collections.abc import Collection
from typing import Any

from lexmill.subword.errors import unsupported
from lexmill.subword.models.base import Model
from lexmill.subword.models.bpe.model import ListedBpe, RankedBpe, ScoredBpe
from lexmill.subword.models.unigram.model import RoundedUnigram, UnigramModel
from lexmill.subword.models.wordpiece.model import WordPieceModel

__all__ = ["Model", "read_model"]


def read_model(spec: dict[str, Any], specials: Collection[str]) -> Model:
    """`specials` are tokens that the model must never make of ordinary text."""
    match spec["type"]:
        case "BPE":
            return (ScoredBpe if "sentencepiece" in spec else ListedBpe)(spec, specials)
        case "Ranks":
            return RankedBpe(spec, specials)
        case "WordPiece" | "WordLevel":
            return WordPieceModel(spec, specials)
        case "Unigram":
            return (RoundedUnigram if "sentencepiece" in spec else UnigramModel)(spec, specials)
    raise unsupported(f"the model {spec['type']!r}")
