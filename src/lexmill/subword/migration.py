"""Brings the tokenizer inside a file of 0.1.0 up to date, so that it gives the ids that it gave."""

from typing import Any

from lexmill.subword.added import guarded_spellings
from lexmill.subword.dialects import read_pattern, to_oniguruma


def migrated(spec: dict[str, Any]) -> dict[str, Any]:
    spec = {**spec, "pre_tokenizer": _respelled(spec.get("pre_tokenizer"))}
    # A token such as <|user|> needed no permission unless it was marked as special.
    plain = {**spec, "model": {**spec["model"], "plain_role_tokens": True}}
    return spec if guarded_spellings(plain) == guarded_spellings(spec) else plain


def _respelled(value: Any) -> Any:
    r"""A pattern such as \pL was stored as its author wrote it, not as Oniguruma needs it."""
    if isinstance(value, list):
        return list(map(_respelled, value))
    if not isinstance(value, dict):
        return value
    if not isinstance(value.get("Regex"), str):
        return {key: _respelled(part) for key, part in value.items()}
    try:
        read_pattern(value)
    except ValueError:
        return {"Regex": to_oniguruma(value["Regex"])}
    return value
