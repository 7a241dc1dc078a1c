"""Arranges a tokenizer's stages around the word cache, and lends each thread an encoder.

The stages in `front` see whole texts. One `cut` then finds the words that are cached, and the
stages in `back` and the model see only words that are new.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise, takewhile
from typing import TypeVar

from lexmill.subword._steps import Pieces
from lexmill.subword.definition import Definition
from lexmill.subword.encode._cache import WordCache
from lexmill.subword.encode._encoder import Encoder
from lexmill.subword.encode._words import Words
from lexmill.subword.models._model import Model
from lexmill.subword.patterns import named as patterns
from lexmill.subword.pretokenize.added_tokens import Found, finders
from lexmill.subword.stages import MarkedSpaces, Prefixed, SpelledBytes, SplitStage, Stage, chain

Result = TypeVar("Result")

# An encoder's scratch grows to a few times its longest text, so it is not kept after a huge one.
LONGEST_TEXT_KEPT = 1 << 24


@dataclass
class Pipeline:
    """Words of a kind below `refined_kinds` go through `refining` before `back`."""

    front: list[Stage]
    cut: SplitStage | None
    refining: list[Stage]
    refined_kinds: int
    back: list[Stage]
    model: Model
    with_offsets: bool
    frame: tuple[list[int], list[int]]
    numbers: list[int | None]
    # `pop` and `append` are atomic, so there is no lock that a fork could leave held.
    idle: list[Encoder] = field(default_factory=list)

    def encode(self, text: str, framed: bool) -> list[int]:
        """`run` for one text of ordinary length, without the cost of passing arguments on."""
        try:
            encoder = self.idle.pop()
        except IndexError:
            encoder = self.new_encoder()
        ids = encoder.encode(text, framed)
        self.idle.append(encoder)
        return ids

    def run(self, work: Callable[..., Result], *arguments: object) -> Result:
        """Call `work(encoder, *arguments)`. An encoder that an error interrupts is dropped."""
        try:
            encoder = self.idle.pop()
        except IndexError:
            encoder = self.new_encoder()
        result = work(encoder, *arguments)
        if encoder.longest_text <= LONGEST_TEXT_KEPT:
            self.idle.append(encoder)
        return result

    def new_encoder(self) -> Encoder:
        words = Pieces()
        shortcut = chain(self.back, words)
        back = chain(self.refining, shortcut)
        cache = WordCache(self.model, back, shortcut, self.refined_kinds, words, self.with_offsets)
        start_matters = any(isinstance(s, Prefixed) and s.only_at_start for s in self.back)
        end = Words(self.cut.step() if self.cut else None, cache, start_matters)
        return Encoder(chain(self.front, end), end, self.frame, self.numbers)


def plan(definition: Definition, allowed: frozenset[str], with_offsets: bool) -> Pipeline:
    """Of the tokens that need permission, a text can make those that are `allowed`."""
    front, back = _around_added_tokens(definition, definition.guarded - allowed)
    model = definition.model.byte_kernel(with_offsets) if back[-1:] == [SpelledBytes()] else None
    if model is not None:
        back.pop()
    while back and not isinstance(back[0], SplitStage) and not _marks_last(back):
        front.append(back.pop(0))
    if len(back) == 1 and isinstance(back[0], SplitStage):
        back = list(back[0].cached_as or back)

    cuts = [
        stage
        for stage in takewhile(lambda s: isinstance(s, SplitStage), back)
        if isinstance(stage, SplitStage)
    ]
    cut, joined = _one_pass(cuts) if cuts else (None, 0)
    # Whole phrases seldom recur, so cuts that leave them go before the cache.
    while cut and cuts[joined:] and not _finds_words(cut) and any(map(_finds_words, cuts[joined:])):
        front.append(back.pop(0))
        del cuts[0]
        cut, joined = _one_pass(cuts)
    refining, back = back[1:joined], back[joined:]
    if not (cut or model) and (pattern := definition.word_pattern(space_marker(front + back))):
        cut = SplitStage((pattern,), well_formed=True)
    return Pipeline(
        front,
        cut,
        refining,
        max(joined - 1, 0),
        back,
        definition.kernel if model is None else model,
        with_offsets,
        definition.templates.around_one,
        definition.numbers,
    )


def space_marker(stages: list[Stage]) -> str:
    """What a space has become after these stages."""
    last = next((stage for stage in reversed(stages) if not isinstance(stage, Found)), None)
    return last.marker if isinstance(last, MarkedSpaces) else " "


def _finds_words(cut: SplitStage) -> bool:
    return len(cut.scanner.scan("one two three")) >= 3


def _marks_last(stages: list[Stage]) -> bool:
    return len(stages) == 1 and isinstance(stages[0], MarkedSpaces)


def _around_added_tokens(
    definition: Definition, barred: frozenset[str]
) -> tuple[list[Stage], list[Stage]]:
    """The stages up to the last search for added tokens, and those after it."""
    normalizing, cutting = list(definition.normalizers), list(definition.pre_tokenizers)
    last = normalizing[-1] if normalizing else None
    late = finders(definition.normalized_tokens, barred)
    if isinstance(last, MarkedSpaces):
        first = cutting[0] if cutting and last.marker != " " else None
        if isinstance(first, SplitStage) and first.patterns == (" ",) and first.keep_gaps:
            del cutting[0]  # Gemma splits at spaces when none is left.
        blind = not any(
            " " in spelling
            or last.marker in spelling
            or token.lstrip
            or token.rstrip
            or token.single_word
            for spelling, token in definition.normalized_tokens.items()
        )
        if blind or not late:
            cutting.insert(0, normalizing.pop())
    return [*finders(definition.raw_tokens, barred), *normalizing, *late], cutting


def _one_pass(cuts: list[SplitStage]) -> tuple[SplitStage, int]:
    """One cut that does the work of as many of these as it can, and their number.

    Cuts that isolate runs of one set can go first in a scanner whose later rules stop at that set.
    Only the runs themselves, which are few, are then left for the later cuts to refine.
    """
    rules = [cuts[0].patterns[0]]
    barriers: list[str] = []
    for earlier, later in pairwise(cuts):
        isolating = earlier == SplitStage(earlier.patterns[:1]) and later == SplitStage(
            later.patterns[:1]
        )
        if not (isolating and (members := patterns.run_of(earlier.patterns[0]))):
            break
        barriers.append(members)
        if not (rule := patterns.stopped_by(later.patterns[0], "|".join(barriers))):
            break
        rules.append(rule)
    return (cuts[0] if len(rules) == 1 else SplitStage(tuple(rules))), len(rules)
