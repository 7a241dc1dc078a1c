"""A tokenizer.json's `decoder`: its types, and what each does to a list of tokens.

A step that treats every token alone is an `EachToken`, so that its results can be kept in a table.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby

from lexmill.subword.characters import read_bytes
from lexmill.subword.configuration import Character, Component, Count, TextPattern
from lexmill.subword.pretokenize.pre_tokenizers import PrependScheme
from lexmill.subword.stages import ReplaceStage, check_growth

BYTE_TOKEN = re.compile(r"<0x([0-9A-Fa-f]{2})>")
MARKER = "▁"
_TIDYING = [
    *((f" {mark}", mark) for mark in ".?!,"),
    (" ' ", "'"),
    (" n't", "n't"),
    (" 'm", "'m"),
    (" do not", " don't"),
    *((f" {ending}", ending) for ending in ("'s", "'ve", "'re")),
]


class Decoder(Component):
    """To add one, subclass this and give it a case in `_step`."""


class ByteLevel(Decoder):
    """It has no use for these fields, but a file is saved with them."""

    add_prefix_space: bool | None = None
    trim_offsets: bool = True
    use_regex: bool = True


class ByteFallback(Decoder): ...


class Fuse(Decoder): ...


class WordPiece(Decoder):
    prefix: str
    cleanup: bool


class Metaspace(Decoder):
    replacement: Character
    prepend_scheme: PrependScheme = "always"
    add_prefix_space: bool | None = None
    split: bool | None = None


class BPEDecoder(Decoder):
    suffix: str


class Replace(Decoder):
    pattern: TextPattern
    content: str


class Strip(Decoder):
    content: str
    start: Count
    stop: Count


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


def sentencepiece_step(decoders: list[Decoder] | None, trims: bool) -> EachToken | None:
    """How sentencepiece rewrites tokens, if these are the decoders that a .model file is read as.

    A tokenizer.json has no words for its rules. `trims` says that the normalizer strips spaces.
    """
    usual = [Replace(TextPattern(MARKER), " "), ByteFallback(), Fuse()]
    if decoders not in (usual, [*usual, Strip(" ", 1, 0)]):
        return None
    prefix = MARKER * (trims or decoders != usual)
    return EachToken(
        lambda token, first, _: token.removeprefix(prefix * first).replace(MARKER, " ")
    )


def decoder_steps(decoders: list[Decoder] | None) -> list[DecoderStep]:
    if decoders is None:
        return [EachToken(lambda token, first, last: token if first else " " + token)]
    check_growth(
        ReplaceStage(d.pattern.source(), d.content) for d in decoders if type(d) is Replace
    )
    return list(map(_step, decoders))


def _step(decoder: Decoder) -> DecoderStep:
    match decoder:
        case ByteLevel():
            return byte_level
        case ByteFallback():
            return byte_fallback
        case Fuse():
            return fuse
        case WordPiece(prefix, cleanup):
            return _word_piece(prefix, cleanup)
        case Metaspace(marker, scheme, add_prefix_space):
            lead = " " if scheme == "never" or add_prefix_space is False else ""
            return EachToken(lambda token, first, _: token.replace(marker, lead if first else " "))
        case BPEDecoder(suffix):
            return EachToken(lambda token, _, last: token.replace(suffix, "" if last else " "))
        case Replace(pattern, content):
            return _replace(pattern, content)
        case Strip(character, at_start, at_end):
            return _strip(character, at_start, at_end)
    raise NotImplementedError(decoder)


def _word_piece(prefix: str, tidy: bool) -> EachToken:
    def change(token: str, first: bool, last: bool) -> str:
        if not first:
            token = token[len(prefix) :] if token.startswith(prefix) else " " + token
        if tidy and not token[1:].isalpha():
            for old, new in _TIDYING:
                token = token.replace(old, new)
        return token

    return EachToken(change)


def _replace(pattern: TextPattern, content: str) -> EachToken:
    if literal := pattern.string:
        return EachToken(lambda token, first, last: token.replace(literal, content))
    scanner = ReplaceStage(pattern.source(), content).scanner

    def change(token: str, first: bool, last: bool) -> str:
        found = scanner.scan(token)
        gaps = zip([0, *found.ends.tolist()], [*found.starts.tolist(), len(token)], strict=True)
        return content.join(token[start:end] for start, end in gaps)

    return EachToken(change)


def _strip(character: str, at_start: int, at_end: int) -> EachToken:
    def change(token: str, first: bool, last: bool) -> str:
        token = token[:at_start].lstrip(character) + token[at_start:]
        if not at_end:
            return token
        tail = token[-at_end:]
        return token[: len(token) - len(tail) + len(tail.rstrip(character))]

    return EachToken(change)
