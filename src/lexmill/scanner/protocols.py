"""What commands, vectorizers and shards ask of a tokenizer, whatever its kind."""

from collections.abc import Iterable
from typing import Any, Protocol, TypeGuard

from lexmill.scanner.spans import Spans

__all__ = ["SupportsIds", "SupportsScan", "supports_ids", "supports_scan"]


class SupportsScan(Protocol):
    """Any tokenizer: a `Lexer`, a `Splitter`, a `Tokenizer`, or one of words with a vocabulary."""

    @property
    def types(self) -> tuple[str, ...]:
        """The name of each id that `scan` gives."""

    def scan(self, text: str) -> Spans: ...


class SupportsIds(SupportsScan, Protocol):
    """A tokenizer with a vocabulary, whose ids can be stored and decoded."""

    @property
    def vocab_size(self) -> int: ...

    @property
    def special_tokens(self) -> dict[str, int]: ...

    def encode_batch(
        self,
        texts: Iterable[str | None],
        *,
        add_special_tokens: bool = True,
        allow_special: Any = False,
        threads: int | None = None,
    ) -> Any:
        """An object with all the `ids`, and the `offsets` at which each text's begin."""

    def decode(self, ids: Iterable[int]) -> str: ...


# With `isinstance`, Python 3.11 would read every property, and `types` takes long to build.
def supports_scan(tokenizer: object) -> TypeGuard[SupportsScan]:
    return hasattr(tokenizer, "scan")


def supports_ids(tokenizer: object) -> TypeGuard[SupportsIds]:
    return hasattr(tokenizer, "encode_batch")
