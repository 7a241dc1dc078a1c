"""A tokenizer.json's `decoder`: from tokens back to text.

A decoder is a list of steps over a list of tokens. Each step is told whether the list begins and
ends the text, so that a step which treats every token alone can be asked about one at a time.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from lexmill.subword.characters import read_bytes
from lexmill.subword.errors import unsupported
from lexmill.subword.normalize.normalizers import OUTER_SPACES
from lexmill.subword.patterns.dialects import read_pattern
from lexmill.subword.pretokenize.pre_tokenizers import prepend_scheme
from lexmill.subword.stages import Replaced, check_growth

BYTE_TOKEN = re.compile(r"<0x([0-9A-Fa-f]{2})>")
MARKER = "▁"
# The decoders of a .model file, without and with add_dummy_prefix.
_UNPREFIXED = [
    {"type": "Replace", "pattern": {"String": MARKER}, "content": " "},
    {"type": "ByteFallback"},
    {"type": "Fuse"},
]
_PREFIXED = [*_UNPREFIXED, {"type": "Strip", "content": " ", "start": 1, "stop": 0}]
_TIDYING = [
    *((f" {mark}", mark) for mark in ".?!,"),
    (" ' ", "'"),
    (" n't", "n't"),
    (" 'm", "'m"),
    (" do not", " don't"),
    *((f" {ending}", ending) for ending in ("'s", "'ve", "'re")),
]


@dataclass(frozen=True)
class EachToken:
    """`change(token, first, last)` rewrites one token."""

    change: Callable[[str, bool, bool], str]

    def __call__(self, tokens: list[str]) -> list[str]:
        last = len(tokens) - 1
        return [self.change(token, n == 0, n == last) for n, token in enumerate(tokens)]


DecoderStep = Callable[[list[str]], list[str]]


def fuse(tokens: list[str]) -> list[str]:
    return ["".join(tokens)]


def byte_level(tokens: list[str]) -> list[str]:
    return [b"".join(map(read_bytes, tokens)).decode(errors="replace")]


def fallback_bytes(token: str) -> bytes:
    byte = len(token) == len("<0x00>") and BYTE_TOKEN.fullmatch(token)
    return bytes.fromhex(byte[1]) if byte else token.encode()


def byte_fallback(tokens: list[str]) -> list[str]:
    results: list[str] = []
    for are_bytes, run in groupby(tokens, lambda token: bool(BYTE_TOKEN.fullmatch(token))):
        if not are_bytes:
            results += run
            continue
        data = b"".join(map(fallback_bytes, run))
        try:
            results.append(data.decode())
        except UnicodeDecodeError:
            results += "\ufffd" * len(data)
    return results


def sentencepiece_step(spec: dict[str, Any]) -> tuple[EachToken, bool] | None:
    """How a .model file's tokens are rewritten, and whether lone markers at the start are dropped.

    A tokenizer.json has no words for these rules, so they are inferred from the parts that the
    file was read into. None for any other tokenizer, and for a decoder that has been edited.
    """
    decoders = (spec.get("decoder") or {}).get("decoders") or []
    if "sentencepiece" not in spec["model"] or decoders not in (_UNPREFIXED, _PREFIXED):
        return None
    normalizers = (spec.get("normalizer") or {}).get("normalizers") or []
    trims = any(part.get("pattern") == OUTER_SPACES for part in normalizers)
    prefix = MARKER * (trims or decoders == _PREFIXED)
    return EachToken(
        lambda token, first, _: token.removeprefix(prefix * first).replace(MARKER, " ")
    ), trims


def decoder_steps(spec: dict[str, Any] | None) -> list[DecoderStep]:
    if spec is None:
        return [EachToken(lambda token, first, last: token if first else " " + token)]
    check_growth(_replacements(spec))
    match kind := spec["type"]:
        case "Sequence":
            return [step for part in spec["decoders"] for step in decoder_steps(part)]
        case "ByteLevel":
            return [byte_level]
        case "ByteFallback":
            return [byte_fallback]
        case "Fuse":
            return [fuse]
        case "WordPiece":
            return [_word_piece(spec["prefix"], spec["cleanup"])]
        case "Metaspace":
            return [_metaspace(spec["replacement"], prepend_scheme(spec) != "never")]
        case "BPEDecoder":
            suffix = spec["suffix"]
            return [
                EachToken(lambda token, first, last: token.replace(suffix, "" if last else " "))
            ]
        case "Replace":
            return [_replace(spec["pattern"], spec["content"])]
        case "Strip":
            return [_strip(spec["content"], spec["start"], spec["stop"])]
    raise unsupported(f"the decoder {kind!r}")


def _word_piece(prefix: str, tidy: bool) -> EachToken:
    def change(token: str, first: bool, last: bool) -> str:
        if not first:
            token = token[len(prefix) :] if token.startswith(prefix) else " " + token
        if tidy and not token[1:].isalpha():
            for old, new in _TIDYING:
                token = token.replace(old, new)
        return token

    return EachToken(change)


def _metaspace(marker: str, prepends: bool) -> EachToken:
    return EachToken(
        lambda token, first, _: token.replace(marker, "" if first and prepends else " ")
    )


def _replace(pattern: dict[str, Any], content: str) -> EachToken:
    if literal := pattern.get("String"):
        return EachToken(lambda token, first, last: token.replace(literal, content))
    scanner = Replaced(read_pattern(pattern), content).scanner

    def change(token: str, first: bool, last: bool) -> str:
        found = scanner.scan(token)
        gaps = zip([0, *found.ends.tolist()], [*found.starts.tolist(), len(token)], strict=True)
        return content.join(token[start:end] for start, end in gaps)

    return EachToken(change)


def _replacements(spec: dict[str, Any]) -> list[Replaced]:
    if spec["type"] == "Replace":
        return [Replaced(read_pattern(spec["pattern"]), spec["content"])]
    return [stage for part in spec.get("decoders", []) for stage in _replacements(part)]


def _strip(character: str, at_start: int, at_end: int) -> EachToken:
    def change(token: str, first: bool, last: bool) -> str:
        token = token[:at_start].lstrip(character) + token[at_start:]
        if not at_end:
            return token
        tail = token[-at_end:]
        return token[: len(token) - len(tail) + len(tail.rstrip(character))]

    return EachToken(change)
