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
    "qwen2": rf"{_WORDS.replace('{1,3}', '')}|{_SPACES}",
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
_MEMBERS = regex.compile(r"(?s)(\[\^?\]?(?:(?1)|\\.|[^\\\]])*+\])|&&|\\[pPx]\{[^}]*\}|\\.|.")
_WORD_MEMBERS = r"\p{Alphabetic}\p{M}\p{Nd}\p{Pc}"
# Outside a set Oniguruma's \w also takes Latin-1's fractions and superscripts.
_WORD = f"[{_WORD_MEMBERS}²³¹¼-¾]"
_SPELLED_IN_SETS = {r"\h": "0-9a-fA-F", r"\w": _WORD_MEMBERS, "^": r"\^", "]": r"\]"}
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
            part = _plain_set(part)
        elif kind == "escape":
            part = _ONIGURUMA_SETS.get(part) or _plain_escape(part)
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


def _plain_escape(escape: str) -> str:
    digits = re.fullmatch(r"\\x\{([0-9a-fA-F]+)\}", escape)
    return rf"\U{int(digits[1], 16):08X}" if digits else escape


def _plain_set(source: str) -> str:
    """A pattern for the set, since `regex` knows neither sets in sets nor their intersection."""
    opening = "[^" if source.startswith("[^") else "["
    operands: list[list[str]] = [[]]
    for member in (found[0] for found in _MEMBERS.finditer(source, len(opening), len(source) - 1)):
        if re.fullmatch(r"\[:\^?\w+:\]", member):
            raise unsupported(f"the POSIX class {member}")
        if member == "&&":
            operands.append([])
        else:
            operands[-1].append(member)
    *conditions, last = map(_union, operands)
    if not conditions and last.startswith("["):
        return opening + last[1:]
    pattern = "".join(f"(?={condition})" for condition in conditions) + last
    return f"(?:{pattern})" if opening == "[" else f"(?:(?!{pattern})(?s:.))"


def _union(members: list[str]) -> str:
    """One set in brackets, if none of those among the members is negated or an intersection."""
    plain, others = "", []
    for member in members:
        if len(member) == 1 or member[0] != "[":
            plain += _plain_escape(_SPELLED_IN_SETS.get(member, member))
        elif re.match(r"\[[^^]", nested := _plain_set(member)):
            plain += nested[1:-1]
        else:
            others.append(nested)
    if not (plain or others):
        raise ValueError("a set in the pattern is empty")
    choices = [f"[{plain}]"] * bool(plain) + others
    return f"(?:{'|'.join(choices)})" if others else choices[0]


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
