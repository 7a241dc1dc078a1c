"""Parses the syntax that regular expression engines share, and refuses whatever is not listed.

Each engine reads an unknown escape or group in a way of its own, often as plain letters, so a
pattern that merely compiles may still split text unlike the library that it was written for.
"""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import regex

from lexmill.subword.errors import TokenizerError

Flags: TypeAlias = frozenset[str]

_CONTROLS = dict(zip("aefnrtv", "\a\x1b\f\n\r\t\v", strict=True))
_CHARACTER = (
    r"\\[xu]\{(?P<braced>[0-9a-fA-F]{1,8})\}|\\(?P<hex>x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{4}"
    r"|U[0-9a-fA-F]{8})|\\(?P<octal>0[0-7]{0,2}|[1-3][0-7]{2})|\\(?P<control>[aefnrtv])"
    r"|(?P<plain>\\[^a-zA-Z0-9]|[^\\])"
)
_CLASS = r"\\(?:[dDhHsSwW]|[pP](?:\{[^}]*\}|[A-Z]))"
_COUNT = r"([?*+]|\{(?:[0-9]+,?[0-9]*|,[0-9]+)\})([?+]?)"
# The two blanks are for what else a set may hold, and for the letters of further anchors.
_PARTS = r"""(?xs)(?P<look>\(\?[=!](?:(?&set)|(?&escape)|[^\\()\[.^$|])\))
    | (?P<group>\((?:\?(?:[a-z]*(?:-[a-z]+)?[:)]|<?[=!]|>|P?<\w+>))?)
    | (?P<count>\{(?:\d+,?\d*|,\d+)\}[?+]?|[?*+][?+]?)
    | (?P<set>\[\^?\]?(?:%s\\.|[^\\\]])*+\])
    | (?P<anchor>[$^]|\\[AbBGKzZ1-9%s])
    | (?P<escape>\\(?:[pPx]\{[^}]*\}|x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.))
    | (?P<structure>[|)])
    | (?P<literal>.)"""
SECONDS_TO_READ = 2
_NO_FLAGS: Flags = frozenset()
_compiled = functools.cache(re.compile)
# Binary properties, beside the general categories and the scripts.
_PROPERTIES = """alphabetic any ascii cased caseignorable dash defaultignorablecodepoint diacritic
emoji emojicomponent emojimodifier emojimodifierbase emojipresentation extendedpictographic
graphemebase graphemeextend hexdigit idcontinue ideographic idstart joincontrol lowercase math
quotationmark regionalindicator sentenceterminal terminalpunctuation unifiedideograph uppercase
variationselector whitespace xidcontinue xidstart alpha lower upper space
alnum blank"""


class Character(NamedTuple):
    source: str
    value: str


class Range(NamedTuple):
    first: Character
    last: Character


class Class(NamedTuple):
    r"""Such as `\d`. One such as `\p{L}` has the `name` by which `regex` knows its property."""

    source: str
    name: str = ""

    @property
    def negated(self) -> bool:
        return self.source[1].isupper() != self.source.startswith("^", 3)


class Set(NamedTuple):
    """Each list of members comes after its operator, which for the first is empty."""

    negated: bool
    operands: "list[tuple[str, list[Member]]]"


Member: TypeAlias = Character | Range | Class | Set


class Translator:
    """Recursive descent. A subclass knows one dialect, and says how each part is written anew."""

    set_operators = "&&"
    flag_letters = ""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        self.position = self.atom_start = 0
        self.opened = 0
        # The groups that a back-reference may name, and whether each can match empty text.
        self.captures: dict[int, bool] = {}
        self.has_names = self.has_references = False
        self.looking_behind = 0

    def translated(self) -> str:
        text, empty = self._alternatives(_NO_FLAGS)
        if self.position < len(self.pattern):
            raise self._malformed("a parenthesis closes nothing")
        if self.has_names and self.has_references:
            raise self.refusal("a numbered back-reference beside named groups")
        # Of any other pattern, the scanner can tell this.
        if empty and self.has_references:
            raise self.refusal("a match of empty text", "make it read at least one character")
        return text

    def one_of(self, member: Character | Class | Set, flags: Flags) -> str:
        """What matches one character."""
        raise NotImplementedError

    def special(self, source: str, flags: Flags) -> str:
        """The dot, an anchor, or an escaped letter that is neither character nor class."""
        raise NotImplementedError

    def opening(self, source: str) -> str:
        """Of a group."""
        raise NotImplementedError

    def switched(self, source: str, rest: str, splits_branch: bool) -> str:
        """Flags such as `(?i)` and the rest of their group, which may hold further branches."""
        raise NotImplementedError

    def repeated(self, body: str, count: str, suffix: str) -> str:
        raise NotImplementedError

    def can_skip(self, count: str, suffix: str) -> bool:
        return bool(re.match(r"[?*]|\{0*[,}]", count))

    def ignored(self, source: str) -> str:
        """A comment, or blanks under the flag x."""
        return ""

    def unlisted(self, member: Class, name: str) -> Class | Set:
        """A property on whose name or members the engines do not agree."""
        raise self.refusal(f"the property {member.source}", "use a general category or a script")

    def branch(self) -> None:
        """Called at each `|`."""

    def refusal(self, what: str, remedy: str = "write it in another way") -> TokenizerError:
        return TokenizerError(
            f"{what[:60]} in the pattern {self.pattern[:200]!r} is not supported, "
            f"as libraries differ on what it means; {remedy}"
        )

    def _malformed(self, problem: str) -> TokenizerError:
        return TokenizerError(
            f"the pattern is malformed: {problem} in {self.pattern[:200]!r}; "
            "put a backslash before a character that is meant literally"
        )

    def take(self, form: str) -> re.Match[str] | None:
        if found := _compiled(form).match(self.pattern, self.position):
            self.position = found.end()
        return found

    def _blanks(self, flags: Flags) -> str:
        comment = r"\(\?#[^\\)]*\)"
        found = self.take(rf"(?:{comment}|[ \t\r\n]|#.*)+" if "x" in flags else f"(?:{comment})+")
        return self.ignored(found[0]) if found else ""

    def _alternatives(self, flags: Flags) -> tuple[str, bool]:
        """Up to the group's end: the translation, and whether it can match empty text."""
        parts: list[str] = []
        any_empty, empty, begun = False, True, False
        while True:
            parts.append(self._blanks(flags))
            if self.pattern[self.position : self.position + 1] in ("", ")"):
                return "".join(parts), any_empty or empty
            if self.take(r"\|"):
                self.branch()
                parts.append("|")
                any_empty, empty, begun = any_empty or empty, True, False
            elif switch := self.take(r"\(\?(?=[a-z-])([a-z]*)(?:-([a-z]+))?\)"):
                start = self.position
                rest, rest_empty = self._alternatives(self._flags(flags, switch))
                splits_branch = begun and "|" in self.pattern[start : self.position]
                parts.append(self.switched(switch[0], rest, splits_branch))
                empty &= rest_empty
            else:
                text, atom_empty = self._repeat(flags)
                parts.append(text)
                empty, begun = empty and atom_empty, True

    def _flags(self, flags: Flags, found: re.Match[str]) -> Flags:
        on, off = set(found[1]), set(found[2] or "")
        if unknown := (on | off).difference(self.flag_letters):
            raise self.refusal(f"the flag {min(unknown)}")
        return (flags | on) - off

    def _repeat(self, flags: Flags) -> tuple[str, bool]:
        start = self.atom_start = self.position
        text, empty = self._atom(flags)
        text += self._blanks(flags)
        if not (found := self.take(_COUNT)):
            return text, empty
        count, suffix = found.groups()
        # Engines stop such a loop at different rounds.
        if empty and (count != "?" or not re.match(r"\((?!\?<?[=!])", self.pattern[start:])):
            raise self.refusal(f"{found[0]} after what can match empty text")
        if self.looking_behind and suffix == "+":
            raise self.refusal(f"{found[0]} in a look-behind")
        return self.repeated(text, count, suffix), empty or self.can_skip(count, suffix)

    def _atom(self, flags: Flags) -> tuple[str, bool]:
        if found := self.take(_COUNT):
            raise self._malformed(f"{found[0]} has nothing to repeat")
        if found := self.take(r"\{,\}"):
            raise self.refusal(found[0])
        if self.take(r"\("):
            return self._group(flags)
        if self.take(r"\["):
            return self.one_of(self._set(), flags), False
        if found := self.take(r"\\([1-9])(?![0-9])"):
            if "i" in flags or self.looking_behind or int(found[1]) not in self.captures:
                raise self.refusal(f"the back-reference {found[0]} at this place")
            self.has_references = True
            return found[0], self.captures[int(found[1])]
        if found := self.take(r"[.^$]|\\[AbBNORXzZ]"):
            return self.special(found[0], flags), found[0][-1] not in ".NORX"
        return self.one_of(self._class() or self._character(), flags), False

    def _group(self, flags: Flags) -> tuple[str, bool]:
        start, number = self.position - 1, 0
        if found := self.take(r"\?([a-z]*)(?:-([a-z]+))?:"):
            flags = self._flags(flags, found)
        elif not self.take(r"\?(?:<?[=!]|>)"):
            self.has_names |= bool(self.take(r"\?P?<[A-Za-z_][A-Za-z0-9_]*>"))
            if self.position == start + 1 and (found := self.take(r"[?*].?")):
                raise self.refusal(f"({found[0]}")
            number = self.opened = self.opened + 1
        source = self.pattern[start : self.position]
        behind = source in ("(?<=", "(?<!")
        opening = self.opening(source)
        known = dict(self.captures)
        self.looking_behind += behind
        body, empty = self._alternatives(flags)
        self.looking_behind -= behind
        if not self.take(r"\)"):
            raise self._malformed("a parenthesis is not closed")
        if looks := source[-1] in "=!":
            self.captures = known
        elif number:
            self.captures[number] = empty
        return f"{opening}{body})", empty or looks

    def _set(self) -> Set:
        if found := self.take(r":\^?\w+:\]"):
            raise self.refusal(f"the POSIX class [{found[0]}", r"use a property, such as \p{L}")
        result = Set(bool(self.take(r"\^")), [("", [])])
        while not (result.operands[-1][1] and self.take(r"\]")):
            if self.position == len(self.pattern):
                raise self._malformed("a set is empty or not closed")
            members = result.operands[-1][1]
            if operator := self.take(self.set_operators):
                if not members or self.pattern.startswith(("]", "-"), self.position):
                    raise self.refusal(f"{operator[0]} without a set on each side")
                result.operands.append((operator[0], []))
            else:
                members.append(self._member())
        return result

    def _member(self) -> Member:
        if self.take(r"\["):
            return self._set()
        if found := self._class():
            return found
        first = self._character()
        if not self.take(rf"(?!{self.set_operators})-(?!\])"):
            return first
        if self.take(rf"\[|{self.set_operators}|{_CLASS}"):
            raise self.refusal("a range that ends in no character", r"write \- for a hyphen")
        last = self._character()
        if last.value < first.value:
            raise self._malformed(f"the range {first.source}-{last.source} runs backwards")
        return Range(first, last)

    def _class(self) -> Class | Set | None:
        if not (found := self.take(_CLASS)):
            return None
        if len(found[0]) == 2:
            return Class(found[0])
        written = found[0][2:].strip("{}").removeprefix("^")
        if name := _property(written):
            return Class(found[0], name)
        return self.unlisted(Class(found[0]), written)

    def _character(self) -> Character:
        if backspace := self.take(r"\\b"):  # Outside a set it has been taken for an anchor.
            return Character(backspace[0], "\b")
        if not (found := self.take(_CHARACTER)):
            raise self.refusal(self.pattern[self.position : self.position + 2] or "the end")
        if digits := found["braced"] or (found["hex"] or "")[1:]:
            point = int(digits, 16)
        elif found["octal"]:
            point = int(found["octal"], 8)
        else:
            point = ord(found["plain"][-1] if found["plain"] else _CONTROLS[found["control"]])
        if point > 0x10FFFF:
            raise self._malformed(f"{found[0]} is no character")
        return Character(found[0], chr(point))


def parts_of(pattern: str, legacy: bool = False) -> Iterator[tuple[str, str]]:
    """The kind and the source of each token, in a pattern for `regex` or in a `legacy` one."""
    form = _PARTS % ((r"\[:\^?\w+:\]|(?&set)|", "") if legacy else ("", "NRX"))
    try:
        # Where sets nest, brackets that never close can be paired in very many ways.
        for part in regex.finditer(form, pattern, timeout=SECONDS_TO_READ if legacy else None):
            yield part.lastgroup or "", part[0]
    except TimeoutError:
        raise TokenizerError("the pattern's brackets do not pair up") from None


def _property(source: str) -> str:
    """What `regex` calls a general category, a script or a listed property; "" for any other."""
    if re.fullmatch("[CLMNPSZ]|L[ultmo]|M[nce]|N[dlo]", source):
        return source
    key = re.sub("[ _-]", "", source).lower()
    if not (found := re.fullmatch(r"(?:(gc|generalcategory|sc|script)=)?([a-z]+)", key)):
        return ""
    if key in _PROPERTIES.split():
        return key
    for kind in [found[1]] if found[1] else ["gc", "sc"]:
        try:
            regex.compile(rf"\p{{{kind}={found[2]}}}")
        except regex.error:
            continue
        # The scanner finds the members of a category sooner by its usual spelling.
        return (
            key.title() if kind == "gc" and len(key) <= 2 and key != "lc" else f"{kind}={found[2]}"
        )
    return ""
