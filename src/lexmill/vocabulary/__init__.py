"""The word table, and `Vocabulary`."""

from lexmill.vocabulary.vocabulary import Vocabulary

__all__ = ["Vocabulary"]
