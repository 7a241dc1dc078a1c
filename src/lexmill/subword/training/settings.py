"""What the user asks of a training, checked before any text is read."""

import operator
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from lexmill.core.errors import InputError
from lexmill.scanner import Pattern
from lexmill.subword.formats.vocabularies import BERT_SPECIALS
from lexmill.subword.patterns.named import checked_pattern

MAX_VOCAB_SIZE = 2_000_000
SPECIAL_TOKENS = {
    "bpe": ("<|endoftext|>",),
    "wordpiece": tuple(BERT_SPECIALS),
    "unigram": ("<unk>", "<s>", "</s>", "<pad>"),
}
MODELS = tuple(SPECIAL_TOKENS)
UNKNOWN_TOKENS = ("[UNK]", "<unk>")


@dataclass(frozen=True)
class Settings:
    """`pattern` is a name, a regular expression, or None for the model's own way to split words."""

    model: str
    vocab_size: int
    special_tokens: tuple[str, ...]
    pattern: str | None
    lowercase: bool
    min_frequency: int
    longest_token: int | None

    @classmethod
    def checked(
        cls,
        *,
        model: str = "bpe",
        vocab_size: int = 32000,
        special_tokens: Iterable[str] | None = None,
        pattern: "Pattern | None" = None,
        lowercase: bool = False,
        min_frequency: int = 1,
        longest_token: int | None = None,
    ) -> "Settings":
        name = str(model).lower()
        if name not in MODELS:
            raise InputError(f"there is no model {model!r}; choose one of {', '.join(MODELS)}")
        if _whole(vocab_size, "vocab_size", 1) > MAX_VOCAB_SIZE:
            raise InputError(
                f"a vocabulary holds at most {MAX_VOCAB_SIZE:,} entries; ask for fewer"
            )
        return cls(
            name,
            int(vocab_size),
            _special_tokens(special_tokens, name),
            None if pattern is None else checked_pattern(pattern),
            bool(lowercase),
            max(_whole(min_frequency, "min_frequency", 0), 1),
            None if longest_token is None else _whole(longest_token, "longest_token", 1),
        )

    @property
    def unknown_token(self) -> str:
        return next(token for token in self.special_tokens if token in UNKNOWN_TOKENS)

    def room_beside(self, alphabet: list[str]) -> int:
        """How many tokens there are to learn."""
        if clash := set(alphabet).intersection(self.special_tokens):
            raise InputError(
                f"the special token {min(clash)!r} is also a letter of the alphabet; "
                "spell it in a way of its own, such as <|name|>"
            )
        least = len(alphabet) + len(self.special_tokens)
        if self.vocab_size < least:
            raise InputError(
                f"a vocabulary of {self.vocab_size:,} cannot hold the alphabet of "
                f"{len(alphabet):,} and the special tokens; ask for at least {least:,}"
            )
        return self.vocab_size - least


def _whole(value: Any, name: str, least: int) -> int:
    if not hasattr(value, "__index__") or value < least:
        raise InputError(f"{name} must be a whole number from {least} up, not {value!r}")
    return operator.index(value)


def _special_tokens(given: Iterable[str] | None, model: str) -> tuple[str, ...]:
    if given is None:
        return SPECIAL_TOKENS[model]
    if isinstance(given, str | set | frozenset):
        raise InputError(f"special_tokens must be a list, in the order of their ids, not {given!r}")
    tokens = list(given)
    for token in tokens:
        if not isinstance(token, str) or not token or re.search("[\ud800-\udfff]", token):
            raise InputError(f"the special token {token!r} is no text; correct or remove it")
    if not set(tokens).intersection(UNKNOWN_TOKENS):
        tokens += [token for token in SPECIAL_TOKENS[model] if token in UNKNOWN_TOKENS]
    return tuple(dict.fromkeys(tokens))
