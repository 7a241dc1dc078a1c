"""Brings the generations of tokenizer.json to one form: that which tokenizers 0.2x writes."""

from collections.abc import Callable
from typing import Any

import msgspec

from lexmill.subword.configuration import Character, Count, Id, convert, flattened
from lexmill.subword.errors import TokenizerError, reading, unsupported
from lexmill.subword.formats.parts import BYTE_LEVEL, sequence
from lexmill.subword.patterns.dialects import to_oniguruma


class _PieceNormalizer(msgspec.Struct):
    """Version 2.0 marks spaces with this, where 1.0 has the pre-tokenizer Metaspace."""

    type: str
    replacement: Character | None = None
    prepend: str | None = None
    whitespace_match: str = "only_space"


class _Regex(msgspec.Struct):
    syntax: str
    pattern: str


class _Entry(msgspec.Struct):
    """In a template of version 2.0: the text `seq`, or else fixed `ids`."""

    seq: str | None = None
    ids: list[Id] | None = None
    type_id: Count = 0


def standardized(spec: dict[str, Any]) -> dict[str, Any]:
    version = spec.get("version", "1.0")
    if version not in ("1.0", "2.0"):
        raise unsupported(f"version {version!r} of tokenizer.json")
    model = spec["model"]
    if "type" not in model:
        spec = {**spec, "model": {"type": _model_type(model), **model}}
    with reading("tokenizer"):
        return _from_second_version(spec) if version == "2.0" else spec


def with_patterns(
    spec: dict[str, Any], change: Callable[[Any], str], kind: type = str
) -> dict[str, Any]:
    """A tokenizer.json in which each "Regex" of this `kind` has gone through `change`."""

    def changed(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(changed, value))
        if not isinstance(value, dict):
            return value
        if isinstance(value.get("Regex"), kind):
            return {"Regex": change(value["Regex"])}
        return {key: changed(part) for key, part in value.items()}

    parts = spec.keys() & {"normalizer", "pre_tokenizer", "decoder"}
    return spec | {part: changed(spec[part]) for part in parts}


def _model_type(model: dict[str, Any]) -> str:
    if "merges" in model:
        return "BPE"
    if isinstance(model.get("vocab"), list):
        return "Unigram"
    return "WordPiece" if "max_input_chars_per_word" in model else "WordLevel"


def _from_second_version(spec: dict[str, Any]) -> dict[str, Any]:
    model = dict(spec["model"])
    with reading("pre_tokenizer"):
        steps = [
            {"behavior": "Isolated", "invert": False, **step} if step["type"] == "Split" else step
            for _, step in flattened(spec.get("pre_tokenizer"), "pretokenizers")
        ]
    if (marking := spec.get("piece_normalizer")) is not None:
        steps = _with_metaspace(convert("piece_normalizer", marking, _PieceNormalizer), steps)
    if model.pop("byte_level", False):
        steps.append(BYTE_LEVEL)
    changes = {
        "version": "1.0",
        "piece_normalizer": None,
        "pre_tokenizer": sequence("pretokenizers", steps),
        "post_processor": _template(spec.get("post_processor")),
        "model": model,
    }
    return with_patterns(spec | changes, _in_oniguruma, dict)


def _with_metaspace(marking: _PieceNormalizer, steps: list[Any]) -> list[Any]:
    if marking.type == "PrefixSpace":
        marking = _PieceNormalizer("Metaspace", " ", "always")
    if marking.type == "Metaspace" and (marker := marking.replacement):
        at_marker = {"type": "Split", "pattern": {"String": marker}, "behavior": "MergedWithNext"}
        split = steps[:1] == [{**at_marker, "invert": False}]
        metaspace = {"type": "Metaspace", "replacement": marker, "prepend_scheme": marking.prepend}
        steps = [{**metaspace, "split": split}, *steps[split:]]
        if marking.whitespace_match == "only_space":
            return steps
        if marking.whitespace_match == "any_unicode" and split and marking.prepend == "always":
            return [{"type": "WhitespaceSplit"}, *steps]
    raise unsupported(f"the piece normalizer {msgspec.to_builtins(marking)}")


def _in_oniguruma(pattern: dict[str, Any]) -> str:
    match convert("Regex", pattern, _Regex):
        case _Regex("oniguruma", source):
            return source
        case _Regex("fancy_regex", source):
            return to_oniguruma(source)
    raise unsupported(f"the pattern syntax {pattern['syntax']!r}")


def _template(step: Any) -> Any:
    kind = step.get("type") if isinstance(step, dict) else None
    if kind != "TemplateProcessing" or "special_tokens" in step:
        return step
    specials: dict[str, Any] = {}

    def part(entry: _Entry) -> dict[str, Any]:
        if entry.seq is not None:
            return {"Sequence": {"id": entry.seq, "type_id": entry.type_id}}
        if entry.ids is None:
            raise TokenizerError("a part of the template has neither seq nor ids")
        name = " ".join(map(str, entry.ids))
        specials[name] = {"id": name, "ids": entry.ids, "tokens": name.split()}
        return {"SpecialToken": {"id": name, "type_id": entry.type_id}}

    rows = {
        name: list(map(part, convert(f"post_processor.{name}", step.get(name), list[_Entry])))
        for name in ("single", "pair")
    }
    return {"type": kind, **rows, "special_tokens": specials}
