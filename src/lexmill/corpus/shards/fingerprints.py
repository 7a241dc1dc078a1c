"""The hash by which a manifest knows its tokenizer. Users' stored shards depend on it."""

import hashlib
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


def fingerprints(tokenizer: Any) -> list[str]:
    """First the one to store, which no order of keys changes.

    Then the one that 0.1.0 stored, of the keys as they stand. The two are equal for a
    tokenizer.json in the usual order.
    """
    description = tokenizer_settings(tokenizer)
    is_subword = description["kind"] == "subword"
    forms = [_ordered(description, "") if is_subword else description, description]
    return [hashlib.sha256(msgspec.json.encode(form)).hexdigest() for form in forms]


def _ordered(value: Any, holder: str) -> Any:
    if holder == "vocab" and isinstance(value, dict):
        return dict(sorted(value.items(), key=lambda entry: entry[::-1]))
    if isinstance(value, list) and holder not in ("vocab", "merges"):
        return [_ordered(item, holder) for item in value]
    if not isinstance(value, dict):
        return value
    usual = ["type", *KEY_ORDER.get(str(value.get("type", holder)), "").split()]
    return {key: _ordered(value[key], key) for key in [*usual, *sorted(value)] if key in value}
