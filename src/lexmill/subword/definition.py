"""A tokenizer.json, checked and read into the parts that encode and decode."""

import functools
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec.structs import replace

from lexmill.core.threads import cached_property
from lexmill.subword._constants import NO_SYMBOL
from lexmill.subword.configuration import Id, convert
from lexmill.subword.errors import TokenizerError, reading
from lexmill.subword.formats.tokenizer_json import standardized
from lexmill.subword.models import _model as kernels
from lexmill.subword.models import read_model
from lexmill.subword.normalize.normalizers import normalizer_stages
from lexmill.subword.postprocess.templates import read_templates
from lexmill.subword.pretokenize.added_tokens import AddedToken, TokenOptions, with_ids
from lexmill.subword.pretokenize.pre_tokenizers import pre_tokenizer_stages
from lexmill.subword.stages import check_growth, run

NO_TOKENS: frozenset[str] = frozenset()


class Padding(msgspec.Struct):
    pad_id: Id | None = None


class OwnKeys(msgspec.Struct):
    """Our additions to the format. They are in the model, where `tokenizers` passes over them."""

    aliases: dict[str, str] = {}
    plain_role_tokens: bool = False  # whether a token such as <|user|> needs no permission


class TopLevel(msgspec.Struct):
    """The keys of a tokenizer.json that no stage's module reads."""

    model: OwnKeys
    added_tokens: list[TokenOptions] | None = None
    padding: Padding | None = None


class Definition:
    """`spec` is the JSON itself, with its large lists as arrays. `to_dict` and `save` write it."""

    def __init__(self, spec: dict[str, Any]) -> None:
        if not isinstance(spec.get("model"), dict):
            raise TokenizerError("there is no model; give the content of a tokenizer.json")
        top: TopLevel = convert("", spec, TopLevel)
        listed, own = top.added_tokens or [], top.model
        self.pad_id = top.padding.pad_id if top.padding else None
        guarded = [token.content for token in listed if token.is_guarded(own.plain_role_tokens)]
        # The spellings that a text makes tokens of only with `allow_special`.
        self.guarded = frozenset([*guarded, *own.aliases])
        self._aliases = own.aliases
        spec = standardized(spec)
        with reading("model"):
            self.model = read_model(spec["model"], guarded)
        self.spec = {**spec, "model": spec["model"] | self.model.arrays()}
        with reading("normalizer"):
            self.normalizers = normalizer_stages(spec.get("normalizer"))
        with reading("pre_tokenizer"):
            self.pre_tokenizers = pre_tokenizer_stages(spec.get("pre_tokenizer"))
        with reading("normalizer"):
            check_growth(self.normalizers + self.pre_tokenizers)
        with reading("added_tokens"):
            self.added = with_ids(listed, self.model)
            self.added_by_content = {token.content: token for token in self.added}
            self.added_by_content |= dict(self._aliased_tokens())
            self.raw_tokens = {n: t for n, t in self.added_by_content.items() if not t.normalized}
            self.normalized_tokens = dict(self._normalized_spellings())
        self.size = max([self.model.size, *(token.id + 1 for token in self.added)])
        if self.size > NO_SYMBOL:
            raise TokenizerError(f"there are more than {NO_SYMBOL:,} tokens; use fewer")
        with reading("post_processor"):
            self.templates = read_templates(spec.get("post_processor"), self._is_id)
        # Each id's `int` object, made on first use and shared by all the lists that `encode` gives.
        self.numbers: list[int | None] = [None] * self.size
        self.word_pattern = functools.cache(self.model.word_pattern)

    @cached_property
    def kernel(self) -> kernels.ModelKernel:
        return self.model.kernel()

    def id_of(self, token: str) -> int | None:
        added = self.added_by_content.get(token)
        return added.id if added else self.model.ids.get(token)

    @cached_property
    def tokens(self) -> list[str | None]:
        """By id."""
        tokens = self.model.tokens + [None] * (self.size - self.model.size)
        for token in self.added:
            tokens[token.id] = token.content
        return tokens

    def to_json(self) -> dict[str, Any]:
        parts = ["normalizer", "pre_tokenizer", "post_processor", "decoder"]
        aliases = {"aliases": self._aliases} if self._aliases else {}
        return {
            "version": "1.0",
            "truncation": self.spec.get("truncation"),
            "padding": self.spec.get("padding"),
            "added_tokens": [{"id": token.id} | token.options() for token in self.added],
            **{part: self.spec.get(part) for part in parts},
            "model": self.model.to_json(self.spec["model"]) | aliases,
        }

    def _aliased_tokens(self) -> Iterator[tuple[str, AddedToken]]:
        for alias, name in self._aliases.items():
            if not alias or name not in self.added_by_content:
                raise TokenizerError(f"{alias!r} is an alias of no added token; remove it")
            yield alias, replace(self.added_by_content[name], content=alias, normalized=False)

    def _is_id(self, number: int) -> bool:
        return number in self.model.id_array or any(token.id == number for token in self.added)

    def _normalized_spellings(self) -> Iterator[tuple[str, AddedToken]]:
        tokens = [token for token in self.added if token.normalized]
        if self.model.is_sentencepiece:
            # Its user-defined pieces are looked for as they are, in normalized text.
            yield from ((token.content, token) for token in tokens)
        elif tokens:
            spellings = run(self.normalizers, [token.content for token in tokens])
            for token, pieces in zip(tokens, spellings, strict=True):
                yield from ((piece, token) for piece in pieces)
