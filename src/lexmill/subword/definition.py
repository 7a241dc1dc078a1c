"""A tokenizer.json, read into its parts."""

import functools
from collections.abc import Iterator
from typing import Any

from lexmill.core.threads import cached_property
from lexmill.subword._constants import NO_SYMBOL
from lexmill.subword.errors import TokenizerError, reading
from lexmill.subword.formats.shapes import check_model, check_shapes, check_vocabulary
from lexmill.subword.formats.tokenizer_json import standardized
from lexmill.subword.models import _model as kernels
from lexmill.subword.models import read_model
from lexmill.subword.normalize.normalizers import normalizer_stages
from lexmill.subword.postprocess.templates import read_templates
from lexmill.subword.pretokenize.added_tokens import AddedToken, added_tokens, guarded_spellings
from lexmill.subword.pretokenize.pre_tokenizers import pre_tokenizer_stages
from lexmill.subword.stages import check_growth, run

NO_TOKENS: frozenset[str] = frozenset()


class Definition:
    def __init__(self, spec: dict[str, Any]) -> None:
        check_shapes(spec)
        with reading("tokenizer"):
            spec = standardized(spec)
        listed = spec.get("added_tokens") or []
        guarded = guarded_spellings(spec)
        check_model(spec["model"])
        try:
            with reading("model"):
                self.model = read_model(spec["model"], guarded)
        except (TokenizerError, TypeError, LookupError, OverflowError):
            # A vocabulary is too large to check beforehand. If it is sound, the error stands.
            check_vocabulary(spec["model"])
            raise
        self.spec = {**spec, "model": self.model.spec}
        with reading("normalizer"):
            self.normalizers = normalizer_stages(spec.get("normalizer"))
        with reading("pre_tokenizer"):
            self.pre_tokenizers = pre_tokenizer_stages(spec.get("pre_tokenizer"))
        with reading("normalizer"):
            check_growth(self.normalizers + self.pre_tokenizers)
        with reading("added_tokens"):
            self.added = added_tokens(listed, self.model)
            self.added_by_content = {token.content: token for token in self.added}
            self.added_by_content |= self._aliases()
            self.raw_tokens = {n: t for n, t in self.added_by_content.items() if not t.normalized}
            self.normalized_tokens = dict(self._normalized_spellings())
        self.size = max([self.model.size, *(token.id + 1 for token in self.added)])
        if self.size > NO_SYMBOL:
            raise TokenizerError(f"there are more than {NO_SYMBOL:,} tokens; use fewer")
        with reading("post_processor"):
            self.templates = read_templates(spec.get("post_processor"), self._is_id)
        self.guarded = frozenset([*guarded, *spec["model"].get("aliases", ())])
        self.numbers: list[int | None] = [None] * self.size
        self.word_pattern = functools.cache(self.model.word_pattern)

    @cached_property
    def kernel(self) -> kernels.Model:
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
        aliases = self.spec["model"].get("aliases")
        parts = ["normalizer", "pre_tokenizer", "post_processor", "decoder"]
        return {
            "version": "1.0",
            "truncation": self.spec.get("truncation"),
            "padding": self.spec.get("padding"),
            "added_tokens": [token._asdict() for token in self.added],
            **{part: self.spec.get(part) for part in parts},
            "model": self.model.to_json() | ({"aliases": aliases} if aliases else {}),
        }

    def _aliases(self) -> dict[str, AddedToken]:
        """Second names of added tokens, which the model's `aliases` maps to the first."""
        aliases = self.spec["model"].get("aliases") or {}
        for alias, name in aliases.items():
            if not alias or name not in self.added_by_content:
                raise TokenizerError(f"{alias!r} is an alias of no added token; remove it")
        return {
            alias: self.added_by_content[name]._replace(content=alias, normalized=False)
            for alias, name in aliases.items()
        }

    def _is_id(self, number: int) -> bool:
        return number in self.model.id_array or any(token.id == number for token in self.added)

    def _normalized_spellings(self) -> Iterator[tuple[str, AddedToken]]:
        tokens = [token for token in self.added if token.normalized]
        if "sentencepiece" in self.spec["model"]:
            # Its user-defined pieces are looked for as they are, in normalized text.
            yield from ((token.content, token) for token in tokens)
        elif tokens:
            spellings = run(self.normalizers, [token.content for token in tokens])
            for token, pieces in zip(tokens, spellings, strict=True):
                yield from ((piece, token) for piece in pieces)
