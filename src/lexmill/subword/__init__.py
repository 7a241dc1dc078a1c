"""Subword tokenizers: BPE, WordPiece and Unigram, from the files that models come with.

`formats` reads any file as a tokenizer.json, and `definition` reads that into its parts, with the
types of `configuration`. A text then goes through `normalize`, `pretokenize`, one of the `models`
and `postprocess`. `encode` runs those around a cache of words, and `decode` leads back to text.
"""

from lexmill.subword.decode.detokenizer import DecodeStream
from lexmill.subword.encode.batch import IdBatch
from lexmill.subword.errors import TokenizerError
from lexmill.subword.tokenizer import Tokenizer

__all__ = ["DecodeStream", "IdBatch", "Tokenizer", "TokenizerError"]
