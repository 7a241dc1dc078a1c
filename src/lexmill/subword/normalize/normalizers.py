"""A tokenizer.json's `normalizer`, as stages."""

import base64
import functools
from typing import Any

from lexmill.subword.characters import WHITESPACE
from lexmill.subword.errors import unsupported
from lexmill.subword.normalize import character_rules as rules
from lexmill.subword.patterns.dialects import read_pattern
from lexmill.subword.stages import (
    Mapped,
    MarkedSpaces,
    Prefixed,
    Replaced,
    SpelledBytes,
    Stage,
    Stripped,
)

# How a tokenizer.json says what sentencepiece trims from a text.
OUTER_SPACES = {"Regex": r"\A +|[ ▁]+\z"}
TEXT_START = [r"\A", "(?<!\n)^", r"(?<!\n)^"]

# A rule remembers what it was asked, so tokenizers share it.
_rule = functools.cache(lambda kind, *options: kind(*options))


def normalizer_stages(spec: dict[str, Any] | None) -> list[Stage]:
    if spec is None:
        return []
    match kind := spec["type"]:
        case "Sequence":
            return [stage for part in spec["normalizers"] for stage in normalizer_stages(part)]
        case "NFC" | "NFD" | "NFKC" | "NFKD":
            return [Mapped(_rule(rules.NormalForm, kind))]
        case "Lowercase" | "StripAccents" | "Nmt":
            return [Mapped(_rule(getattr(rules, kind)))]
        case "BertNormalizer":
            lower, strip = spec["lowercase"], spec.get("strip_accents")
            options = (
                spec["clean_text"],
                spec["handle_chinese_chars"],
                lower if strip is None else strip,
            )
            return [Mapped(_rule(rules.Bert, *map(bool, (*options, lower))))]
        case "Precompiled":
            return _precompiled(spec)
        case "Replace":
            return [_replacement(spec["pattern"], spec["content"])]
        case "Prepend":
            return [Prefixed(spec["prepend"])]
        case "Strip":
            return [Stripped(WHITESPACE * spec["strip_left"], WHITESPACE * spec["strip_right"])]
        case "ByteLevel":
            return [SpelledBytes()]
    raise unsupported(f"the normalizer {kind!r}")


def _precompiled(spec: dict[str, Any]) -> list[Stage]:
    from lexmill.subword.normalize.precompiled import charsmap_rule

    blob = base64.b64decode(spec["precompiled_charsmap"] or "", validate=True)
    protected = tuple(spec["sentencepiece"]["protected"]) if "sentencepiece" in spec else None
    return [Mapped(charsmap_rule(blob, protected))] if blob else []


def _replacement(pattern: dict[str, Any], content: str) -> Stage:
    if pattern == {"String": " "} and len(content) == 1:
        return MarkedSpaces(content)
    if pattern.get("Regex") in TEXT_START:
        return Prefixed(content)
    if pattern == OUTER_SPACES and not content:
        return Stripped(" ", " ▁")
    return Replaced(read_pattern(pattern), content)
