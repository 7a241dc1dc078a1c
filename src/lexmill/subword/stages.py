"""Stages: the plain, immutable descriptions that normalizers and pre-tokenizers come down to.

A stage says what to do, and threads share it. Its `step()` makes the compiled `Step` of `_steps.py`
that does it, which holds buffers and so belongs to one thread.
"""

import functools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Protocol

from lexmill.core.threads import cached_property
from lexmill.scanner import Scanner
from lexmill.subword import _constants as constants
from lexmill.subword._steps import Pieces, Step
from lexmill.subword.characters import BYTE_CHARACTERS, flags_of
from lexmill.subword.errors import TokenizerError
from lexmill.subword.normalize import _rewrites as rewrites
from lexmill.subword.normalize._character_map import CharacterMap, CharacterTable
from lexmill.subword.normalize.character_rules import Rule
from lexmill.subword.patterns.digit_groups import DigitGroups
from lexmill.subword.pretokenize._digit_split import DigitSplit
from lexmill.subword.pretokenize._split import Split

MOST_GROWTH = 1000


class Stage(Protocol):
    def step(self) -> Step: ...


def chain(stages: Iterable[Stage], end: Step) -> Step:
    """New steps that lead to `end`; returns the first."""
    for stage in reversed(list(stages)):
        step = stage.step()
        step.lead_to(end)
        end = step
    return end


def run(stages: Iterable[Stage], texts: Iterable[str]) -> Iterator[list[str]]:
    """The pieces that the stages make of each text."""
    pieces = Pieces()
    first = chain(stages, pieces)
    for text in texts:
        first.feed_text(text)
        yield pieces.drain()


@functools.lru_cache(maxsize=32)
def _scanner(
    patterns: tuple[str, ...], skip: tuple[int, ...], keep_gaps: bool, well_formed: bool = False
) -> Scanner:
    return Scanner(patterns, match="first", skip=skip, keep_gaps=keep_gaps, well_formed=well_formed)


@dataclass(frozen=True)
class SplitStage:
    """Splits at the matches of `patterns`; see `Scanner` and the kernel `Split` for the rest."""

    patterns: tuple[str, ...]
    skip: tuple[int, ...] = ()
    keep_gaps: bool = True
    behavior: int = constants.AS_SCANNED
    inverted: bool = False
    digit_groups: DigitGroups | None = None  # into which one pattern's matches are cut
    well_formed: bool = field(default=False, compare=False)
    cached_as: tuple[Stage, ...] = ()  # stages that give the same, sooner, around a word cache

    @property
    def scanner(self) -> Scanner:
        return _scanner(self.patterns, self.skip, self.keep_gaps, self.well_formed)

    def step(self) -> Split:
        arguments = self.scanner.tables, self.behavior, self.inverted
        if groups := self.digit_groups:
            return DigitSplit(*arguments, groups.kind, groups.size, groups.matched)
        return Split(*arguments)


@dataclass(frozen=True)
class MapStage:
    """Rewrites each character by a rule, such as NFC or lower-casing."""

    rule: Rule

    def step(self) -> Step:
        return CharacterMap(self._table)

    @cached_property
    def _table(self) -> CharacterTable:
        return CharacterTable(self.rule)


@dataclass(frozen=True)
class ReplaceStage:
    pattern: str
    content: str

    @property
    def scanner(self) -> Scanner:
        return _scanner((self.pattern,), (), False)

    def step(self) -> Step:
        return rewrites.Replace(self.scanner.tables, self.content)


@dataclass(frozen=True)
class PrefixStage:
    """Puts `prefix` before each piece that begins with no character of `unless`."""

    prefix: str
    unless: str = ""
    only_at_start: bool = False

    def step(self) -> Step:
        return rewrites.Prefix(self.prefix, flags_of(self.unless), self.only_at_start)


@dataclass(frozen=True)
class StripStage:
    """Takes the characters of `left` off the start of each piece, and of `right` off its end."""

    left: str
    right: str

    def step(self) -> Step:
        return rewrites.Strip(flags_of(self.left), flags_of(self.right))


@dataclass(frozen=True)
class MarkSpacesStage:
    """Writes each space as `marker`, which is one character."""

    marker: str

    def step(self) -> Step:
        spellings = [bytes([byte]) for byte in range(256)]
        spellings[ord(" ")] = self.marker.encode()
        return rewrites.ByteMap(spellings)


@dataclass(frozen=True)
class ByteLevelStage:
    """Writes each byte as its character in the byte-level alphabet."""

    def step(self) -> Step:
        return rewrites.ByteMap([character.encode() for character in BYTE_CHARACTERS])


def check_growth(stages: Iterable[Stage]) -> None:
    """Refuse stages that lengthen each other's output, until a short text fills the memory."""
    growths: dict[str, int] = {}  # by the text that a stage writes
    overall = 1
    for stage in stages:
        if isinstance(stage, ReplaceStage):
            fed = [growth for text, growth in growths.items() if len(stage.scanner.scan(text))]
            growths[stage.content] = max(fed, default=1) * len(stage.content)
        elif isinstance(stage, PrefixStage):
            growths[stage.prefix] = len(stage.prefix)
        elif isinstance(stage, ByteLevelStage):
            overall *= 2
        if overall * max(growths.values(), default=1) > MOST_GROWTH:
            raise TokenizerError(
                f"its steps could make a text over {MOST_GROWTH:,} times as long; "
                "remove those that feed each other"
            )
