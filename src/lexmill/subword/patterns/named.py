"""The published split patterns, and how several are joined into one pass."""

import re

from lexmill.scanner import Pattern, source_of
from lexmill.subword.errors import TokenizerError
from lexmill.subword.patterns.syntax import parts_of

GPT2 = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
_CONTRACTION = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)"
_LEADER = r"[^\r\n\p{L}\p{N}]?"
_UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
_LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_SPACES = r"\s*[\r\n]+|\s+(?!\S)|\s+"
_WORDS = rf"{_CONTRACTION}|{_LEADER}\p{{L}}+|\p{{N}}{{1,3}}| ?[^\s\p{{L}}\p{{N}}]+[\r\n]*"

# Each reads the same in `regex` and in Oniguruma.
NAMED_PATTERNS = {
    "gpt2": GPT2,
    "cl100k": rf"{_WORDS}|\s+\z|{_SPACES}",
    "llama3": rf"{_WORDS}|{_SPACES}",
    "qwen2": rf"{_WORDS.replace('{1,3}', '')}|{_SPACES}",
    "o200k": rf"{_LEADER}{_UPPER}*{_LOWER}+{_CONTRACTION}?|{_LEADER}{_UPPER}+{_LOWER}*"
    rf"{_CONTRACTION}?|\p{{N}}{{1,3}}| ?[^\s\p{{L}}\p{{N}}]+[\r\n/]*|{_SPACES}",
}
_OTHER_NAMES = {"r50k": "gpt2", "p50k": "gpt2"}


def checked_pattern(pattern: Pattern) -> str:
    """A key of `NAMED_PATTERNS`, for its name or that of an encoding; else a regular expression."""
    source = source_of(pattern)
    name = re.sub(r"_(base|edit|harmony)$|-", "", source.lower())
    if (name := _OTHER_NAMES.get(name, name)) in NAMED_PATTERNS:
        return name
    # As a regular expression a misspelt name would match nothing, and make each text one word.
    if re.fullmatch(r"[\w-]{2,}|\w+([ .-]\w+)+|", source):
        raise TokenizerError(
            f"there is no pattern named {source!r}; choose one of {', '.join(NAMED_PATTERNS)}, "
            "or give a regular expression"
        )
    return source


def run_of(pattern: str) -> str | None:
    """The set, if the pattern matches every character of one set, in runs, and nothing else."""
    match list(parts_of(pattern)):
        case [("set" | "escape" | "literal", members)]:
            return members
        case [("set" | "escape" | "literal", members), ("count", count)]:
            return members if re.fullmatch(r"\+|\{1,\d*\}", count) else None
    return None


def stopped_by(pattern: str, barrier: str) -> str | None:
    """The pattern as it matches when the characters of a set are edges of the text, if known."""
    outside = f"(?!(?-i:{barrier}))"
    rewritten = []
    for kind, part in parts_of(pattern):
        if kind in ("set", "escape", "literal"):
            part = f"(?:{outside}{part})"
        elif kind == "look":
            part = f"(?:{part}{outside})" if part[2] == "=" else f"(?:{part}|(?=(?-i:{barrier})))"
        elif (
            kind == "anchor"
            or (kind == "group" and part not in ("(", "(?:", "(?i:"))
            or (kind == "count" and len(part) > 1 and part.endswith("+"))
        ):
            return None
        rewritten.append(part)
    return "".join(rewritten)
