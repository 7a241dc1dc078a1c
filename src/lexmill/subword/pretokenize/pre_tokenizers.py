"""A tokenizer.json's `pre_tokenizer`: its types, and the stages that each comes down to."""

from dataclasses import replace
from typing import Any, Literal

from lexmill.scanner.compile.syntax import parse
from lexmill.scanner.compile.tree import nullable
from lexmill.subword import _constants as constants
from lexmill.subword.characters import WHITESPACE, entries, set_source, source_of
from lexmill.subword.configuration import Character, Component, Count, TextPattern
from lexmill.subword.errors import TokenizerError
from lexmill.subword.patterns.alternatives import as_rules, bare_alternatives, has_slow_part
from lexmill.subword.patterns.digit_groups import (
    DigitGroups,
    find_digit_groups,
    splits_before_groups,
)
from lexmill.subword.patterns.named import GPT2
from lexmill.subword.stages import (
    ByteLevelStage,
    MarkSpacesStage,
    PrefixStage,
    SplitStage,
    Stage,
    StripStage,
)

# What becomes of the delimiters at which a text is split.
Behavior = Literal["Isolated", "Removed", "MergedWithPrevious", "MergedWithNext", "Contiguous"]
PrependScheme = Literal["always", "first", "never"]

_JOINING = {
    "MergedWithPrevious": constants.MERGED_WITH_PREVIOUS,
    "MergedWithNext": constants.MERGED_WITH_NEXT,
    "Contiguous": constants.CONTIGUOUS,
}
_SPACE = source_of(WHITESPACE)


class PreTokenizer(Component):
    """To add one, subclass this and give it a case in `_stages`."""


class BertPreTokenizer(PreTokenizer): ...


class Whitespace(PreTokenizer): ...


class WhitespaceSplit(PreTokenizer): ...


class ByteLevel(PreTokenizer):
    add_prefix_space: bool | None
    use_regex: bool = True
    trim_offsets: bool = True  # unused here, but a file is saved with it


class Metaspace(PreTokenizer):
    replacement: Character
    prepend_scheme: PrependScheme = "always"
    add_prefix_space: bool | None = None  # in older files, False stands for "never"
    split: bool | None = None  # None is True


class Split(PreTokenizer):
    pattern: TextPattern
    behavior: Behavior
    invert: bool = False


class CharDelimiterSplit(PreTokenizer):
    delimiter: Character


class Punctuation(PreTokenizer):
    behavior: Behavior = "Isolated"


class Digits(PreTokenizer):
    individual_digits: bool


class FixedLength(PreTokenizer):
    length: Count = 5


def pre_tokenizer_stages(content: dict[str, Any] | None) -> list[Stage]:
    match steps := PreTokenizer.read_all(content, "pre-tokenizer", "pretokenizers"):
        case [WhitespaceSplit(), Metaspace(marker, split=True | None) as last] if (
            marker not in WHITESPACE
        ):
            # T5's two splits are made as one, which leaves no space to be marked.
            letter = f"[^{_SPACE}{source_of(marker)}]"
            split = SplitStage((f"[{source_of(marker)}]{letter}*|{letter}+",), keep_gaps=False)
            return [split, *(stage for stage in _metaspace(last) if isinstance(stage, PrefixStage))]
    return [stage for step in steps for stage in _stages(step)]


def _stages(pre_tokenizer: PreTokenizer) -> list[Stage]:
    match pre_tokenizer:
        case ByteLevel(add_prefix_space, use_regex):
            prefix: list[Stage] = [PrefixStage(" ", " ")] if add_prefix_space else []
            split: list[Stage] = [SplitStage((GPT2,))] if use_regex else []
            return [*prefix, *split, ByteLevelStage()]
        case Metaspace():
            return _metaspace(pre_tokenizer)
        case Split(pattern, behavior, invert):
            return [_split(pattern.source(), behavior, invert)]
        case BertPreTokenizer():
            marks = set_source(entries("punctuation"))
            patterns = f"[^{_SPACE}{marks}]+|[{marks}]", f"[{_SPACE}]+"
            # A space that is cached with the word after it halves the spans to be read.
            spaced = SplitStage((f" ?(?:{patterns[0]})|{patterns[1]}",), well_formed=True)
            cached_as = spaced, StripStage(WHITESPACE, "")
            return [SplitStage(patterns, skip=(1,), well_formed=True, cached_as=cached_as)]
        case Whitespace():
            return [SplitStage((r"\w+|[^\w\s]+",), keep_gaps=False)]
        case WhitespaceSplit():
            return [SplitStage((f"[^{_SPACE}]+",), keep_gaps=False)]
        case CharDelimiterSplit(delimiter):
            return [_split(f"[{source_of(delimiter)}]", "Removed")]
        case Punctuation(behavior):
            return [_split(f"[{set_source(entries('punctuation'))}]", behavior)]
        case Digits(individual):
            return [SplitStage((r"\p{N}" if individual else r"\p{N}+",))]
        case FixedLength(length):
            return [SplitStage((f"(?s:.){{1,{length}}}",))]
    raise NotImplementedError(pre_tokenizer)


def _metaspace(step: Metaspace) -> list[Stage]:
    """Spaces are marked last, so that the cache sees words with one byte for them, not three."""
    marker, scheme = step.replacement, step.prepend_scheme
    stages: list[Stage] = []
    if scheme != "never" and step.add_prefix_space is not False:
        stages.append(PrefixStage(marker, " " + marker, only_at_start=scheme == "first"))
    if step.split is not False:
        space = source_of(" " + marker)
        stages.append(SplitStage((f"[{space}][^{space}]*|[^{space}]+",)))
    return stages if marker == " " else [*stages, MarkSpacesStage(marker)]


def _split(pattern: str, behavior: Behavior, invert: bool = False) -> SplitStage:
    isolated = behavior == "Isolated"
    if isolated and not pattern:
        pattern = "(?s:.)"  # The empty pattern matches between any two characters.
    rules, groups = _rules(pattern, isolated)
    stage = SplitStage(rules, digit_groups=groups)
    if behavior == "Removed":
        return replace(stage, skip=() if invert else (*range(len(rules)),), keep_gaps=not invert)
    return stage if isolated else replace(stage, behavior=_JOINING[behavior], inverted=invert)


def _rules(pattern: str, isolated: bool) -> tuple[tuple[str, ...], DigitGroups | None]:
    """Rules that leave as little of the pattern as they can to the `regex` package."""
    if not has_slow_part(pattern):
        return (pattern,), None
    alternatives = bare_alternatives(pattern)
    if found := find_digit_groups(alternatives):
        run, groups, others = found
        # The kernel does not tell unmatched digits from matched ones, as other behaviors would.
        if isolated or groups.matched == constants.EVERY_GROUP:
            return (run, *as_rules(others)), groups
    if any(map(splits_before_groups, alternatives)):
        raise TokenizerError(
            "a look-ahead that groups digits works only with the behavior Isolated, and where no "
            "other alternative can begin with a digit; give it a Split of its own"
        )
    if any(nullable(parse(alternative)) for alternative in alternatives):
        return (pattern,), None  # The scanner judges such a pattern as a whole.
    return as_rules(alternatives), None
