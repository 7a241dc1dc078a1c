"""The first stage of training: texts to the counts of their words."""

from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexmill.core._texts import Texts
from lexmill.core.batches import BATCH_SIZE, text_batches
from lexmill.core.progress import with_progress
from lexmill.core.protocols import is_document_source
from lexmill.core.threads import PerThread
from lexmill.jobs.counting import Count, run_count
from lexmill.subword.encode.split_points import Fragment, SplitPoints
from lexmill.subword.normalize.normalizers import normalizer_stages
from lexmill.subword.pretokenize.pre_tokenizers import pre_tokenizer_stages
from lexmill.subword.stages import PrefixStage, SplitStage, chain
from lexmill.subword.training._counter import CountingStep
from lexmill.subword.training.configuration import new_configuration
from lexmill.subword.training.settings import Settings
from lexmill.wordtable._counter import joined
from lexmill.wordtable._words import WordList

# One wide character widens a whole `str`, and a small one stays in the cache.
FRAGMENT_SIZE = 1 << 17


class WordCounts(NamedTuple):
    """`text_bytes` is the size of the texts in which the words were counted."""

    words: WordList
    counts: NDArray[np.int64]
    text_bytes: int


def count_words(
    settings: Settings,
    texts: Iterable[Any],
    threads: int | None = 1,
    progress: bool = False,
    scheduler: Any = None,
) -> WordCounts:
    new_count = partial(_WordCount, settings, progress)
    return run_count(new_count, texts, threads, scheduler, partial(_fragments, settings))


def _stages(settings: Settings) -> list[Any]:
    """Up to the last split. What follows only respells each word, which is left to the trainer."""
    spec = new_configuration(settings)
    stages = normalizer_stages(spec["normalizer"]) + pre_tokenizer_stages(spec["pre_tokenizer"])
    while not isinstance(stages[-1], SplitStage):
        stages.pop()
    return stages


@lru_cache(maxsize=4)
def _split_points(settings: Settings) -> SplitPoints:
    return SplitPoints(_stages(settings))


def _fragments(settings: Settings, blocks: Iterable[str]) -> Iterator[str]:
    return _split_points(settings).fragments(blocks, FRAGMENT_SIZE)


def _continues(text: str) -> bool:
    return isinstance(text, Fragment) and not text.is_first


class _Chains(NamedTuple):
    """One thread's steps. The start of a text may get a prefix, which its later fragments lack."""

    opening: Any
    continuing: Any
    last: CountingStep


class _WordCount(Count[WordCounts]):
    def __init__(self, settings: Settings, progress: bool) -> None:
        self._settings = settings
        self._progress = progress
        *stages, split = _stages(settings)
        unprefixed = [stage for stage in stages if not isinstance(stage, PrefixStage)]
        self._has_prefix = unprefixed != stages

        def new_chains() -> _Chains:
            last = CountingStep(split.step())
            return _Chains(chain(stages, last), chain(unprefixed, last), last)

        # One is made now, so that a bad pattern is refused before any text is read.
        new_chains()
        self._chains = PerThread(new_chains)

    def batches(self, documents: Any) -> Iterable[Any]:
        # What `lexmill.read` gives has a bar of its own, which knows the total.
        wanted = self._progress and not is_document_source(documents)
        batches = self._bounded_batches(documents)
        return with_progress(batches, "Counting", wanted, attrgetter("size"))

    def _bounded_batches(self, documents: Any) -> Iterator[Texts]:
        batch: Any
        for batch in text_batches(documents):
            # A batch ends with the text that fills it, so only its last can be huge.
            if batch.size < 3 * BATCH_SIZE or isinstance(batch.source[-1], Fragment):
                yield batch
            else:
                yield Texts(batch.source[:-1])
                yield from text_batches(_fragments(self._settings, [str(batch.source[-1])]))

    def add(self, batch: Any) -> None:
        opening, continuing, last = self._chains.own()
        texts = batch.source
        if self._has_prefix and isinstance(texts, list) and Fragment in map(type, texts):
            for continues, run in groupby(texts, _continues):
                last.add_texts(Texts(list(run)), continuing if continues else opening)
        else:
            last.add_texts(batch, opening)

    def merge(self, result: WordCounts) -> None:
        last = self._chains.own().last
        last.counter.add(result.words, result.counts)
        last.text_bytes += result.text_bytes

    def result(self) -> WordCounts:
        steps = [chains.last for chains in self._chains.take_all()]
        counter = joined(step.counter for step in steps)
        text_bytes = sum(step.text_bytes for step in steps)
        return WordCounts(counter.index.words, counter.counts().ravel(), text_bytes)
