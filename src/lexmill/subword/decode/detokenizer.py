"""Runs a decoder: by copying from a table of each id's bytes where it can, else step by step."""

import codecs
import operator
import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from lexmill.core.errors import InputError
from lexmill.core.threads import cached_property
from lexmill.subword._constants import NO_ID
from lexmill.subword.characters import BYTE_CHARACTERS, read_bytes
from lexmill.subword.decode._token_bytes import TokenBytes
from lexmill.subword.decode.decoders import (
    MARKER,
    Decoder,
    EachToken,
    byte_fallback,
    byte_level,
    decoder_steps,
    fallback_bytes,
    fuse,
    sentencepiece_step,
)
from lexmill.subword.definition import Definition
from lexmill.subword.models._letters import unspelled
from lexmill.subword.normalize.normalizers import STRIP_OUTER_SPACES

KEEP_BYTES = "surrogateescape"
LONGEST_CONTEXT = 64
_KEPT_BYTE = re.compile("[\udc80-\udcff]")
_ID = np.dtype(np.uint32)


class Detokenizer:
    """Nearly every decoder rewrites each token, joins their bytes and then tidies the whole."""

    def __init__(self, definition: Definition) -> None:
        self._definition = definition
        content, model = definition.spec.get("decoder"), definition.model
        decoders = None if content is None else Decoder.read_all(content, "decoder", "decoders")
        self._steps = decoder_steps(decoders)
        self.specials = frozenset(token.id for token in definition.added if token.special)
        # The id that is dropped at the start of a text.
        self.blank = NO_ID
        # tokenizers gives up a whole run of byte tokens for one bad byte; sentencepiece does not.
        self._loses_runs = True
        trims = STRIP_OUTER_SPACES in definition.normalizers
        if model.is_sentencepiece and (own := sentencepiece_step(decoders, trims)):
            self._steps = [own, byte_fallback] if model.config.byte_fallback else [own]
            self.blank = model.find([MARKER])[0] if trims else NO_ID
            self._loses_runs = False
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
        self._by_table = rest[:1] != [byte_fallback]
        self._tidying = rest if self._by_table else []
        in_bulk = self._spell_many if self.to_bytes is read_bytes and not self._changes else None
        self._table = TokenBytes(definition.size, self._spell, in_bulk, self.specials, self.blank)

    def text(self, ids: Iterable[int], skip_special: bool) -> str:
        if type(ids) is not list:
            ids = _one_row(ids)
        if not self._by_table:
            return self._step_by_step(ids, skip_special)
        try:
            text: str = self._table.join(ids, skip_special, True)
        except UnicodeDecodeError:
            if self.to_bytes is not read_bytes and self._loses_runs:
                return self._step_by_step(ids, skip_special)
            text = self.readable(self._table.join(ids, skip_special, False))
        return self._tidied(text) if self._tidying else text

    def texts(self, rows: Iterable[Iterable[int]], skip_special: bool) -> list[str]:
        texts: list[str] = []
        try:
            for ids in np.asarray(rows) if hasattr(rows, "__array__") else rows:
                texts.append(self.text(ids, skip_special))
        except InputError as error:
            raise InputError(f"row {len(texts)}: {error}") from None
        return texts

    def data(self, ids: Iterable[int], skip_special: bool) -> bytes:
        if type(ids) is not list:
            ids = _one_row(ids)
        if not self._by_table:
            return self._step_by_step(ids, skip_special).encode()
        data: bytes = self._table.join(ids, skip_special, False)
        if not self._tidying:
            return data
        return self._tidied(data.decode("utf-8", KEEP_BYTES)).encode("utf-8", KEEP_BYTES)

    def readable(self, data: bytes) -> str:
        """A cut character is one U+FFFD in a byte-level model, and else one for each byte."""
        if self.to_bytes is read_bytes:
            return data.decode(errors="replace")
        return _KEPT_BYTE.sub("\ufffd", data.decode(errors=KEEP_BYTES))

    def _tidied(self, text: str) -> str:
        for step in self._tidying:
            text = (
                step.change(text, True, True) if type(step) is EachToken else "".join(step([text]))
            )
        return text

    def _step_by_step(self, ids: Iterable[int], skip_special: bool) -> str:
        tokens = [self._token(n) for n in ids if not (skip_special and n in self.specials)]
        for step in self._steps:
            tokens = step(tokens)
        return "".join(tokens)

    @cached_property
    def _tokens(self) -> list[str | None]:
        """By id. An added token that is normalized decodes in that form."""
        tokens = list(self._definition.tokens)
        for spelling, token in self._definition.normalized_tokens.items():
            tokens[token.id] = spelling
        return tokens

    def _token(self, number: int) -> str:
        tokens = self._tokens
        if not 0 <= number < len(tokens) or (token := tokens[number]) is None:
            raise InputError(
                f"id {number} is not in the vocabulary, whose ids go up to "
                f"{len(tokens) - 1}; decode with the tokenizer that made the ids"
            )
        return token

    def _spell(self, number: int, first: bool, last: bool) -> bytes:
        token = self._token(number)
        for change in self._changes:
            token = change(token, first, last)
        return self.to_bytes(token)

    def _spell_many(self) -> tuple[Any, Any]:
        """A byte-level model's own tokens."""
        model = self._definition.model
        added = np.isin(model.id_array, [token.id for token in self._definition.added])
        return unspelled(model.words, BYTE_CHARACTERS), np.where(added, NO_ID, model.id_array)


def _one_row(ids: Any) -> Any:
    """The ids as `TokenBytes.join` takes them."""
    if hasattr(ids, "__array__"):
        ids = np.asarray(ids)
        if ids.ndim != 1 or (ids.size and ids.dtype.kind not in "iu"):
            raise InputError(
                f"expected one row of whole numbers, not {ids.dtype} of shape {ids.shape}; "
                "decode_batch takes many rows"
            )
        return np.ascontiguousarray(ids, None if ids.dtype is _ID else np.int64)
    if isinstance(ids, str | bytes) or not isinstance(ids, Iterable):
        raise InputError(f"expected a list of ids, not {type(ids).__name__}; pass [id]")
    return list(ids)


class DecodeStream:
    """Turns ids into text as they arrive. Get one from `Tokenizer.decode_stream`.

    >>> bpe = lm.Tokenizer.train(["low lower lowest"], vocab_size=260)
    >>> stream = bpe.decode_stream()
    >>> [stream.step(n) for n in bpe.encode("lowé")], stream.finish()
    (['low', '', 'é'], '')
    """

    __module__ = "lexmill"

    def __init__(self, detokenizer: Detokenizer, skip_special: bool) -> None:
        self._decoder = detokenizer
        self._skip_special = skip_special
        self._held = b""
        self._context: list[int] = []

    def step(self, token_id: int) -> str:
        """The text that `token_id` adds. The bytes of an unfinished character are held back."""
        if self._skip_special and operator.index(token_id) in self._decoder.specials:
            return ""
        # A token's text may depend on whether it has neighbours, so it is decoded after them.
        ids = [*self._context, token_id]
        before, after = self._decoder.data(self._context, False), self._decoder.data(ids, False)
        # A context of nothing but blanks would pass for the start of the text.
        if operator.index(token_id) != self._decoder.blank:
            complete = len(after) > len(before) or len(ids) > LONGEST_CONTEXT
            self._context = ids[-2:] if complete else ids
        data = self._held + after[len(before) :]
        text, used = codecs.utf_8_decode(data, "replace", False)
        self._held = data[used:]
        return self._decoder.readable(data[:used]) if "\ufffd" in text else text

    def finish(self) -> str:
        """End the text and start afresh. Gives U+FFFD if the ids stopped inside a character."""
        held, self._held, self._context = self._held, b"", []
        return self._decoder.readable(held)
