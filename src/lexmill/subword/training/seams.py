"""Cuts a huge text into parts that hold the same words, so that it is streamed and shared."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import regex

from lexmill.scanner.batches import BATCH_SIZE, text_batches
from lexmill.scanner.kernels.texts import Texts
from lexmill.subword.patterns import NAMED_PATTERNS
from lexmill.subword.training.settings import Settings

PART_SIZE = 1 << 15
# Every named pattern ends a word here, whatever comes further off. Capitals are left out because
# one of them lower-cases to a letter and a mark.
_WORD_END = r"(?<=[\p{Ll}\p{Lo}\p{N}])"
SEAMS = {
    "bpe": rf"{_WORD_END}(?=[ \n,.，。])",
    "wordpiece": rf"{_WORD_END}(?=[ \n])",
    # The space is dropped, and comes back as the one put before each text.
    "unigram": rf"{_WORD_END} (?=.)",
}


def cutter(settings: Settings) -> Callable[[Iterable[str]], Iterator[str]] | None:
    """Where a user's own pattern may be cut is not known, so it never is."""
    is_known = settings.pattern in (None, *NAMED_PATTERNS)
    return partial(_parts, SEAMS[settings.model]) if is_known else None


def bounded_batches(settings: Settings, texts: Iterable[Any]) -> Iterator[Texts]:
    """Like `text_batches`, with huge texts in parts."""
    cut = cutter(settings)
    batch: Any
    for batch in text_batches(texts):
        if cut is None or batch.size < 3 * BATCH_SIZE:
            yield batch
            continue
        # A batch ends with the text that fills it, so only its last can be huge.
        yield Texts(batch.source[:-1])
        yield from text_batches(cut([str(batch.source[-1])]))


def _parts(seam: str, blocks: Iterable[str]) -> Iterator[str]:
    """The text that the blocks make up, cut at a seam after every `PART_SIZE` characters."""
    held: list[str] = []
    for block in blocks:
        start = 0
        while found := regex.search(seam, block, pos=start + PART_SIZE):
            yield "".join([*held, block[start : found.start()]])
            held, start = [], found.end()
        held.append(block[start:])
    yield "".join(held)
