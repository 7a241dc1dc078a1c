"""The first stage of training: texts to the counts of their words."""

from collections.abc import Iterable
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexmill.scanner.kernels.texts import Texts
from lexmill.subword.normalizers import normalizer_stages
from lexmill.subword.pre_tokenizers import pre_tokenizer_stages
from lexmill.subword.stages import Cut, chain
from lexmill.subword.training.kernels.counter import CountingStep
from lexmill.subword.training.outlines import outline
from lexmill.subword.training.progress import shown
from lexmill.subword.training.seams import bounded_batches, cutter
from lexmill.subword.training.settings import Settings
from lexmill.vocabulary.counting import Count, PerThread, run_count
from lexmill.vocabulary.kernels.counter import joined
from lexmill.vocabulary.kernels.words import WordList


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
    return run_count(new_count, texts, threads, scheduler, cutter(settings))


class _WordCount(Count[WordCounts]):
    def __init__(self, settings: Settings, progress: bool) -> None:
        self._settings = settings
        self._progress = progress
        spec = outline(settings)
        stages = normalizer_stages(spec["normalizer"]) + pre_tokenizer_stages(spec["pre_tokenizer"])
        # What follows the last cut only respells each word, which is left to the trainer.
        while not isinstance(cut := stages.pop(), Cut):
            pass

        def new_chain() -> tuple[Any, CountingStep]:
            last = CountingStep(cut.step())
            return chain(stages, last), last

        # One is made now, so that a bad pattern is refused before any text is read.
        new_chain()
        self._chains = PerThread(new_chain)

    def batches(self, documents: Any) -> Iterable[Any]:
        # What `lexmill.read` gives has a bar of its own, which knows the total.
        wanted = self._progress and not hasattr(documents, "text_columns")
        batches = bounded_batches(self._settings, documents)
        return shown(batches, "Counting", wanted, attrgetter("size"))

    def add(self, batch: Texts) -> None:
        front, last = self._chains.own()
        last.add_texts(batch, front)

    def merge(self, result: WordCounts) -> None:
        last = self._chains.own()[1]
        last.counter.add(result.words, result.counts)
        last.text_bytes += result.text_bytes

    def result(self) -> WordCounts:
        steps = [last for _, last in self._chains.take_all()]
        counter = joined(step.counter for step in steps)
        text_bytes = sum(step.text_bytes for step in steps)
        return WordCounts(counter.index.words, counter.figures().ravel(), text_bytes)
