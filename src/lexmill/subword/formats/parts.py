"""Parts of a tokenizer.json that several readers, and training, make."""

from collections.abc import Iterable, Mapping
from typing import Any

from lexmill.subword.errors import TokenizerError
from lexmill.subword.patterns.dialects import to_oniguruma
from lexmill.subword.patterns.named import NAMED_PATTERNS

BYTE_LEVEL = {
    "type": "ByteLevel",
    "add_prefix_space": False,
    "trim_offsets": False,
    "use_regex": False,
}
# Decoders: of tokens such as <0x41>, and of the space that was put before the text.
JOIN_BYTES = [{"type": "ByteFallback"}, {"type": "Fuse"}]
STRIP_PREFIX = {"type": "Strip", "content": " ", "start": 1, "stop": 0}


def sequence(members: str, steps: list[Any]) -> dict[str, Any]:
    return {"type": "Sequence", members: steps}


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
        raise TokenizerError(f"the template's token {token!r} is not in the vocabulary; add it")
    return ids[token]


def cls_and_sep(kind: str, cls: str, sep: str, ids: Mapping[str, int]) -> dict[str, Any]:
    return {"type": kind, "cls": [cls, id_in(ids, cls)], "sep": [sep, id_in(ids, sep)]}


def template_around(before: list[str], after: list[str], ids: Mapping[str, int]) -> dict[str, Any]:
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


def split_by(pattern: str) -> dict[str, Any]:
    """For a pattern or its name. Text that it does not match is kept, which tiktoken would drop."""
    source = NAMED_PATTERNS.get(pattern) or to_oniguruma(pattern)
    return {"type": "Split", "pattern": {"Regex": source}, "behavior": "Isolated", "invert": False}


def byte_level(pattern: str, add_prefix_space: bool = False) -> dict[str, Any]:
    """The pre-tokenizer and decoder of byte-level BPE."""
    spelling = BYTE_LEVEL | {"add_prefix_space": add_prefix_space}
    gpt2 = spelling | {"use_regex": True}
    other = pattern != "gpt2" and sequence("pretokenizers", [split_by(pattern), spelling])
    return {"pre_tokenizer": other or gpt2, "decoder": gpt2}


def bert(lowercase: bool, strip_accents: bool | None, chinese: bool = True) -> dict[str, Any]:
    """BERT's normalizer, pre-tokenizer and decoder."""
    return {
        "normalizer": {
            "type": "BertNormalizer",
            "clean_text": True,
            "handle_chinese_chars": chinese,
            "strip_accents": strip_accents,
            "lowercase": lowercase,
        },
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "decoder": {"type": "WordPiece", "prefix": "##", "cleanup": True},
    }
