"""A tokenizer.json's `model`: its vocabulary, and the kernel that encodes words with it.

To add a model, give it a folder like wordpiece/, and a case here. docs/architecture.md has more.
"""

from collections.abc import Collection
from typing import Any

from lexmill.subword.models.base import Model, ModelConfig
from lexmill.subword.models.bpe.model import BpeConfig, ListedBpe, RankedBpe, RanksConfig, ScoredBpe
from lexmill.subword.models.unigram.model import RoundedUnigram, UnigramConfig, UnigramModel
from lexmill.subword.models.wordpiece.model import WordLevelConfig, WordPieceConfig, WordPieceModel

__all__ = ["Model", "read_model"]


def read_model(content: dict[str, Any], specials: Collection[str]) -> Model:
    """`specials` are tokens that the model must never make of ordinary text."""
    config = ModelConfig.read(content, "model")
    try:
        match config:
            case BpeConfig():
                return (ScoredBpe if config.sentencepiece else ListedBpe)(config, specials)
            case RanksConfig():
                return RankedBpe(config, specials)
            case WordPieceConfig() | WordLevelConfig():
                return WordPieceModel(config, specials)
            case UnigramConfig():
                return (RoundedUnigram if config.sentencepiece else UnigramModel)(config, specials)
    except (ValueError, TypeError, LookupError, OverflowError):
        # The tables are too large to check beforehand. If they are sound, the error stands.
        config.check_tables()
        raise
    raise NotImplementedError(config)
