"""All of a new tokenizer.json but its model: how text becomes words, and ids become text."""

from typing import Any

from lexmill.subword.formats.parts import byte_level, special_entries
from lexmill.subword.formats.rank_writing import check_outline, is_rank_file
from lexmill.subword.patterns.dialects import to_oniguruma
from lexmill.subword.patterns.named import NAMED_PATTERNS
from lexmill.subword.training.settings import Settings

BPE_PATTERN = "o200k"
CONTINUATION = "##"
_LINE_ENDS = r"[\r\n]+(?:[ \t]*(?=[ \t]))?"
# Letters with the sign before them; digits; signs with the line ends and indentation after them.
UNIGRAM_PATTERN = (
    r"[^\r\n\p{L}\p{M}\p{N}]?[\p{L}\p{M}]+| ?\p{N}+"
    rf"| ?[^\s\p{{L}}\p{{M}}\p{{N}}]+(?:{_LINE_ENDS})?|{_LINE_ENDS}|\s+(?!\S)|\s+"
)


def outline(settings: Settings) -> dict[str, Any]:
    parts = {"bpe": _bpe, "wordpiece": _wordpiece, "unigram": _unigram}[settings.model](settings)
    return {"added_tokens": special_entries(settings.special_tokens), **parts}


def check_savable(settings: Settings, path: str) -> None:
    """Refuse, before the work, a kind of file that could not hold the result."""
    if is_rank_file(path):
        check_outline(outline(settings))


def _bpe(settings: Settings) -> dict[str, Any]:
    normalizer = {"type": "Lowercase"} if settings.lowercase else None
    return {"normalizer": normalizer, **byte_level(settings.pattern or BPE_PATTERN)}


def _wordpiece(settings: Settings) -> dict[str, Any]:
    ids = {token: number for number, token in enumerate(settings.special_tokens)}
    frame = None
    if "[CLS]" in ids and "[SEP]" in ids:
        ends = {"cls": ["[CLS]", ids["[CLS]"]], "sep": ["[SEP]", ids["[SEP]"]]}
        frame = {"type": "BertProcessing", **ends}
    pre_tokenizer: dict[str, Any] = {"type": "BertPreTokenizer"}
    if settings.pattern:
        parts = [_split(settings.pattern), {"type": "WhitespaceSplit"}]
        pre_tokenizer = {"type": "Sequence", "pretokenizers": parts}
    return {
        "normalizer": {
            "type": "BertNormalizer",
            "clean_text": True,
            "handle_chinese_chars": True,
            # In many scripts the marks are vowels.
            "strip_accents": False,
            "lowercase": settings.lowercase,
        },
        "pre_tokenizer": pre_tokenizer,
        "post_processor": frame,
        "decoder": {"type": "WordPiece", "prefix": CONTINUATION, "cleanup": True},
    }


def _unigram(settings: Settings) -> dict[str, Any]:
    """Spaces stay spaces: with the usual marker, a text that has the marker would not come back."""
    lowercase = [{"type": "Lowercase"}] if settings.lowercase else []
    return {
        "normalizer": {
            "type": "Sequence",
            "normalizers": [*lowercase, {"type": "Prepend", "prepend": " "}],
        },
        "pre_tokenizer": _split(settings.pattern or UNIGRAM_PATTERN),
        "decoder": {
            "type": "Sequence",
            "decoders": [
                {"type": "ByteFallback"},
                {"type": "Fuse"},
                {"type": "Strip", "content": " ", "start": 1, "stop": 0},
            ],
        },
    }


def _split(pattern: str) -> dict[str, Any]:
    source = NAMED_PATTERNS.get(pattern) or to_oniguruma(pattern)
    return {"type": "Split", "pattern": {"Regex": source}, "behavior": "Isolated", "invert": False}
