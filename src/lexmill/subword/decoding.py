"""Runs a decoder: at the speed of copying where its shape allows, and a token at a time."""

import codecs
import operator
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from lexmill.subword.characters import read_bytes
from lexmill.subword.decoders import (
    DecoderStep,
    EachToken,
    byte_fallback,
    byte_level,
    decoder_steps,
    fallback_bytes,
    fuse,
)
from lexmill.subword.definition import Definition
from lexmill.subword.kernels.spelling import Speller


def _run(steps: list[DecoderStep], tokens: list[str]) -> str:
    for step in steps:
        tokens = step(tokens)
    return "".join(tokens)


class Decoder:
    """Nearly every decoder rewrites each token, joins their bytes and then tidies the whole."""

    def __init__(self, definition: Definition) -> None:
        self._definition = definition
        self._steps = decoder_steps(definition.spec.get("decoder"))
        self._specials = frozenset(token.id for token in definition.added if token.special)
        self._normalized = {t.id: text for text, t in definition.normalized_tokens.items()}
        rest = list(self._steps)
        self._changes = []
        while rest and isinstance(step := rest[0], EachToken):
            self._changes.append(step.change)
            del rest[0]
        self.to_bytes: Callable[[str], bytes] = str.encode
        if rest[:1] == [byte_level]:
            self.to_bytes, rest = read_bytes, rest[1:]
        elif rest[:2] in ([byte_fallback], [byte_fallback, fuse]):
            self.to_bytes, rest = fallback_bytes, rest[2:]
        self._tidying = rest
        self._by_table = rest[:1] != [byte_fallback]
        self._speller = Speller(definition.size, self._spell)

    def text(self, ids: Iterable[int], skip_special: bool) -> str:
        ids = ids if type(ids) is list and not skip_special else self.usable(ids, skip_special)
        text: str
        try:
            text = self._speller.join(ids, True) if self._by_table else self._slowly(ids)
        except UnicodeDecodeError:
            if self.to_bytes is not read_bytes:
                return self._slowly(ids)
            text = self._speller.join(ids, False).decode(errors="replace")
        return _run(self._tidying, [text]) if self._tidying and self._by_table else text

    def data(self, ids: Iterable[int], skip_special: bool) -> bytes:
        ids = self.usable(ids, skip_special)
        if not self._by_table:
            return self._slowly(ids).encode()
        data: bytes = self._speller.join(ids, False)
        if not self._tidying:
            return data
        text = _run(self._tidying, [data.decode(errors="surrogateescape")])
        return text.encode(errors="surrogateescape")

    def usable(self, ids: Any, skip_special: bool) -> Any:
        """The ids as a list or an int64 array."""
        if hasattr(ids, "__array__"):
            ids = np.asarray(ids)
            if ids.ndim != 1 or (ids.size and ids.dtype.kind not in "iu"):
                raise ValueError(
                    f"expected one row of whole numbers, not {ids.dtype} of shape {ids.shape}; "
                    "decode a row at a time"
                )
            ids = np.ascontiguousarray(ids, np.int64)
            return ids[~np.isin(ids, list(self._specials))] if skip_special else ids
        if isinstance(ids, str | bytes) or not isinstance(ids, Iterable):
            raise ValueError(f"expected a list of ids, not {type(ids).__name__}; pass [id]")
        return [n for n in ids if n not in self._specials] if skip_special else list(ids)

    def _slowly(self, ids: Iterable[int]) -> str:
        return _run(self._steps, list(map(self._token, ids)))

    def _token(self, number: int) -> str:
        number = operator.index(number)
        token = self._normalized.get(number) or self._definition.token_of(number)
        if token is None:
            raise ValueError(
                f"id {number} is not in the vocabulary, whose ids go up to "
                f"{self._definition.size - 1}; decode with the tokenizer that made the ids"
            )
        return token

    def _spell(self, number: int, first: bool, last: bool) -> bytes:
        token = self._token(number)
        for change in self._changes:
            token = change(token, first, last)
        return self.to_bytes(token)


class DecodeStream:
    """Turns ids into text as they arrive. It holds back the bytes of an unfinished character."""

    __module__ = "lexmill"

    def __init__(self, decoder: Decoder, skip_special: bool) -> None:
        self._decoder = decoder
        self._skip_special = skip_special
        self._utf8 = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self._context: list[int] = []

    def step(self, token_id: int) -> str:
        """The text that this id adds."""
        # A token's text may depend on whether it has neighbours, so it is decoded after them.
        ids = [*self._context, *self._decoder.usable([token_id], self._skip_special)]
        before, after = self._decoder.data(self._context, False), self._decoder.data(ids, False)
        self._context = ids[-2:] if len(after) > len(before) or len(ids) > 64 else ids
        return self._utf8.decode(after[len(before) :])

    def finish(self) -> str:
        """U+FFFD if the ids stopped inside a character, and else nothing."""
        self._context = []
        return self._utf8.decode(b"", final=True)
