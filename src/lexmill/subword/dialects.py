"""Translates between Oniguruma's patterns, which tokenizer.json has, and those of `regex`."""

import re
from collections.abc import Iterator
from typing import Any

import regex

from lexmill.subword.errors import unsupported

SECONDS_TO_READ = 2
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


def parts_of(pattern: str) -> Iterator[tuple[str, str]]:
    """The kind and the source of each."""
    try:
        # Brackets that never close can be paired in very many ways.
        for part in _PARTS.finditer(pattern, timeout=SECONDS_TO_READ):
            yield part.lastgroup or "", part[0]
    except TimeoutError:
        raise ValueError("the pattern's brackets do not pair up") from None


def read_pattern(pattern: dict[str, Any]) -> str:
    """A tokenizer.json's {"String": ...} or {"Regex": ...}, in the syntax of `regex`."""
    if "String" in pattern:
        return str(regex.escape(pattern["String"], literal_spaces=True))
    return _from_oniguruma(pattern["Regex"])


def _from_oniguruma(pattern: str) -> str:
    translated: list[str] = []
    for kind, part in parts_of(pattern):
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
    for kind, part in parts_of(pattern):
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
