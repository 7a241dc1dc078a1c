"""`Vocabulary`, which maps tokens to ids, and the tokenizer that is built on one."""

from lexmill.vocabulary._tokens import ngrams
from lexmill.vocabulary.tokenizer import WordTokenizer
from lexmill.vocabulary.vocabulary import Vocabulary

__all__ = ["Vocabulary", "WordTokenizer", "ngrams"]
