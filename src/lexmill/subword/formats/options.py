"""The options of `Tokenizer.load`, and parts of a tokenizer.json that several readers make."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from lexmill.subword.errors import TokenizerError
from lexmill.subword.patterns import NAMED_PATTERNS, to_oniguruma
from lexmill.vocabulary.kernels.index import WordIndex
from lexmill.vocabulary.kernels.words import WordList


class Options(NamedTuple):
    """What the user supplies because a file does not say it."""

    pattern: str | None = None
    special_tokens: Mapping[str, int] | None = None
    lowercase: bool | None = None

    def allow_only(self, form: str, *names: str) -> None:
        for name, value in self._asdict().items():
            if value is not None and name not in names:
                raise TokenizerError(f"{name}= has no meaning for {form}; leave it out")
        # A mistyped name would make a pattern that matches only itself.
        pattern = self.pattern
        if pattern not in (None, *NAMED_PATTERNS) and re.fullmatch(r"[\w -]*", str(pattern)):
            raise TokenizerError(
                f"there is no pattern called {pattern!r}; "
                f"give a regular expression, or one of {', '.join(NAMED_PATTERNS)}"
            )


def check_distinct(tokens: WordList) -> None:
    numbers = WordIndex(len(tokens)).add(tokens)
    if len(numbers) and numbers[-1] != len(numbers) - 1:
        second = np.flatnonzero(numbers != np.arange(len(numbers)))[0]
        raise TokenizerError(
            f"tokens {numbers[second]} and {second}, counting from 0, are the same; remove one"
        )


def special_entries(contents: Any) -> list[dict[str, Any]]:
    return [{"content": content, "special": True} for content in contents]


def template(single: list[str], pair: list[str], ids: Mapping[str, int]) -> dict[str, Any]:
    """A post-processor from rows of tokens, in which `$A` and `$B` stand for the texts."""

    def part(token: str) -> dict[str, Any]:
        if token in ("$A", "$B"):
            return {"Sequence": {"id": token[1], "type_id": 0}}
        return {"SpecialToken": {"id": token, "type_id": 0}}

    tokens = [token for token in single + pair if token not in ("$A", "$B")]
    return {
        "type": "TemplateProcessing",
        "single": list(map(part, single)),
        "pair": list(map(part, pair)),
        "special_tokens": {t: {"id": t, "ids": [ids[t]], "tokens": [t]} for t in tokens},
    }


def byte_level(pattern: str, add_prefix_space: bool = False) -> dict[str, Any]:
    """The pre-tokenizer and decoder of byte-level BPE, for a pattern or the name of one."""
    spelling = {"type": "ByteLevel", "add_prefix_space": add_prefix_space, "trim_offsets": False}
    pre_tokenizer: dict[str, Any] = {**spelling, "use_regex": True}
    if pattern != "gpt2":
        source = NAMED_PATTERNS.get(pattern) or to_oniguruma(pattern)
        # Text that the pattern does not match is kept, where tiktoken would drop it.
        split = {
            "type": "Split",
            "pattern": {"Regex": source},
            "behavior": "Isolated",
            "invert": False,
        }
        parts = [split, {**spelling, "use_regex": False}]
        pre_tokenizer = {"type": "Sequence", "pretokenizers": parts}
    return {"pre_tokenizer": pre_tokenizer, "decoder": {**spelling, "use_regex": True}}
