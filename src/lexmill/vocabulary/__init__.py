"""The word table, and `Vocabulary`."""

from lexmill.vocabulary.tokenizer import WordTokenizer
from lexmill.vocabulary.vocabulary import Vocabulary
from lexmill.vocabulary.windows import ngrams

__all__ = ["Vocabulary", "WordTokenizer", "ngrams"]
