"""A tokenizer.json's `normalizer`: its types, and the stages that each comes down to."""

import base64
import functools
from typing import Any

import msgspec

from lexmill.subword import stages
from lexmill.subword.characters import WHITESPACE
from lexmill.subword.configuration import Component, TextPattern
from lexmill.subword.normalize import character_rules as rules

# What sentencepiece trims from a text, as a tokenizer.json says it and as a stage.
OUTER_SPACES = r"\A +|[ ▁]+\z"
STRIP_OUTER_SPACES = stages.StripStage(" ", " ▁")
TEXT_START = [r"\A", "(?<!\n)^", r"(?<!\n)^"]


class Normalizer(Component):
    """To add one, subclass this and give it a case in `_stage`."""


class NFC(Normalizer): ...


class NFD(Normalizer): ...


class NFKC(Normalizer): ...


class NFKD(Normalizer): ...


class Lowercase(Normalizer): ...


class StripAccents(Normalizer): ...


class Nmt(Normalizer): ...


class ByteLevel(Normalizer): ...


class BertNormalizer(Normalizer):
    clean_text: bool
    handle_chinese_chars: bool
    lowercase: bool
    strip_accents: bool | None = None  # None follows `lowercase`


class Protected(msgspec.Struct):
    protected: tuple[str, ...]  # the user-defined pieces, which are not normalized


class Precompiled(Normalizer):
    precompiled_charsmap: str | None  # in Base64
    sentencepiece: Protected | None = None  # our own key, for a map from a .model file


class Replace(Normalizer):
    pattern: TextPattern
    content: str


class Prepend(Normalizer):
    prepend: str


class Strip(Normalizer):
    strip_left: bool
    strip_right: bool


def normalizer_stages(content: dict[str, Any] | None) -> list[stages.Stage]:
    normalizers = Normalizer.read_all(content, "normalizer", "normalizers")
    return list(filter(None, map(_stage, normalizers)))


def _stage(normalizer: Normalizer) -> stages.Stage | None:
    match normalizer:
        case NFC() | NFD() | NFKC() | NFKD():
            return _by_rule(rules.NormalForm, type(normalizer).__name__)
        case Lowercase():
            return _by_rule(rules.Lowercase)
        case StripAccents():
            return _by_rule(rules.StripAccents)
        case Nmt():
            return _by_rule(rules.Nmt)
        case BertNormalizer(clean, pad_ideographs, lower, strip_accents):
            strip_accents = lower if strip_accents is None else strip_accents
            return _by_rule(rules.Bert, clean, pad_ideographs, strip_accents, lower)
        case Precompiled(charsmap, own):
            from lexmill.subword.normalize.precompiled import charsmap_rule

            blob = base64.b64decode((charsmap or "").encode(), validate=True)
            protected = own.protected if own else None
            return stages.MapStage(charsmap_rule(blob, protected)) if blob else None
        case Replace(TextPattern(string=" "), content) if len(content) == 1:
            return stages.MarkSpacesStage(content)
        case Replace(TextPattern(None, regex), content) if regex in TEXT_START:
            return stages.PrefixStage(content)
        case Replace(TextPattern(None, regex), "") if regex == OUTER_SPACES:
            return STRIP_OUTER_SPACES
        case Replace(pattern, content):
            return stages.ReplaceStage(pattern.source(), content)
        case Prepend(prefix):
            return stages.PrefixStage(prefix)
        case Strip(left, right):
            return stages.StripStage(WHITESPACE * left, WHITESPACE * right)
        case ByteLevel():
            return stages.ByteLevelStage()
    raise NotImplementedError(normalizer)


@functools.cache
def _by_rule(kind: type[rules.Rule], *options: object) -> stages.MapStage:
    """A rule remembers what it was asked, so tokenizers share it."""
    return stages.MapStage(kind(*options))
