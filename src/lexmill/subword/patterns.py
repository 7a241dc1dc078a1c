"""Split patterns: the published ones, Oniguruma's dialect, and joining several into one pass."""

import re
from collections.abc import Iterator
from typing import Any

import regex

from lexmill.subword.errors import unsupported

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
    "o200k": rf"{_LEADER}{_UPPER}*{_LOWER}+{_CONTRACTION}?|{_LEADER}{_UPPER}+{_LOWER}*"
    rf"{_CONTRACTION}?|\p{{N}}{{1,3}}| ?[^\s\p{{L}}\p{{N}}]+[\r\n/]*|{_SPACES}",
}

_PARTS = regex.compile(
    r"""(?P<look>\(\?[=!](?:(?&set)|(?&escape)|[^\\()\[.^$|])\))
    | (?P<group>\((?:\?(?:[a-z]*(?:-[a-z]+)?[:)]|<?[=!]|>|P?<\w+>))?)
    | (?P<count>\{(?:\d+,?\d*|,\d+)\}[?+]?|[?*+][?+]?)
    | (?P<set>\[\^?\]?(?:\[:\^?\w+:\]|(?&set)|\\.|[^\\\]])*+\])
    | (?P<anchor>[$^]|\\[AbBGKzZ1-9])
    | (?P<escape>\\(?:[pPx]\{[^}]*\}|x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.))
    | (?P<structure>[|)])
    | (?P<literal>.)""",
    regex.VERBOSE | regex.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:x\{([0-9a-fA-F]+)\}|.)", re.DOTALL)
_WORD_MEMBERS = r"\p{Alphabetic}\p{M}\p{Nd}\p{Pc}"
# Outside a set Oniguruma's \w also takes Latin-1's fractions and superscripts.
_WORD = f"[{_WORD_MEMBERS}²³¹¼-¾]"
_BOUNDARY = "(?:(?<={0})(?!{0})|(?<!{0})(?={0}))"
_NO_BOUNDARY = "(?:(?<={0})(?={0})|(?<!{0})(?!{0}))"
_ONIGURUMA_SETS = {
    r"\h": "[0-9a-fA-F]",
    r"\H": "[^0-9a-fA-F]",
    r"\w": _WORD,
    r"\W": _WORD.replace("[", "[^"),
}
_ONIGURUMA_ANCHORS = {
    "^": r"(?:\A|(?<=\n)(?!\z))",
    "$": "(?m:$)",
    r"\Z": "$",
    r"\b": _BOUNDARY.format(_WORD),
    r"\B": _NO_BOUNDARY.format(_WORD),
}
# Elsewhere \w takes the two joiners instead.
_RUST_WORD = r"[\w\x{200C}\x{200D}]"
_FOR_ONIGURUMA = {
    "^": r"\A",
    "$": r"\z",
    r"\Z": r"\z",
    r"\w": _RUST_WORD,
    r"\W": _RUST_WORD.replace("[", "[^"),
    r"\b": _BOUNDARY.format(_RUST_WORD),
    r"\B": _NO_BOUNDARY.format(_RUST_WORD),
}


def _parts(pattern: str) -> Iterator[tuple[str, str]]:
    return ((part.lastgroup or "", part[0]) for part in _PARTS.finditer(pattern))


def read_pattern(pattern: dict[str, Any]) -> str:
    """A tokenizer.json's {"String": ...} or {"Regex": ...}, in the syntax of `regex`."""
    if "String" in pattern:
        return str(regex.escape(pattern["String"], literal_spaces=True))
    return _from_oniguruma(pattern["Regex"])


def _from_oniguruma(pattern: str) -> str:
    translated: list[str] = []
    for kind, part in _parts(pattern):
        if kind == "look":
            part = f"{part[:3]}{_from_oniguruma(part[3:-1])})"
        elif kind == "group" and "<" not in part:
            part = part.replace("m", "s")
        elif kind == "count" and re.fullmatch(r"\{.*\}\+|\{\d+\}\?", part):
            # The second sign repeats the repeat; it neither makes it possessive nor lazy.
            if translated[-1] == ")":
                raise unsupported(f"{part} after a group in the pattern {pattern!r}")
            part = f"(?:{translated.pop()}{part[:-1]}){part[-1]}"
        elif kind == "anchor":
            part = _ONIGURUMA_ANCHORS.get(part, part)
        elif kind == "set":
            part = _plain_set(part, {r"\h": "0-9a-fA-F", r"\w": _WORD_MEMBERS})
        elif kind == "escape":
            part = _ONIGURUMA_SETS.get(part) or _escapes(part, {})
        translated.append(part)
    return "".join(translated)


def to_oniguruma(pattern: str) -> str:
    """A pattern for Rust's engines or `regex`, as a tokenizer.json must have it."""
    written: list[str] = []
    for kind, part in _parts(pattern):
        if kind == "count" and re.fullmatch(r"\{.*\}\+", part) and written[-1] != ")":
            part = f"(?>{written.pop()}{part[:-1]})"
        elif kind == "count" and re.fullmatch(r"\{\d+\}\?", part):
            part = part[:-1]
        elif kind == "group" and "<" not in part:
            if "m" in part:
                raise unsupported(f"the flag m in the pattern {pattern!r}")
            part = part.replace("s", "m")
        elif kind == "look":
            part = f"{part[:3]}{to_oniguruma(part[3:-1])})"
        elif kind in ("set", "escape") and part not in _FOR_ONIGURUMA:
            part = re.sub(r"\\(?:U[0-9a-fA-F]{8}|.)", _escape_for_oniguruma, part)
        written.append(_FOR_ONIGURUMA.get(part, part))
    return "".join(written)


def _escape_for_oniguruma(escape: re.Match[str]) -> str:
    if len(escape[0]) > 2:
        return rf"\x{{{escape[0][2:]}}}"
    return _RUST_WORD[1:-1] if escape[0] == r"\w" else escape[0]


def _escapes(source: str, spellings: dict[str, str]) -> str:
    def respell(escape: re.Match[str]) -> str:
        return rf"\U{int(escape[1], 16):08X}" if escape[1] else spellings.get(escape[0], escape[0])

    return _ESCAPE.sub(respell, source)


def _plain_set(source: str, spellings: dict[str, str]) -> str:
    """The set with those nested in it opened out, since `regex` would read their brackets."""
    opening = "[^" if source.startswith("[^") else "["
    members = re.findall(r"\[:\^?\w+:\]|\[\^|&&|\\.|.", source[len(opening) : -1], re.DOTALL)
    if "[^" in members or "&&" in members or any(len(member) > 2 for member in members):
        raise unsupported(f"the set {source}, with its POSIX class, intersection or negated part,")
    kept = [member for member in members if member not in ("[", "]")]
    return _escapes(opening + "]" * (members[0] == "]") + "".join(kept) + "]", spellings)


def run_of(pattern: str) -> str | None:
    """The set, if the pattern matches every character of one set, in runs, and nothing else."""
    match list(_parts(pattern)):
        case [("set" | "escape" | "literal", members)]:
            return members
        case [("set" | "escape" | "literal", members), ("count", count)]:
            return members if re.fullmatch(r"\+|\{1,\d*\}", count) else None
    return None


def stopped_by(pattern: str, barrier: str) -> str | None:
    """The pattern as it matches when the characters of a set are edges of the text, if known."""
    outside = f"(?!(?-i:{barrier}))"
    rewritten = []
    for kind, part in _parts(pattern):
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
