"""Exact, fast tokenization: text in; tokens, ids and vectors out."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lexmill.chunks import Chunk as Chunk
    from lexmill.core.errors import InputError as InputError
    from lexmill.corpus import ReadError as ReadError
    from lexmill.corpus import ReadWarning as ReadWarning
    from lexmill.corpus import read as read
    from lexmill.lexer import Cursor as Cursor
    from lexmill.lexer import Lexer as Lexer
    from lexmill.lexer import LexError as LexError
    from lexmill.lexer import Rule as Rule
    from lexmill.lexer import Token as Token
    from lexmill.resolve import load_tokenizer as load_tokenizer
    from lexmill.scanner import RuleError as RuleError
    from lexmill.scanner import Spans as Spans
    from lexmill.shards import ShardError as ShardError
    from lexmill.shards import Shards as Shards
    from lexmill.shards import pack as pack
    from lexmill.splitters import Splitter as Splitter
    from lexmill.subword import DecodeStream as DecodeStream
    from lexmill.subword import IdBatch as IdBatch
    from lexmill.subword import Tokenizer as Tokenizer
    from lexmill.subword import TokenizerError as TokenizerError
    from lexmill.vectors import Vectorizer as Vectorizer
    from lexmill.vocabulary import Vocabulary as Vocabulary
    from lexmill.vocabulary import ngrams as ngrams

# Each name is imported on first use, so that a small lexer never waits for SciPy or Arrow.
_HOMES = {
    "Chunk": "chunks",
    "DecodeStream": "subword",
    "IdBatch": "subword",
    "InputError": "core.errors",
    "Cursor": "lexer",
    "LexError": "lexer",
    "Lexer": "lexer",
    "ReadError": "corpus",
    "ReadWarning": "corpus",
    "Rule": "lexer",
    "RuleError": "scanner",
    "ShardError": "shards",
    "Shards": "shards",
    "Spans": "scanner",
    "Splitter": "splitters",
    "Token": "lexer",
    "Tokenizer": "subword",
    "TokenizerError": "subword",
    "Vectorizer": "vectors",
    "Vocabulary": "vocabulary",
    "load_tokenizer": "resolve",
    "ngrams": "vocabulary",
    "pack": "shards",
    "read": "corpus",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'lexmill' has no attribute {name!r}")
    value = globals()[name] = getattr(importlib.import_module(f"lexmill.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted(_HOMES)
