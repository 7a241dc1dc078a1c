"""Mistral's tekken.json: a rank file with its pattern, whose ids follow the special tokens'."""

from typing import Any, TypedDict

import msgspec

from lexmill.subword.configuration import convert
from lexmill.subword.errors import TokenizerError
from lexmill.subword.formats._parsing import rank_lines
from lexmill.subword.formats.files import check_distinct
from lexmill.subword.formats.parts import template_around
from lexmill.subword.formats.ranks import ranked

MOST_SPECIALS = 100_000
# Files before version 8 may leave these unsaid.
USUAL_SPECIALS = """<unk> <s> </s> [INST] [/INST] [AVAILABLE_TOOLS] [/AVAILABLE_TOOLS]
[TOOL_RESULTS] [/TOOL_RESULTS] [TOOL_CALLS] [IMG] <pad> [IMG_BREAK] [IMG_END] [PREFIX] [MIDDLE]
[SUFFIX] [SYSTEM_PROMPT] [/SYSTEM_PROMPT] [TOOL_CONTENT]"""


class _Config(msgspec.Struct):
    default_num_special_tokens: int
    default_vocab_size: int
    pattern: str


class _Token(TypedDict):
    rank: int
    token_bytes: str


class _Special(msgspec.Struct):
    rank: int
    token_str: str


class _Tekken(msgspec.Struct):
    config: _Config
    vocab: list[Any]
    special_tokens: list[_Special] | None = None


def read_tekken(content: dict[str, Any]) -> dict[str, Any]:
    tekken: _Tekken = convert("tekken", content, _Tekken)
    config = tekken.config
    reserved, size = config.default_num_special_tokens, config.default_vocab_size
    if not (0 <= reserved <= MOST_SPECIALS and reserved < size <= reserved + len(tekken.vocab)):
        raise TokenizerError("the sizes in config do not fit the vocabulary; get the file again")
    listed = {token.rank: token.token_str for token in tekken.special_tokens or []}
    names = listed or dict(enumerate(USUAL_SPECIALS.split()))
    specials = {names.get(number, f"<SPECIAL_{number}>"): number for number in range(reserved)}
    try:
        lines = [f"{t['token_bytes']} {t['rank']}" for t in tekken.vocab[: size - reserved]]
    except (TypeError, KeyError):
        # Too long to check beforehand.
        convert("tekken.vocab", tekken.vocab, list[_Token])
        raise
    tokens, ranks = rank_lines("\n".join(lines).encode())
    check_distinct(tokens)
    spec = ranked(tokens, ranks + reserved, config.pattern, specials)
    return spec | {"post_processor": template_around(["<s>"], [], specials)}
