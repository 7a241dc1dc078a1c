"""How 0.1.0 read a pattern. What users stored depends on it, so its slips must stay."""

import re

import regex

from lexmill.core.errors import InputError
from lexmill.subword.errors import unsupported
from lexmill.subword.patterns.syntax import parts_of

# Asks for this reading. Oniguruma refuses it, so no library splits such a pattern in another way.
MARK = "(?lexmill-0.1.0)"
# A flag or a property that only `regex` has, or the first byte of a character without the rest.
_FOREIGN = (
    r"(?s)\(\?[a-z]*[au][a-z]*\)|(?:\\.|[^\\])*?"
    r"\\(?:[pP]\{(?:Is[A-Z]|scx=|L&)|x(?i:[c-e][0-9a-f](?!\\x[89ab]|\\2)))"
)
_MEMBERS = r"(?s)(\[\^?\]?(?:(?1)|\\.|[^\\\]])*+\])|&&|\\[pPx]\{[^}]*\}|\\.|."
WORD_MEMBERS = r"\p{Alphabetic}\p{M}\p{Nd}\p{Pc}"
# Outside a set Oniguruma's \w also takes Latin-1's fractions and superscripts.
_WORD = f"[{WORD_MEMBERS}²³¹¼-¾]"
_SPELLED_IN_SETS = {r"\h": "0-9a-fA-F", r"\w": WORD_MEMBERS, "^": r"\^", "]": r"\]"}
BOUNDARY = "(?:(?<={0})(?!{0})|(?<!{0})(?={0}))"
NO_BOUNDARY = "(?:(?<={0})(?={0})|(?<!{0})(?!{0}))"
ONIGURUMA_SETS = {
    r"\h": "[0-9a-fA-F]",
    r"\H": "[^0-9a-fA-F]",
    r"\w": _WORD,
    r"\W": _WORD.replace("[", "[^"),
}
ONIGURUMA_ANCHORS = {
    "^": r"(?:\A|(?<=\n)(?!\z))",
    "$": "(?m:$)",
    r"\Z": "$",
    r"\b": BOUNDARY.format(_WORD),
    r"\B": NO_BOUNDARY.format(_WORD),
}


def is_legacy(pattern: str) -> bool:
    """Whether Oniguruma refuses the pattern for something that 0.1.0 saved."""
    if pattern.startswith(MARK):
        return True
    # In a comment, Oniguruma lets anything pass.
    if re.search(r"\(\?(?:#|[a-z]*x(?s:.*)#)", pattern):
        return False
    # To `regex`, [[\]] is one whole set.
    unclosed = re.search(r"\[\^?\[\\\]", pattern) and ("literal", "[") in parts_of(pattern, True)
    return bool(unclosed or re.match(_FOREIGN, pattern))


def from_legacy(pattern: str) -> str:
    """In the syntax of `regex`."""
    translated: list[str] = []
    for kind, part in parts_of(pattern.removeprefix(MARK), legacy=True):
        if kind == "look":
            part = f"{part[:3]}{from_legacy(part[3:-1])})"
        elif kind == "group" and "<" not in part:
            part = part.replace("m", "s")
        elif kind == "count" and re.fullmatch(r"\{.*\}\+|\{\d+\}\?", part):
            # The second sign repeats the repeat; it neither makes it possessive nor lazy.
            if translated[-1] == ")":
                raise unsupported(f"{part} after a group in the pattern {pattern!r}")
            part = f"(?:{translated.pop()}{part[:-1]}){part[-1]}"
        elif kind == "anchor":
            part = ONIGURUMA_ANCHORS.get(part, part)
        elif kind == "set":
            part = _plain_set(part)
        elif kind == "escape":
            part = ONIGURUMA_SETS.get(part) or _plain_escape(part)
        translated.append(part)
    return "".join(translated)


def _plain_escape(escape: str) -> str:
    digits = re.fullmatch(r"\\x\{([0-9a-fA-F]+)\}", escape)
    return rf"\U{int(digits[1], 16):08X}" if digits else escape


def _plain_set(source: str) -> str:
    """A pattern for the set, since `regex` knows neither sets in sets nor their intersection."""
    opening = "[^" if source.startswith("[^") else "["
    operands: list[list[str]] = [[]]
    for member in (found[0] for found in regex.finditer(_MEMBERS, source[len(opening) : -1])):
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
        raise InputError("a set in the pattern is empty")
    choices = [f"[{plain}]"] * bool(plain) + others
    return f"(?:{'|'.join(choices)})" if others else choices[0]
