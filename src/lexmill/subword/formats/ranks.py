"""tiktoken's rank files, and the encodings that OpenAI publishes in them."""

import hashlib
import re
from typing import Any, NamedTuple

from lexmill.subword.errors import TokenizerError
from lexmill.subword.formats._parsing import rank_lines
from lexmill.subword.formats.files import check_distinct
from lexmill.subword.formats.options import Options
from lexmill.subword.formats.parts import byte_level, special_entries, without_aliases
from lexmill.subword.patterns.named import NAMED_PATTERNS
from lexmill.wordtable._words import WordList

ADDRESS = "https://openaipublic.blob.core.windows.net/encodings/{}.tiktoken"
LINE = re.compile(rb"\s*[A-Za-z0-9+/]*={0,2}[ \t]+[0-9]+[ \t]*(?:[\r\n]|\Z)")


class Encoding(NamedTuple):
    sha256: str
    lines: int
    pattern: str
    special_tokens: dict[str, int]
    file: str | None = None  # the encoding whose file it shares


ENCODINGS = {
    "r50k_base": Encoding(
        "306cd27f03c1a714eca7108e03d66b7dc042abe8c258b44c199a7ed9838dd930",
        50_256,
        "gpt2",
        {"<|endoftext|>": 50256},
    ),
    "p50k_base": Encoding(
        "94b5ca7dff4d00767bc256fdd1b27e5b17361d7b8a5f968547f9f23eb70d2069",
        50_280,
        "gpt2",
        {"<|endoftext|>": 50256},
    ),
    "cl100k_base": Encoding(
        "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7",
        100_256,
        "cl100k",
        {
            "<|endoftext|>": 100257,
            "<|fim_prefix|>": 100258,
            "<|fim_middle|>": 100259,
            "<|fim_suffix|>": 100260,
            "<|endofprompt|>": 100276,
        },
    ),
    "o200k_base": Encoding(
        "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d",
        199_998,
        "o200k",
        {"<|endoftext|>": 199999, "<|endofprompt|>": 200018},
    ),
}
_HARMONY_TOKENS = {
    199998: "startoftext",
    200002: "return",
    200003: "constrain",
    200005: "channel",
    200006: "start",
    200007: "end",
    200008: "message",
    200012: "call",
}
_MORE_SPECIAL_TOKENS = {
    ("p50k_edit", "p50k_base"): {
        f"<|fim_{part}|>": number
        for number, part in enumerate(["prefix", "middle", "suffix"], 50281)
    },
    ("o200k_harmony", "o200k_base"): {
        f"<|{_HARMONY_TOKENS.get(number, f'reserved_{number}')}|>": number
        for number in [199998, *range(200000, 201088)]
    },
}
ENCODINGS |= {
    name: ENCODINGS[base]._replace(special_tokens=ENCODINGS[base].special_tokens | more, file=base)
    for (name, base), more in _MORE_SPECIAL_TOKENS.items()
}


def read_ranks(data: bytes, options: Options) -> dict[str, Any]:
    options.allow_only("a rank file", "pattern", "special_tokens")
    tokens, ranks = rank_lines(data)
    known = _known(data, len(ranks))
    pattern = options.pattern or (known and known.pattern)
    if not pattern:
        raise TokenizerError(
            "a rank file does not say how text is split, and this is none that OpenAI publishes; "
            f"pass pattern= to Tokenizer.load: a regular expression, or {', '.join(NAMED_PATTERNS)}"
        )
    if not known:
        check_distinct(tokens)
    specials = {**(known.special_tokens if known else {}), **(options.special_tokens or {})}
    return ranked(tokens, ranks, pattern, specials)


def ranked(tokens: WordList, ranks: Any, pattern: str, specials: dict[str, int]) -> dict[str, Any]:
    specials, aliases = without_aliases(specials)
    model = {"type": "Ranks", "vocab": tokens, "ranks": ranks, "specials": specials, **aliases}
    return {"added_tokens": special_entries(specials), **byte_level(pattern), "model": model}


def _known(data: bytes, lines: int) -> Encoding | None:
    for encoding in ENCODINGS.values():
        # An editor may have changed the white space.
        if encoding.lines == lines and (
            _digest(data) == encoding.sha256
            or _digest(b"%b %b\n" * lines % tuple(data.split())) == encoding.sha256
        ):
            return encoding
    return None


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
