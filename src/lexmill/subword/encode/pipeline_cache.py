"""A tokenizer's pipelines: one for each set of special tokens that calls have allowed."""

from collections.abc import Iterable
from typing import Any

from lexmill.subword.definition import NO_TOKENS, Definition
from lexmill.subword.encode.batch import IdBatch, encode_all, split_points
from lexmill.subword.encode.pipeline import Pipeline, plan
from lexmill.subword.encode.split_points import SplitPoints
from lexmill.subword.encode.unigram_cache import UnigramCache, plan_unigram_cache
from lexmill.subword.errors import reading
from lexmill.subword.pretokenize.added_tokens import AllowSpecial, allowed_spellings

MOST_PIPELINES = 16


class Pipelines:
    """`plain` allows no special token, and is made at once so that a bad file fails at load."""

    def __init__(self, definition: Definition) -> None:
        self._definition = definition
        self._made: dict[tuple[frozenset[str], bool], Pipeline] = {}
        self._unigram_caches: dict[frozenset[str], UnigramCache | None] = {}
        self._split_points: dict[frozenset[str], SplitPoints] = {}
        with reading("model"):
            self.plain = self.allowing(NO_TOKENS)
        with reading("normalizer or pre_tokenizer"):
            self.plain.idle.put(self.plain.new_encoder())

    def allowed(self, allow_special: AllowSpecial) -> frozenset[str]:
        definition = self._definition
        return allowed_spellings(allow_special, definition.guarded, definition.added_by_content)

    def allowing(self, allow_special: AllowSpecial, with_offsets: bool = False) -> Pipeline:
        return self._pipeline(self.allowed(allow_special), with_offsets)

    def split_points(self, allow_special: AllowSpecial) -> SplitPoints:
        allowed = self.allowed(allow_special)
        if (points := self._split_points.get(allowed)) is None:
            points = self._split_points[allowed] = split_points(self._pipeline(allowed, False))
        return points

    def encode_batch(
        self,
        texts: Iterable[Any],
        add_special_tokens: bool,
        allow_special: AllowSpecial,
        threads: int | None = None,
    ) -> IdBatch:
        allowed = self.allowed(allow_special)
        pipeline, caches = self._pipeline(allowed, False), self._unigram_caches
        if allowed not in caches:
            if cache := plan_unigram_cache(self._definition, pipeline):
                cache.pipeline.share_cache([one.pipeline for one in list(caches.values()) if one])
            caches[allowed] = cache
        if cache := caches[allowed]:
            return cache.encode_all(texts, add_special_tokens, threads)
        return encode_all(pipeline, texts, add_special_tokens, threads)

    def _pipeline(self, allowed: frozenset[str], with_offsets: bool) -> Pipeline:
        key = allowed, with_offsets
        if (pipeline := self._made.get(key)) is None:
            if len(self._made) >= MOST_PIPELINES:
                self._made, self._unigram_caches = {(NO_TOKENS, False): self.plain}, {}
                self._split_points = {}
            pipeline = plan(self._definition, *key)
            pipeline.share_cache(list(self._made.values()))
            self._made[key] = pipeline
        return pipeline
