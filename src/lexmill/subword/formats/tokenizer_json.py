"""Brings the generations of tokenizer.json to one shape: that which tokenizers 0.2x writes."""

from typing import Any

from lexmill.subword.errors import unsupported
from lexmill.subword.formats.shapes import require
from lexmill.subword.patterns.dialects import to_oniguruma

_BYTES = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": False}


def standardized(spec: dict[str, Any]) -> dict[str, Any]:
    version = spec.get("version", "1.0")
    if version not in ("1.0", "2.0"):
        raise unsupported(f"version {version!r} of tokenizer.json")
    model = spec["model"]
    if "type" not in model:
        spec = {**spec, "model": {"type": _model_type(model), **model}}
    return _from_second_version(spec) if version == "2.0" else spec


def _model_type(model: dict[str, Any]) -> str:
    if "merges" in model:
        return "BPE"
    if isinstance(model["vocab"], list):
        return "Unigram"
    return "WordPiece" if "max_input_chars_per_word" in model else "WordLevel"


def _from_second_version(spec: dict[str, Any]) -> dict[str, Any]:
    model = dict(spec["model"])
    cuts = _cuts(spec.get("pre_tokenizer"))
    if marking := spec.get("piece_normalizer"):
        cuts = _marked(marking, cuts)
    if model.pop("byte_level", False):
        cuts.append(_BYTES)
    return {
        **spec,
        "version": "1.0",
        "piece_normalizer": None,
        "normalizer": _old_patterns(spec.get("normalizer")),
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": _old_patterns(cuts)},
        "post_processor": _template(spec.get("post_processor")),
        "decoder": _old_patterns(spec.get("decoder")),
        "model": model,
    }


def _cuts(spec: dict[str, Any] | None) -> list[dict[str, Any]]:
    if spec is None:
        return []
    if spec["type"] == "Sequence":
        return [cut for part in spec["pretokenizers"] for cut in _cuts(part)]
    return [{"behavior": "Isolated", "invert": False, **spec} if spec["type"] == "Split" else spec]


def _marked(spec: dict[str, Any], cuts: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The cuts, with the piece normalizer folded in."""
    if spec["type"] == "PrefixSpace":
        spec = {"type": "Metaspace", "replacement": " ", "prepend": "always"}
    if spec["type"] != "Metaspace":
        raise unsupported(f"the piece normalizer {spec['type']!r}")
    marker = spec["replacement"]
    at_marker = {"type": "Split", "pattern": {"String": marker}, "behavior": "MergedWithNext"}
    split = cuts[:1] == [{**at_marker, "invert": False}]
    metaspace = {"type": "Metaspace", "replacement": marker, "prepend_scheme": spec["prepend"]}
    parts = [{**metaspace, "split": split}, *cuts[split:]]
    if spec.get("whitespace_match", "only_space") == "only_space":
        return parts
    if spec["whitespace_match"] == "any_unicode" and split and spec["prepend"] == "always":
        return [{"type": "WhitespaceSplit"}, *parts]
    raise unsupported(f"the piece normalizer {spec}")


def _old_patterns(value: Any) -> Any:
    """A copy in which each regular expression is a string in Oniguruma's syntax."""
    if isinstance(value, list):
        return list(map(_old_patterns, value))
    if not isinstance(value, dict):
        return value
    if not isinstance(pattern := value.get("Regex"), dict):
        return {key: _old_patterns(part) for key, part in value.items()}
    require("a pattern", pattern, "syntax pattern")
    if pattern["syntax"] not in ("oniguruma", "fancy_regex"):
        raise unsupported(f"the pattern syntax {pattern['syntax']!r}")
    source = pattern["pattern"]
    return {"Regex": source if pattern["syntax"] == "oniguruma" else to_oniguruma(source)}


def _template(spec: dict[str, Any] | None) -> dict[str, Any] | None:
    if not spec or spec["type"] != "TemplateProcessing" or "special_tokens" in spec:
        return spec
    specials: dict[str, Any] = {}

    def part(entry: dict[str, Any]) -> dict[str, Any]:
        type_id = entry.get("type_id", 0)
        if "seq" in entry:
            return {"Sequence": {"id": entry["seq"], "type_id": type_id}}
        require("a template's part", entry, "ids")
        name = " ".join(map(str, entry["ids"]))
        specials[name] = {"id": name, "ids": entry["ids"], "tokens": name.split()}
        return {"SpecialToken": {"id": name, "type_id": type_id}}

    single, pair = (list(map(part, spec[name])) for name in ("single", "pair"))
    return {"type": spec["type"], "single": single, "pair": pair, "special_tokens": specials}
