"""Subword tokenizers: BPE, WordPiece and Unigram, from the files that models come with."""

from lexmill.subword.decode.decoder import DecodeStream
from lexmill.subword.encode.batch import IdBatch
from lexmill.subword.errors import TokenizerError
from lexmill.subword.tokenizer import Tokenizer

__all__ = ["DecodeStream", "IdBatch", "Tokenizer", "TokenizerError"]
