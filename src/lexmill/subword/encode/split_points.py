"""Finds the places at which a huge text can be split without changing its tokens.

A split point is proved from a short window of text around it, whatever lies beyond. The window is
taken through the tokenizer's stages in turn. Each stage must treat the two sides independently, and
passes on only the part of its output that no text outside the window could change:

- A search for added tokens keeps what no token can cover, and gives up if one touches the place.
- A normalizer needs a boundary between combining sequences there, and a replacement one between
  matches. They keep what lies between the outermost such boundaries.
- A pre-tokenizer's DFA must, from every state, take the next character as it takes the end of the
  text, and start on it as it does at the beginning. If a word then ends at the place, the proof is
  complete, since later stages and the model see one word at a time.

Take NFKC and GPT-2's pattern, and the window `the ﬁle| is 12`. NFKC makes it `he file| is 1`: the
outer characters go, since marks beyond them could combine with them. After `e` the DFA is in a word
or a contraction, and a space ends either just as the end of the text does. So this is a split
point. In `a |b` the DFA reads on. In `a\\n\\n|b` it does not, but `\\s+(?!\\S)` accepts both line
ends only where no `b` follows. Neither is a split point, and with `\\p{N}{1,3}` nor is `123|456`.

Whatever cannot be proved is not split: a stage that is unknown here, a pattern that needs
backtracking, or a model that sees the text whole, as sentencepiece's Unigram does when it rounds
one running sum. Trying the tokenizer on the window would pass that model, and be wrong.
"""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import chain, groupby, islice
from typing import TypeAlias

import regex

from lexmill.core.errors import InputError
from lexmill.core.threads import cached_property
from lexmill.scanner import Scanner
from lexmill.scanner.run._boundaries import is_analyzable, is_boundary, may_join_gaps
from lexmill.subword._constants import AS_SCANNED, EVERY_GROUP, STARTER
from lexmill.subword.characters import WHITESPACE
from lexmill.subword.normalize.character_rules import Rule
from lexmill.subword.pretokenize.added_tokens import AddedTokenStage
from lexmill.subword.stages import (
    ByteLevelStage,
    MapStage,
    MarkSpacesStage,
    PrefixStage,
    ReplaceStage,
    SplitStage,
    Stage,
    StripStage,
    run,
)

# The text before a place and after it. With either side empty, nothing is known.
Window: TypeAlias = tuple[str, str]
UNKNOWN: Window = ("", "")
SPLITTING = SplitStage, Scanner

CONTEXT = 16
# A narrower window proves as much if it lasts through the stages, and is quicker to normalize.
WIDTHS = 2, 4, CONTEXT
# A few places of each kind are tried in each stretch, so a text that has none costs little.
# The first stretch is short, so that a place is found near where it is wanted.
FIRST_STRETCH = 1 << 10
STRETCH = 1 << 16
MOST_TRIES = 8
# The places are the two ends of each match, and the likeliest kind comes first.
CANDIDATES = [r" (?<=\S )(?=\S)", r"\s+", r"[\p{L}\p{M}]+|\p{N}+", r"(?s:.)"]
_compiled = cache(regex.compile)
_find_surrogate = re.compile("[\ud800-\udfff]").search


class Fragment(str):
    """The text between two split points of a longer one.

    A tokenizer may add to the start of a text or strip it. So a fragment's tokens are those of
    `lead + fragment`, less those of `lead` alone, which is the window's left side or else empty.
    """

    lead: str
    is_first: bool
    is_last: bool


class SplitPoints:
    """Those of a text that goes through these stages; a bare scanner stands for a `SplitStage`."""

    def __init__(self, stages: Sequence[Stage | Scanner]) -> None:
        self._stages = stages

    def fragments(
        self, blocks: Iterable[str], size: int, limit: int | None = None
    ) -> Iterator[str]:
        """The blocks' text: whole, or as `Fragment`s of at least `size` characters but the last.

        More than `limit` characters without a split point are an error.
        """
        held: list[str] = []
        length = 0
        lead = None
        for block in blocks:
            start = 0
            while place := self.find(block, start + size - length):
                yield _fragment([*held, block[start:place]], lead, is_last=False)
                # The proof of this split point needs its window whole, in the next fragment.
                held, length, start, size = [], 0, place, max(size, self._context)
                lead = block[place - self._context : place] if self._start_matters else ""
            held.append(block[start:])
            length += len(held[-1])
            if limit and length > limit:
                raise InputError(
                    f"the text goes on for over {limit:,} characters with no place where a split "
                    "is sure to keep this tokenizer's ids. Read it with --per paragraph or --per "
                    "line, or use the model's tokenizer.json in place of a .model file."
                )
        yield "".join(held) if lead is None else _fragment(held, lead, is_last=True)

    def holds(self, text: str, place: int) -> bool:
        """Whether this is a split point of every text that has this one within it."""
        context = self._context
        if not context <= place <= len(text) - context:
            return False
        # The halves of a surrogate pair may be read as one character.
        if _find_surrogate(text, place - context, place + context):
            return False
        for width in WIDTHS:
            width += context - CONTEXT  # Added tokens take their share.
            proved = self._proves(text[place - width : place], text[place : place + width])
            if proved is not None:
                return proved
        return False

    @cached_property
    def may_exist(self) -> bool:
        """False if no text has a split point."""
        scanners = (_scanner(stage) for stage in self._stages if isinstance(stage, SPLITTING))
        return any(is_analyzable(scanner.tables) for scanner in scanners)

    def _proves(self, left: str, right: str) -> bool | None:
        """None if nothing is left of the window, so that a wider one may do."""
        for stage in self._stages:
            if isinstance(stage, SPLITTING):
                scanner = _scanner(stage)
                pair = scanner.tables, left[-1], right[0]
                if not is_boundary(*pair):
                    return False
                if not (_may_join_spans(stage, left[-1] + right[0]) or may_join_gaps(*pair)):
                    return True
                left, right = _within_gap(scanner, left, right)
            elif window := _rewritten(stage, left, right):
                left, right = window
            else:
                return False
            if not (left and right):
                return None
        return False

    def find(self, text: str, start: int, reach: int = sys.maxsize) -> int | None:
        """One from `start` on. No stretch is searched that begins more than `reach` after it."""
        if start >= len(text) or not self.may_exist:
            return None
        at, stretch = max(start, self._context), FIRST_STRETCH
        while at < len(text) - self._context and at - max(start, self._context) <= reach:
            for pattern in CANDIDATES:
                matches = _compiled(pattern).finditer(text, at, at + stretch)
                ends = chain.from_iterable(map(regex.Match.span, matches))
                for place, _ in islice(groupby(ends), MOST_TRIES):
                    if self.holds(text, place):
                        return place
            at, stretch = at + stretch, min(16 * stretch, STRETCH)
        return None

    @cached_property
    def _context(self) -> int:
        searches = (stage for stage in self._stages if isinstance(stage, AddedTokenStage))
        return CONTEXT + sum(search.longest for search in searches)

    @cached_property
    def _start_matters(self) -> bool:
        return any(isinstance(stage, PrefixStage | StripStage) for stage in self._stages)


def _scanner(stage: SplitStage | Scanner) -> Scanner:
    return stage.scanner if isinstance(stage, SplitStage) else stage


def _may_join_spans(stage: SplitStage | Scanner, pair: str) -> bool:
    """Whether the stage may make one word of the scanner's spans that meet in these characters."""
    if isinstance(stage, Scanner):
        return False
    groups = stage.digit_groups
    unmatched_digit = groups and groups.matched != EVERY_GROUP and regex.search(groups.digit, pair)
    return stage.behavior != AS_SCANNED or bool(unmatched_digit)


def _rewritten(stage: Stage, left: str, right: str) -> Window | None:
    """What is sure to stand around the place after a stage, or None if that may join the sides."""
    match stage:
        case AddedTokenStage():
            return _clear_of(stage, left, right)
        case PrefixStage():
            return left, right
        case StripStage():
            if left[-1] in stage.right:
                return None
            return left.lstrip(stage.left), right.rstrip(stage.right)
        case MapStage(rule):
            sides = _between(partial(_ends_sequence, rule), left, right)
            return sides and (_mapped(rule, sides[0]), _mapped(rule, sides[1]))
        case ReplaceStage():
            if not (sides := _between(partial(is_boundary, stage.scanner.tables), left, right)):
                return None
            left, right = sides
        case MarkSpacesStage() | ByteLevelStage():
            pass
        case _:
            return None
    left, right = map("".join, run([stage], [left, right]))
    return left, right


def _clear_of(search: AddedTokenStage, left: str, right: str) -> Window | None:
    """What no added token can take, be it one that lies partly outside the window."""
    text, place = left + right, len(left)
    reach = search.longest - 1
    start, end = reach, len(text) - reach
    for token in search.spelled_in(text):
        if token in left[-len(token) :] + right[: len(token)]:
            return None
        start = max(start, left.rfind(token) + len(token) if token in left else 0)
        end = min(end, place + right.find(token) if token in right else end)
    # A token may take the white space beside it.
    return left[start:].lstrip(WHITESPACE), right[: max(end - place, 0)].rstrip(WHITESPACE)


def _mapped(rule: Rule, text: str) -> str:
    """A combining sequence at a time, since the rule remembers those."""
    data, start = b"", 0
    for end in range(1, len(text) + 1):
        if end == len(text) or _ends_sequence(rule, text[end - 1], text[end]):
            for character, _ in rule.cluster(text[start:end].encode()):
                data += character
            start = end
    return data.decode()


def _ends_sequence(rule: Rule, last: str, first: str) -> bool:
    """The test by which the kernel `CharacterMap` maps two characters apart."""
    return rule.character(ord(first))[1] >= max(STARTER, rule.character(ord(last))[2])


def _between(is_bound: Callable[[str, str], bool], left: str, right: str) -> Window | None:
    """The window up to its outermost boundaries, if the place itself is one."""
    if not is_bound(left[-1], right[0]):
        return None
    start, end = 1, len(right) - 1
    while start < len(left) and not is_bound(left[start - 1], left[start]):
        start += 1
    while end and not is_bound(right[end - 1], right[end]):
        end -= 1
    return left[start:], right[:end]


def _within_gap(scanner: Scanner, left: str, right: str) -> Window:
    """The unmatched text around the place, which a later stage may yet split."""
    left, right = _between(partial(is_boundary, scanner.tables), left, right) or UNKNOWN
    spans = scanner.scan(left + right)
    for start, end in zip(spans.starts.tolist(), spans.ends.tolist(), strict=True):
        if start < len(left) < end:
            return left[start:], right[: end - len(left)]
    return UNKNOWN


def _fragment(pieces: list[str], lead: str | None, is_last: bool) -> Fragment:
    fragment = Fragment("".join(pieces))
    fragment.lead, fragment.is_first, fragment.is_last = lead or "", lead is None, is_last
    return fragment
