"""New subword vocabularies, in two stages: `count_words`, then `learn`."""

from lexmill.subword.training.configuration import check_savable
from lexmill.subword.training.counting import WordCounts, count_words
from lexmill.subword.training.settings import MODELS, Settings
from lexmill.subword.training.trainer import Trained, learn

__all__ = ["MODELS", "Settings", "Trained", "WordCounts", "check_savable", "count_words", "learn"]
