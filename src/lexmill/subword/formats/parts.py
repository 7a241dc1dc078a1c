"""Parts of a tokenizer.json that several readers make."""

from collections.abc import Iterable, Mapping
from typing import Any

from lexmill.subword.errors import TokenizerError
from lexmill.subword.patterns.dialects import to_oniguruma
from lexmill.subword.patterns.named import NAMED_PATTERNS


def special_entries(contents: Iterable[str]) -> list[dict[str, Any]]:
    return [{"content": content, "special": True} for content in contents]


def without_aliases(specials: Mapping[str, int]) -> tuple[dict[str, int], dict[str, Any]]:
    """The first name of each id, and the key of a model that maps any other name to that one."""
    names: dict[int, str] = {}
    for name, number in specials.items():
        names.setdefault(number, name)
    aliases = {name: names[n] for name, n in specials.items() if names[n] != name}
    return {name: n for n, name in names.items()}, {"aliases": aliases} if aliases else {}


def id_in(ids: Mapping[str, int], token: str) -> int:
    if token not in ids:
        raise TokenizerError(f"the frame's token {token!r} is not in the vocabulary; add it")
    return ids[token]


def framed_by(before: list[str], after: list[str], ids: Mapping[str, int]) -> dict[str, Any]:
    """A post-processor that puts the same tokens around each text."""
    return template([*before, "$A", *after], [*before, "$A", *after, *before, "$B", *after], ids)


def template(single: list[str], pair: list[str], ids: Mapping[str, int]) -> dict[str, Any]:
    """A post-processor from rows of tokens, in which `$A` and `$B` stand for the texts."""

    def part(token: str) -> dict[str, Any]:
        if token in ("$A", "$B"):
            return {"Sequence": {"id": token[1], "type_id": 0}}
        return {"SpecialToken": {"id": token, "type_id": 0}}

    tokens = [token for token in single + pair if token not in ("$A", "$B")]
    return {
        "type": "TemplateProcessing",
        "single": list(map(part, single)),
        "pair": list(map(part, pair)),
        "special_tokens": {t: {"id": t, "ids": [id_in(ids, t)], "tokens": [t]} for t in tokens},
    }


def byte_level(pattern: str, add_prefix_space: bool = False) -> dict[str, Any]:
    """The pre-tokenizer and decoder of byte-level BPE, for a pattern or the name of one."""
    spelling = {"type": "ByteLevel", "add_prefix_space": add_prefix_space, "trim_offsets": False}
    pre_tokenizer: dict[str, Any] = {**spelling, "use_regex": True}
    if pattern != "gpt2":
        source = NAMED_PATTERNS.get(pattern) or to_oniguruma(pattern)
        # Text that the pattern does not match is kept, where tiktoken would drop it.
        split = {
            "type": "Split",
            "pattern": {"Regex": source},
            "behavior": "Isolated",
            "invert": False,
        }
        parts = [split, {**spelling, "use_regex": False}]
        pre_tokenizer = {"type": "Sequence", "pretokenizers": parts}
    return {"pre_tokenizer": pre_tokenizer, "decoder": {**spelling, "use_regex": True}}
