"""Arranges a tokenizer's stages around the word cache, and lends each thread an encoder. Plainly:

    pieces = [text]
    for stage in [added_tokens, *normalizers, *pre_tokenizers]:
        pieces = [part for piece in pieces for part in stage(piece)]
    return [token for word in pieces for token in model(word)]

`plan` picks one pre-tokenizer `split`, whose words are cached. The stages in `front` of it see
whole texts. Those in `back`, and the model, see only new words, so work is moved there if it can
be. In these two examples no special token is allowed, so no stage looks for added tokens:

             GPT-2                                BERT, uncased
    stages   split, byte-level alphabet           normalizer, split
    front    none                                 normalizer: "The cat!" to "the cat!"
    split    "The", " cat", "!"                   "the", " cat", "!"
    back     none                                 strip: " cat" to "cat"
    model    BPE on raw bytes                     WordPiece

GPT-2's last stage, which writes a space as Ġ, is dropped for a model that takes bytes as they are.
BERT's split is replaced by its `cached_as`, which leaves each space on the word after it. A
tokenizer with no split, such as Llama 2's, gets one at the places that no token reaches across.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise, takewhile
from typing import Any, TypeVar

from lexmill.subword._constants import EVERY_GROUP
from lexmill.subword._steps import Pieces
from lexmill.subword.definition import Definition
from lexmill.subword.encode._cache import WordCache
from lexmill.subword.encode._calls import IdleEncoders
from lexmill.subword.encode._encoder import Encoder
from lexmill.subword.encode._shared_cache import SharedCache
from lexmill.subword.encode._words import Words
from lexmill.subword.models._model import ModelKernel
from lexmill.subword.patterns import named as patterns
from lexmill.subword.patterns.digit_groups import is_subset
from lexmill.subword.pretokenize.added_tokens import AddedTokenStage, finders
from lexmill.subword.stages import (
    ByteLevelStage,
    MarkSpacesStage,
    PrefixStage,
    SplitStage,
    Stage,
    chain,
)

Result = TypeVar("Result")


@dataclass
class Pipeline:
    """`split` may stand for several, as for DeepSeek's three; see `_one_pass`.

    What its first `refined_kinds` rules match, such as digits, goes through `refining` and `back`.
    `refining` holds the later splits, which such a match has yet to pass: DeepSeek's first rule
    takes "123" of "abc 1234", and only that goes on to its other two. Other words skip them.
    """

    front: list[Stage]
    split: SplitStage | None
    refining: list[Stage]
    refined_kinds: int
    back: list[Stage]
    model: ModelKernel
    with_offsets: bool
    template: tuple[list[int], list[int]]  # the special tokens before and after a text
    id_objects: list[int | None]
    cache: SharedCache = field(default_factory=SharedCache, init=False, compare=False)
    idle: IdleEncoders = field(default_factory=IdleEncoders, init=False, compare=False)

    def run(self, work: Callable[..., Result], *arguments: object) -> Result:
        """Call `work(encoder, *arguments)`. An encoder that an error interrupts is dropped."""
        encoder: Encoder = self.idle.take() or self.new_encoder()
        result = work(encoder, *arguments)
        self.idle.put(encoder)
        return result

    def share_cache(self, others: Iterable["Pipeline"]) -> None:
        """Take the cache of one that differs only in `front`, and so gives words the same ids."""
        for other in others:
            if replace(other, front=self.front) == self:
                self.cache = other.cache

    def new_encoder(self) -> Encoder:
        words = Pieces()
        rest = chain(self.back, words)
        back = chain(self.refining, rest)
        cache = WordCache(
            self.cache, self.model, back, rest, self.refined_kinds, words, self.with_offsets
        )
        start_matters = any(isinstance(s, PrefixStage) and s.only_at_start for s in self.back)
        end = Words(self.split.step() if self.split else None, cache, start_matters)
        return Encoder(chain(self.front, end), end, self.template, self.id_objects)


def plan(definition: Definition, allowed: frozenset[str], with_offsets: bool) -> Pipeline:
    """Of the tokens that need permission, a text can make those that are `allowed`."""
    front, back = _around_added_tokens(definition, definition.guarded - allowed)
    model = definition.model.byte_kernel(with_offsets) if back[-1:] == [ByteLevelStage()] else None
    if model is not None:
        back.pop()
    while back and not isinstance(back[0], SplitStage):
        if len(back) == 1 and isinstance(back[0], MarkSpacesStage):
            break  # Words are shorter to cache with a space than with its marker.
        front.append(back.pop(0))
    if len(back) == 1 and isinstance(back[0], SplitStage):
        back = list(back[0].cached_as or back)

    splits: list[Any] = list(takewhile(lambda stage: isinstance(stage, SplitStage), back))
    split, joined = _one_pass(splits) if splits else (None, 0)
    # Whole phrases seldom recur, so splits that leave them go before the cache.
    while split and any(map(_finds_words, splits[joined:])) and not _finds_words(split):
        front.append(back.pop(0))
        del splits[0]
        split, joined = _one_pass(splits)
    refining, back = back[1:joined], back[joined:]
    if not (split or model) and (pattern := definition.word_pattern(space_marker(front + back))):
        split = SplitStage((pattern,), well_formed=True)
    return Pipeline(
        front,
        split,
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
    last = next(
        (stage for stage in reversed(stages) if not isinstance(stage, AddedTokenStage)), None
    )
    return last.marker if isinstance(last, MarkSpacesStage) else " "


def _finds_words(split: SplitStage) -> bool:
    return len(split.scanner.scan("one two three")) >= 3


def _around_added_tokens(
    definition: Definition, forbidden: frozenset[str]
) -> tuple[list[Stage], list[Stage]]:
    """The stages up to the last search for added tokens, and those after it."""
    normalizing, splitting = list(definition.normalizers), list(definition.pre_tokenizers)
    last = normalizing[-1] if normalizing else None
    after_normalizing = finders(definition.normalized_tokens, forbidden)
    if isinstance(last, MarkSpacesStage):
        first = splitting[0] if splitting and last.marker != " " else None
        if isinstance(first, SplitStage) and first.patterns == (" ",) and first.keep_gaps:
            del splitting[0]  # Gemma splits at spaces when none is left.
        ignores_spaces = not any(
            " " in spelling
            or last.marker in spelling
            or token.lstrip
            or token.rstrip
            or token.single_word
            for spelling, token in definition.normalized_tokens.items()
        )
        if ignores_spaces or not after_normalizing:
            splitting.insert(0, normalizing.pop())
    return [*finders(definition.raw_tokens, forbidden), *normalizing, *after_normalizing], splitting


def _one_pass(splits: list[SplitStage]) -> tuple[SplitStage, int]:
    """One split that does the work of as many of these as it can, and their number.

    Those that isolate runs of one set can go first in a scanner whose later rules stop at that set.
    Only the runs themselves, which are few, are then left for the later splits to refine.
    """
    if len(splits) > 1 and (split := _numbers_in_groups(*splits[:2])):
        return split, 2
    first = splits[0]
    if first.digit_groups and first.digit_groups.matched == EVERY_GROUP:
        splits = [replace(first, digit_groups=None), *splits[1:]]  # It isolates runs all the same.
    rules = [first.patterns[0]]
    barriers: list[str] = []
    for earlier, later in pairwise(splits):
        isolating = all(stage == SplitStage(stage.patterns[:1]) for stage in (earlier, later))
        if not (isolating and (members := patterns.run_of(earlier.patterns[0]))):
            break
        barriers.append(members)
        if not (rule := patterns.stopped_by(later.patterns[0], "|".join(barriers))):
            break
        rules.append(rule)
    return (first if len(rules) == 1 else replace(first, patterns=tuple(rules))), len(rules)


def _numbers_in_groups(earlier: SplitStage, later: SplitStage) -> SplitStage | None:
    """SuperBPE's two splits as one: the first isolates numbers, and the second groups their digits.

    Long numbers seldom recur, so they are cut before the cache. One with a numeral that is no
    digit, such as 10², is left to be refined.
    """
    groups, numeral = later.digit_groups, patterns.run_of(earlier.patterns[0])
    if not (groups and numeral and earlier == SplitStage((f"{numeral}+",))):
        return None
    digit, others = groups.digit, later.patterns[1:]
    words = patterns.stopped_by("|".join(others), numeral)
    plain = later == SplitStage((f"{digit}+", *others), digit_groups=groups)
    if not plain or words is None or not is_subset(digit, numeral):
        return None
    rules = f"{digit}*(?!{digit}){numeral}+", f"{digit}+", *filter(None, [words])
    return SplitStage(rules, digit_groups=groups._replace(matched=EVERY_GROUP, kind=1))
