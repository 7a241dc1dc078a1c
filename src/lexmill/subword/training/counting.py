"""The first stage of training: texts to the counts of their words.

`count_words` and `merge_counts` take and give values that pickle, so shares of a corpus can be
counted in other processes. What is learned does not depend on the order of the words.
"""

from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexmill.scanner.kernels.texts import Texts
from lexmill.subword.normalizers import normalizer_stages
from lexmill.subword.pre_tokenizers import pre_tokenizer_stages
from lexmill.subword.stages import Cut, chain
from lexmill.subword.training.kernels.counter import Counter
from lexmill.subword.training.outlines import outline
from lexmill.subword.training.progress import shown
from lexmill.subword.training.seams import bounded_batches, cutter
from lexmill.subword.training.settings import Settings
from lexmill.threads import map_in_order, map_shares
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
    if scheduler is not None:
        work = partial(count_words, settings)
        return merge_counts(map_shares(texts, work, cut=cutter(settings), scheduler=scheduler))
    spec = outline(settings)
    stages = normalizer_stages(spec["normalizer"]) + pre_tokenizer_stages(spec["pre_tokenizer"])
    # What follows the last cut only respells each word, which is left to the trainer.
    while not isinstance(cut := stages.pop(), Cut):
        pass

    def new_chain() -> tuple[Any, Counter]:
        counter = Counter(cut.step())
        return chain(stages, counter), counter

    # The first is made now, so that a bad pattern is refused before any text is read.
    idle = [new_chain()]

    def count(batch: Texts) -> int:
        try:
            front, counter = idle.pop()
        except IndexError:
            front, counter = new_chain()
        size = counter.add_texts(batch, front)
        idle.append((front, counter))
        return size

    sizes = map_in_order(count, bounded_batches(settings, texts), threads)
    # What `lexmill.read` gives has a bar of its own, which knows the total.
    text_bytes = sum(shown(sizes, "Counting", progress and not hasattr(texts, "progress"), int))
    total = idle.pop()[1]
    while idle:
        total.add_counts(*idle.pop()[1].result())
    return WordCounts(*total.result(), text_bytes)


def merge_counts(shares: Iterable[WordCounts]) -> WordCounts:
    total = Counter()
    text_bytes = 0
    for share in shares:
        total.add_counts(share.words, share.counts)
        text_bytes += share.text_bytes
    return WordCounts(*total.result(), text_bytes)
