"""The arguments of `Tokenizer.load` that say what a file does not."""

from collections.abc import Mapping
from numbers import Integral
from typing import NamedTuple

from lexmill.scanner import Pattern
from lexmill.subword.errors import TokenizerError
from lexmill.subword.patterns.named import checked_pattern


class Options(NamedTuple):
    pattern: str | None = None
    special_tokens: Mapping[str, int] | None = None
    lowercase: bool | None = None

    @classmethod
    def checked(
        cls, pattern: "Pattern | None", specials: Mapping[str, int] | None, lowercase: bool | None
    ) -> "Options":
        if specials is not None:
            if not isinstance(specials, Mapping) or not all(
                isinstance(text, str) and isinstance(number, Integral)
                for text, number in specials.items()
            ):
                raise TokenizerError(
                    "special_tokens= maps spellings to ids; pass a dict such as {'<|end|>': 300}"
                )
            specials = {text: int(number) for text, number in specials.items()}
        return cls(None if pattern is None else checked_pattern(pattern), specials, lowercase)

    def allow_only(self, form: str, *names: str) -> None:
        for name, value in self._asdict().items():
            if value is not None and name not in names:
                raise TokenizerError(f"{name}= has no meaning for {form}; leave it out")
