"""Turns whatever stands for a tokenizer, such as the value of `-t`, into one."""

import os
from typing import TypeAlias

from lexmill.lexer import Lexer
from lexmill.splitters import STYLES, Splitter

AnyTokenizer: TypeAlias = Lexer | Splitter


def load_tokenizer(name: "AnyTokenizer | str | os.PathLike[str]") -> AnyTokenizer:
    """The tokenizer for a style's name or a rules file; a tokenizer itself is passed through."""
    if not isinstance(name, str | os.PathLike):
        if not hasattr(name, "scan"):
            raise TypeError(f"expected a tokenizer, a style's name or a path, not {name!r}")
        return name
    name = os.fspath(name)
    if name.lower() in STYLES:
        return Splitter(name)
    if name.lower().endswith(".toml"):
        return Lexer.load(name)
    raise ValueError(
        f"there is no tokenizer {name!r}; give a style ({', '.join(STYLES)}) or a rules .toml file"
    )
