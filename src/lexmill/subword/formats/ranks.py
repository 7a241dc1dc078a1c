"""tiktoken's rank files, and the encodings that OpenAI publishes in them."""

import binascii
import hashlib
import re
from typing import Any, NamedTuple

import numpy as np

from lexmill.subword.errors import TokenizerError
from lexmill.subword.formats.options import Options, byte_level, special_entries
from lexmill.subword.patterns import NAMED_PATTERNS

ADDRESS = "https://openaipublic.blob.core.windows.net/encodings/{}.tiktoken"
LINE = re.compile(rb"\s*[A-Za-z0-9+/]*={0,2}[ \t]+[0-9]+[ \t\r]*$", re.MULTILINE)


class Encoding(NamedTuple):
    sha256: str
    pattern: str
    special_tokens: dict[str, int]


ENCODINGS = {
    "r50k_base": Encoding(
        "306cd27f03c1a714eca7108e03d66b7dc042abe8c258b44c199a7ed9838dd930",
        "gpt2",
        {"<|endoftext|>": 50256},
    ),
    "p50k_base": Encoding(
        "94b5ca7dff4d00767bc256fdd1b27e5b17361d7b8a5f968547f9f23eb70d2069",
        "gpt2",
        {"<|endoftext|>": 50256},
    ),
    "cl100k_base": Encoding(
        "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7",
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
        "o200k",
        {"<|endoftext|>": 199999, "<|endofprompt|>": 200018},
    ),
}


def read_ranks(data: bytes, options: Options) -> dict[str, Any]:
    options.allow_only("a rank file", "pattern", "special_tokens")
    fields = data.split()
    try:
        tokens = list(map(binascii.a2b_base64, fields[::2]))
        ranks = np.fromiter(map(int, fields[1::2]), np.int64)
    except (ValueError, OverflowError):
        tokens, ranks = [b""], np.empty(0, np.int64)
    if len(tokens) != len(ranks):
        lines = enumerate(data.splitlines(), 1)
        number = next((n for n, line in lines if line.strip() and not LINE.match(line)), "?")
        raise TokenizerError(f"line {number} is not a token in base64 and a rank; mend the file")

    # An editor may have changed the line ends.
    known = _known(data) or _known(b"%b %b\n" * len(ranks) % tuple(fields))
    pattern = options.pattern or (known and known.pattern)
    if not pattern:
        raise TokenizerError(
            "a rank file does not say how text is split, and this is none that OpenAI publishes; "
            f"pass pattern= to Tokenizer.load: a regular expression, or {', '.join(NAMED_PATTERNS)}"
        )
    specials = {**(known.special_tokens if known else {}), **(options.special_tokens or {})}
    model = {"type": "Ranks", "tokens": tokens, "ranks": ranks, "specials": specials}
    return {"added_tokens": special_entries(specials), **byte_level(pattern), "model": model}


def _known(data: bytes) -> Encoding | None:
    digest = hashlib.sha256(data).hexdigest()
    return next((encoding for encoding in ENCODINGS.values() if encoding.sha256 == digest), None)
