"""The hash by which a manifest knows its tokenizer. Users' stored shards depend on it."""

import hashlib
from collections.abc import Iterator
from operator import itemgetter
from typing import Any

import msgspec

from lexmill.resolve import tokenizer_settings

# The order in which `tokenizers` writes an object's keys, by its type or else by the key that
# holds it. `type` comes before them, and any others after them, sorted.
KEY_ORDER = {
    "settings": "version truncation padding added_tokens normalizer pre_tokenizer post_processor "
    "decoder model",
    "truncation": "direction max_length strategy stride",
    "padding": "strategy direction pad_to_multiple_of pad_id pad_type_id pad_token",
    "added_tokens": "id content single_word lstrip rstrip normalized special",
    "BPE": "dropout unk_token continuing_subword_prefix end_of_word_suffix fuse_unk byte_fallback "
    "ignore_merges vocab merges",
    "WordPiece": "unk_token continuing_subword_prefix max_input_chars_per_word vocab prefix",
    "Unigram": "unk_id vocab",
    "WordLevel": "vocab",
    "BertNormalizer": "clean_text handle_chinese_chars strip_accents",
    "Replace": "pattern",
    "Split": "pattern",
    "Metaspace": "replacement str_rep",
    "TemplateProcessing": "single pair",
    "BertProcessing": "sep",
    "RobertaProcessing": "sep cls trim_offsets",
}
# Where 0.1.0's trainer and its readers of other formats had another order.
FIRST_OWN_ORDER = KEY_ORDER | {
    "BPE": "unk_token fuse_unk ignore_merges vocab sentencepiece byte_fallback merges",
    "Unigram": "unk_id vocab sentencepiece",
    "BertProcessing": "cls",
    "RobertaProcessing": "cls sep trim_offsets",
}


class Fingerprint:
    """`value` is the one to store. No order of a tokenizer.json's keys changes it."""

    def __init__(self, tokenizer: Any) -> None:
        self._description = tokenizer_settings(tokenizer)
        self.value = _hash(self._description, KEY_ORDER)

    def matches(self, stored: str) -> bool:
        """0.1.0 hashed the keys as they stood, which was mostly in one of our two orders."""
        orders = [KEY_ORDER, FIRST_OWN_ORDER, None]
        return stored == self.value or any(
            stored == _hash(form, order) for form in self._forms() for order in orders
        )

    def _forms(self) -> Iterator[dict[str, Any]]:
        yield self._description
        if self._description["kind"] == "subword":
            from lexmill.subword.formats.migration import first_spellings

            for settings in first_spellings(self._description["settings"]):
                yield {**self._description, "settings": settings}


def _hash(form: dict[str, Any], order: dict[str, str] | None) -> str:
    if order and form["kind"] == "subword":
        form = _ordered(form, "", order)
    return hashlib.sha256(msgspec.json.encode(form)).hexdigest()


def _ordered(value: Any, holder: str, order: dict[str, str]) -> Any:
    if holder == "vocab" and isinstance(value, dict):
        return dict(sorted(value.items(), key=itemgetter(1, 0)))
    if isinstance(value, list) and holder not in ("vocab", "merges", "ranks"):
        return [_ordered(item, holder, order) for item in value]
    if not isinstance(value, dict):
        return value
    keys = ["type", *order.get(str(value.get("type", holder)), "").split(), *sorted(value)]
    return {key: _ordered(value[key], key, order) for key in dict.fromkeys(keys) if key in value}
