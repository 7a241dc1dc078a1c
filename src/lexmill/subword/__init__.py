"""Subword tokenizers: BPE, WordPiece and Unigram, from the files that models come with."""

from lexmill.subword.batch import IdBatch
from lexmill.subword.decoding import DecodeStream
from lexmill.subword.errors import TokenizerError
from lexmill.subword.tokenizer import Tokenizer

__all__ = ["DecodeStream", "IdBatch", "Tokenizer", "TokenizerError"]
