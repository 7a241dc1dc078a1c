"""Batches for a Unigram `.model` file: through the word cache, and then the tie resolver."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from lexmill.core.threads import map_in_order
from lexmill.subword.definition import Definition
from lexmill.subword.encode.batch import BATCH_SIZE, IdBatch, encode_all
from lexmill.subword.encode.pipeline import Pipeline, space_marker
from lexmill.subword.models.unigram._ties import FIRST_MARK, TieResolver
from lexmill.subword.models.unigram.model import RoundedUnigram
from lexmill.subword.stages import SplitStage

# A shorter text is done sooner without the cache than the two passes can be set up.
WORTH_CACHING = 4096


@dataclass(frozen=True)
class UnigramCache:
    """../models/unigram/_ties.py says why `pipeline` leaves some words to `resolver`."""

    pipeline: Pipeline
    resolver: TieResolver

    def encode_all(
        self, texts: Iterable[Any], add_special_tokens: bool, threads: int | None
    ) -> IdBatch:
        cached = encode_all(self.pipeline, texts, add_special_tokens, threads)
        rows = np.searchsorted(cached.offsets, np.arange(BATCH_SIZE, len(cached.ids), BATCH_SIZE))
        partitions = [cached.offsets[a : b + 1] for a, b in pairwise([0, *rows, len(cached)])]
        resolved = map_in_order(partial(self.resolver.resolve, cached.ids), partitions, threads)
        ids, offsets, size = [], [np.zeros(1, np.int64)], 0
        for part, ends in resolved:
            ids.append(part)
            offsets.append(ends + size)
            size += len(part)
        return IdBatch(np.concatenate(ids) if ids[1:] else ids[0], np.concatenate(offsets))


def plan_unigram_cache(definition: Definition, exact: Pipeline) -> UnigramCache | None:
    """None unless the model needs it, and no token reaches across the start of a word."""
    model = definition.model
    if not isinstance(model, RoundedUnigram) or exact.split or definition.size > FIRST_MARK:
        return None
    if space_marker(exact.front + exact.back) != "▁" or not (kernels := model.cache_kernels):
        return None
    words = SplitStage(("[ ▁]*[^ ▁]+|[ ▁]+",))
    return UnigramCache(replace(exact, split=words, model=kernels[0]), kernels[1])
