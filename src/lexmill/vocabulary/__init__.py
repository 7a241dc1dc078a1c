"""The word table, and `Vocabulary`."""

from lexmill.vocabulary._tokens import ngrams
from lexmill.vocabulary.tokenizer import WordTokenizer
from lexmill.vocabulary.vocabulary import Vocabulary

__all__ = ["Vocabulary", "WordTokenizer", "ngrams"]
