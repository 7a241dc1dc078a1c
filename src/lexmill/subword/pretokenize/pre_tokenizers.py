"""A tokenizer.json's `pre_tokenizer`, as stages."""

from typing import Any

from lexmill.subword import _constants as constants
from lexmill.subword.characters import WHITESPACE, entries, set_source, source_of
from lexmill.subword.errors import unsupported
from lexmill.subword.patterns.dialects import read_pattern
from lexmill.subword.patterns.named import GPT2
from lexmill.subword.stages import MarkedSpaces, Prefixed, SpelledBytes, SplitStage, Stage, Stripped

_JOINING = {
    "MergedWithPrevious": constants.MERGED_WITH_PREVIOUS,
    "MergedWithNext": constants.MERGED_WITH_NEXT,
    "Contiguous": constants.CONTIGUOUS,
}
_SPACE = source_of(WHITESPACE)


def pre_tokenizer_stages(spec: dict[str, Any] | None) -> list[Stage]:
    if spec is None:
        return []
    match kind := spec["type"]:
        case "Sequence":
            return _sequence(spec["pretokenizers"])
        case "ByteLevel":
            prefix: list[Stage] = [Prefixed(" ", " ")] if spec["add_prefix_space"] else []
            cut: list[Stage] = [SplitStage((GPT2,))] if spec.get("use_regex", True) else []
            return [*prefix, *cut, SpelledBytes()]
        case "Metaspace":
            return _metaspace(spec)
        case "Split":
            return [_split(read_pattern(spec["pattern"]), spec["behavior"], spec.get("invert"))]
        case "BertPreTokenizer":
            marks = set_source(entries("punctuation"))
            patterns = f"[^{_SPACE}{marks}]+|[{marks}]", f"[{_SPACE}]+"
            # A space that is cached with the word after it halves the spans to be read.
            spaced = SplitStage((f" ?(?:{patterns[0]})|{patterns[1]}",), well_formed=True)
            cached_as = spaced, Stripped(WHITESPACE, "")
            return [SplitStage(patterns, skip=(1,), well_formed=True, cached_as=cached_as)]
        case "Whitespace":
            return [SplitStage((r"\w+|[^\w\s]+",), keep_gaps=False)]
        case "WhitespaceSplit":
            return [SplitStage((f"[^{_SPACE}]+",), keep_gaps=False)]
        case "CharDelimiterSplit":
            return [_split(f"[{source_of(spec['delimiter'])}]", "Removed")]
        case "Punctuation":
            marks = set_source(entries("punctuation"))
            return [_split(f"[{marks}]", spec.get("behavior", "Isolated"))]
        case "Digits":
            return [SplitStage((r"\p{N}" if spec["individual_digits"] else r"\p{N}+",))]
        case "FixedLength":
            return [SplitStage((f"(?s:.){{1,{spec.get('length', 5)}}}",))]
    raise unsupported(f"the pre-tokenizer {kind!r}")


def _sequence(parts: list[dict[str, Any]]) -> list[Stage]:
    match parts:
        case [{"type": "WhitespaceSplit"}, {"type": "Metaspace"} as last] if (
            last.get("split") is not False
        ):
            # T5's two cuts are made as one, which leaves no space to be marked.
            if (marker := last["replacement"]) not in WHITESPACE:
                letter = f"[^{_SPACE}{source_of(marker)}]"
                cut = SplitStage((f"[{source_of(marker)}]{letter}*|{letter}+",), keep_gaps=False)
                return [cut, *(stage for stage in _metaspace(last) if isinstance(stage, Prefixed))]
    return [stage for part in parts for stage in pre_tokenizer_stages(part)]


def prepend_scheme(spec: dict[str, Any]) -> str:
    """Which pieces a Metaspace puts its marker before, however old the file."""
    if spec.get("add_prefix_space") is False:
        return "never"
    scheme = spec.get("prepend_scheme", "always")
    if scheme not in ("always", "first", "never"):
        raise unsupported(f"the prepend_scheme {scheme!r}")
    return str(scheme)


def _metaspace(spec: dict[str, Any]) -> list[Stage]:
    """Spaces are marked last, so that the cache sees words with one byte for them, not three."""
    marker = spec["replacement"]
    stages: list[Stage] = []
    if (scheme := prepend_scheme(spec)) != "never":
        stages.append(Prefixed(marker, " " + marker, only_at_start=scheme == "first"))
    if spec.get("split") is not False:
        space = source_of(" " + marker)
        stages.append(SplitStage((f"[{space}][^{space}]*|[^{space}]+",)))
    return stages if marker == " " else [*stages, MarkedSpaces(marker)]


def _split(pattern: str, behavior: str, invert: bool | None = False) -> SplitStage:
    if behavior == "Isolated":
        # The empty pattern matches between any two characters.
        return SplitStage((pattern or "(?s:.)",))
    if behavior == "Removed":
        return (
            SplitStage((pattern,), keep_gaps=False) if invert else SplitStage((pattern,), skip=(0,))
        )
    if behavior not in _JOINING:
        raise unsupported(f"the split behavior {behavior!r}")
    return SplitStage((pattern,), behavior=_JOINING[behavior], delimiter=1 if invert else 0)
