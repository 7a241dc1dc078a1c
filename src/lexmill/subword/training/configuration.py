"""All of a new tokenizer.json but its model: how text becomes words, and ids become text."""

from typing import Any

from lexmill.subword.formats import parts
from lexmill.subword.formats.rank_writing import check_steps, is_rank_file
from lexmill.subword.training.settings import Settings

BPE_PATTERN = "o200k"
CONTINUATION = "##"
_LINE_ENDS = r"[\r\n]+(?:[ \t]*(?=[ \t]))?"
# Letters with the sign before them; digits; signs with the line ends and indentation after them.
UNIGRAM_PATTERN = (
    r"[^\r\n\p{L}\p{M}\p{N}]?[\p{L}\p{M}]+| ?\p{N}+"
    rf"| ?[^\s\p{{L}}\p{{M}}\p{{N}}]+(?:{_LINE_ENDS})?|{_LINE_ENDS}|\s+(?!\S)|\s+"
)


def new_configuration(settings: Settings) -> dict[str, Any]:
    steps = {"bpe": _bpe, "wordpiece": _wordpiece, "unigram": _unigram}[settings.model](settings)
    return {"added_tokens": parts.special_entries(settings.special_tokens), **steps}


def check_savable(settings: Settings, path: str) -> None:
    """Refuse, before the work, a kind of file that could not hold the result."""
    if is_rank_file(path):
        check_steps(new_configuration(settings))


def _bpe(settings: Settings) -> dict[str, Any]:
    normalizer = {"type": "Lowercase"} if settings.lowercase else None
    return {"normalizer": normalizer, **parts.byte_level(settings.pattern or BPE_PATTERN)}


def _wordpiece(settings: Settings) -> dict[str, Any]:
    # Accents stay, since in many scripts the marks are vowels.
    steps = parts.bert(settings.lowercase, strip_accents=False)
    ids = {token: number for number, token in enumerate(settings.special_tokens)}
    if "[CLS]" in ids and "[SEP]" in ids:
        steps["post_processor"] = parts.cls_and_sep("BertProcessing", "[CLS]", "[SEP]", ids)
    if settings.pattern:
        splits = [parts.split_by(settings.pattern), {"type": "WhitespaceSplit"}]
        steps["pre_tokenizer"] = parts.sequence("pretokenizers", splits)
    return steps


def _unigram(settings: Settings) -> dict[str, Any]:
    """Spaces stay spaces: with the usual marker, a text that has the marker would not come back."""
    lower = [{"type": "Lowercase"}] if settings.lowercase else []
    return {
        "normalizer": parts.sequence("normalizers", [*lower, {"type": "Prepend", "prepend": " "}]),
        "pre_tokenizer": parts.split_by(settings.pattern or UNIGRAM_PATTERN),
        "decoder": parts.sequence("decoders", [*parts.JOIN_BYTES, parts.STRIP_PREFIX]),
    }
