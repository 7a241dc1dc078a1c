"""Turns whatever stands for a tokenizer, such as the value of `-t`, into one."""

import os
from typing import Any, TypeAlias

from lexmill.lexer import Lexer
from lexmill.splitters import STYLES, Splitter
from lexmill.vocabulary.tokenizer import WordTokenizer
from lexmill.vocabulary.vocabulary import Vocabulary, is_vocabulary_file

AnyTokenizer: TypeAlias = Lexer | Splitter | WordTokenizer


def load_tokenizer(name: "AnyTokenizer | str | os.PathLike[str]") -> AnyTokenizer:
    """The tokenizer for a name that `-t` takes; a tokenizer itself is passed through."""
    if not isinstance(name, str | os.PathLike):
        if not hasattr(name, "scan"):
            raise TypeError(f"expected a tokenizer, a style's name or a path, not {name!r}")
        return name
    name = os.fspath(name)
    if name.lower() in STYLES:
        return Splitter(name)
    if name.lower().endswith(".toml"):
        return Lexer.load(name)
    if is_vocabulary_file(name):
        return WordTokenizer(Splitter(), Vocabulary.load(name))
    raise ValueError(
        f"there is no tokenizer {name!r}; give a style ({', '.join(STYLES)}), "
        "a rules .toml file or a saved vocabulary"
    )


def tokenizer_settings(tokenizer: Any) -> dict[str, Any]:
    """A tokenizer as data that JSON can hold, and that names no file and no code."""
    if isinstance(tokenizer, WordTokenizer):
        parts = {"cutter": tokenizer_settings(tokenizer.cutter), **tokenizer.vocabulary.settings}
        return {"kind": "vocabulary", "settings": parts}
    for kind, cls in (("lexer", Lexer), ("splitter", Splitter)):
        if isinstance(tokenizer, cls):
            return {"kind": kind, "settings": tokenizer.settings}
    raise ValueError(
        f"{tokenizer!r} cannot be saved, since a file holds no code; use a Splitter or a Lexer"
    )


def tokenizer_from_settings(description: dict[str, Any]) -> AnyTokenizer:
    """The inverse of `tokenizer_settings`."""
    kind, settings = description["kind"], dict(description["settings"])
    if kind == "vocabulary":
        cutter = tokenizer_from_settings(settings.pop("cutter"))
        return WordTokenizer(cutter, Vocabulary(**settings))
    if kind == "lexer":
        return Lexer.from_settings(settings)
    if kind == "splitter":
        return Splitter.from_settings(settings)
    raise ValueError(f"there is no kind of tokenizer called {kind!r}")
