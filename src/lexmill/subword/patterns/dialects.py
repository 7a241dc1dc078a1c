"""Translates patterns: tiktoken's to Oniguruma's, and Oniguruma's to those of `regex`.

A tokenizer.json holds Oniguruma's. A pattern that is given to `load` or `train` is read as
tiktoken's engine, fancy-regex, reads it.
"""

import re
from collections.abc import Iterator

import regex

from lexmill.core._text import code_point_range
from lexmill.core.errors import InputError
from lexmill.subword.patterns import legacy
from lexmill.subword.patterns.case_folding import begins_long_folding, cases_of, closure, folding_to
from lexmill.subword.patterns.legacy import BOUNDARY, NO_BOUNDARY, WORD_MEMBERS
from lexmill.subword.patterns.syntax import Character, Class, Flags, Member, Range, Set, Translator

_UNREPEATED = r".(?!\s*(?:[?*+{#]|\(\?#))"
_HEX_DIGITS = "0-9a-fA-F"
# Where a grapheme cluster goes on. Unlike the \X of `regex`, Oniguruma's parts Indic conjuncts.
_JOINED = re.sub(
    "<([A-Z]+)>",
    r"\\p{GCB=\1}",
    r"(?<=\r)(?=\n)|(?<![<CN>\r\n])(?![<CN>\r\n])(?:(?=[<EX><ZWJ><SM>])|(?<=<PP>)"
    r"|(?<=<L>)(?=[<L><V><LV><LVT>])|(?<=[<LV><V>])(?=[<V><T>])|(?<=[<LVT><T>])(?=<T>)"
    r"|(?=\p{ExtPict})(?<=\p{ExtPict}<EX>*<ZWJ>)|(?=<RI>)(?<=(?<!<RI>)(?:<RI><RI>)*<RI>))",
)
_FOR_REGEX = {
    **legacy.ONIGURUMA_ANCHORS,
    **legacy.ONIGURUMA_SETS,
    r"\X": f"(?>(?s:.)(?:(?:{_JOINED})(?s:.))*)",
    r"\N": ".",
    r"\O": "(?s:.)",
    r"\R": r"(?:\r\n|\r(?!\n)|[\n\v\f\x85\u2028\u2029])",
}
# Elsewhere \w takes the two joiners instead.
_RUST_WORD = r"[\w\x{200C}\x{200D}]"
_FOR_ONIGURUMA = {
    "^": r"\A",
    "$": r"\z",
    r"\Z": r"(?=\n*\z)",
    r"\w": _RUST_WORD,
    r"\W": _RUST_WORD.replace("[", "[^"),
    r"\b": BOUNDARY.format(_RUST_WORD),
    r"\B": NO_BOUNDARY.format(_RUST_WORD),
}
_UNDER_FLAG = {
    ("m", "^"): r"(?<![^\n])",
    ("m", "$"): r"(?![^\n])",
    ("a", r"\b"): BOUNDARY.format("(?-i:[0-9A-Z_a-z])"),
    ("a", r"\B"): NO_BOUNDARY.format("(?-i:[0-9A-Z_a-z])"),
}


def from_oniguruma(pattern: str) -> str:
    """A tokenizer.json's pattern, in the syntax of `regex`."""
    if legacy.is_legacy(pattern):
        return legacy.from_legacy(pattern)
    return _FromOniguruma(pattern).translated()


def to_oniguruma(pattern: str) -> str:
    """A pattern for tiktoken, as a tokenizer.json must have it."""
    # Of a compiled pattern's flags, these two matter only when case is ignored.
    pattern = re.sub(r"^\(\?([amsx]*)f?V1\)", r"(?u\1)", pattern)
    try:
        return _ToOniguruma(pattern).translated()
    except RecursionError:
        raise InputError("the pattern is nested too deeply; use fewer brackets") from None


class _Folding(Translator):
    """Under the flag i, Oniguruma alone matches ß with ss, and ss with ß."""

    previous = ""

    def branch(self) -> None:
        self.previous = ""

    def closure(self, pattern: str) -> tuple[str, list[str]]:
        """Of the set that was just read. Its length is of no account in a run or a look-around."""
        before = self.pattern[max(self.atom_start - 5, 0) : self.atom_start]
        after = self.pattern[self.position : self.position + 1]
        alone = after == ")" and bool(re.search(r"(?<!\\)\(\?<?[=!]\Z", before))
        return closure(pattern, any_length=alone or after in ("*", "+"))

    def folds_long(self, member: Member, flags: Flags) -> bool:
        """Whether a letter is part of such a match, alone or with the one that was read before."""
        letter = member.value if isinstance(member, Character) and "i" in flags else ""
        previous, self.previous = self.previous, letter
        if len(letter.casefold()) > 1:
            return True
        return bool(previous and letter) and begins_long_folding(previous + letter)


class _FromOniguruma(_Folding):
    """The flags are written out, so that the result has none."""

    flag_letters = "imx"

    def one_of(self, member: Character | Class | Set, flags: Flags) -> str:
        if self.folds_long(member, flags):
            raise self.refusal(
                "ignoring the case of ß, ffi or the like",
                "write each as a set, such as [sS]",
            )
        self._check(member)
        if isinstance(member, Character):
            return self._letter(member) if "i" in flags else escaped(member.value)
        if isinstance(member, Class):
            return _FOR_REGEX.get(member.source) or _class(member)
        body = _plain(member._replace(negated=False))
        others, long_foldings = self.closure(body) if "i" in flags else ("", [])
        if others:
            body = _union([body, f"[{others}]"])
        if member.negated:
            return _negated(body)
        choices = ["".join(map(_any_case, text)) for text in long_foldings]
        return f"(?:{'|'.join([body, *choices])})" if choices else body

    def special(self, source: str, flags: Flags) -> str:
        self.previous = ""
        if source == r"\X" and self.looking_behind:
            raise self.refusal(f"{source} in a look-behind")
        return "(?s:.)" if source == "." and "m" in flags else _FOR_REGEX.get(source, source)

    def opening(self, source: str) -> str:
        return "(?:" if source.endswith(":") else "(" if source[-2:-1].isalnum() else source

    def switched(self, source: str, rest: str, splits_branch: bool) -> str:
        return f"(?:{rest})"

    def repeated(self, body: str, count: str, suffix: str) -> str:
        if re.fullmatch(r"\{.*\}\+|\{\d+\}\?", count + suffix):
            # The second sign repeats the repeat; it neither makes it possessive nor lazy.
            if suffix == "+" and re.match(r"\{0*[,}]", count):
                raise self.refusal(f"{count}+")
            return f"(?:{body}{count}){suffix}"
        return body + count + suffix

    def can_skip(self, count: str, suffix: str) -> bool:
        return super().can_skip(count, suffix) or bool(re.fullmatch(r"\{\d+\}\?", count + suffix))

    def unlisted(self, member: Class, name: str) -> Class | Set:
        if letter := {"word": "w", "xdigit": "h"}.get(name.lower()):
            return Class("\\" + (letter.upper() if member.negated else letter))
        if name.lower() in ("graph", "print"):
            return member._replace(name=name)
        if re.fullmatch(r"(?i)in[\w -]+", name) and _ranges(rf"\p{{blk={name[2:]}}}"):
            return member._replace(name="blk=" + re.sub("[ _-]", "", name[2:]))
        return super().unlisted(member, name)

    def _letter(self, letter: Character) -> str:
        """With the next, if the two are written plainly and one character folds to them."""
        pair = self.pattern[self.position - 1 : self.position + 1]
        plain = letter.source == letter.value and pair.isascii() and not self.looking_behind
        if plain and begins_long_folding(pair) and self.take(_UNREPEATED):
            self.previous = pair[1]
            return f"(?:{''.join(map(_any_case, pair))}|[{folding_to(pair)}])"
        return _any_case(letter.value)

    def _check(self, member: Member) -> None:
        for part in _leaves(member):
            if isinstance(part, Class):
                if part.name and "{" not in part.source:
                    remedy = f"write {part.source[:2]}{{{part.name}}}"
                    raise self.refusal(part.source, remedy)
            elif _unlike_in_oniguruma(part):
                raise self.refusal(part.source, rf"write \x{{{ord(part.value):X}}} for a character")


class _ToOniguruma(_Folding):
    """What means the same is left as it was written, since a tokenizer's checksum covers it."""

    set_operators = "&&|--|~~"
    flag_letters = "aimsux"

    def one_of(self, member: Character | Class | Set, flags: Flags) -> str:
        if "a" in flags and (listed := self._in_ascii(member, flags)):
            self.previous = ""
            return f"(?-i:{self._written(listed)})" if "i" in flags else self._written(listed)
        if "i" in flags and isinstance(member, Class) and _negates(member):
            member = Set(True, [("", [Class(rf"\p{{{member.name}}}", member.name)])])
        folds_long = self.folds_long(member, flags)
        if isinstance(member, Character):
            backslashed = member.source == "\\" + member.value
            if backslashed and (member.value in "<>" or ("i" in flags and member.value.isalpha())):
                raise self.refusal(member.source, "leave out the backslash")
            if folds_long:
                self.previous = ""
                return f"(?-i:[{cases_of(member.value)}])"
            return self._written(member)
        text = self._written(member)
        if "i" not in flags:
            return text
        if isinstance(member, Set):
            flat = len(member.operands) == 1 and not any(map(_negates, member.operands[0][1]))
        else:
            flat = not _negates(member)
        if not flat:
            raise self.refusal("ignoring case in a set that is made by negation or intersection")
        is_set, negated = text[0] == "[", text.startswith("[^")
        body = f"[{text[2:]}".replace("[^", r"[\^", text[2] == "^") if negated else text
        others, long_foldings = self.closure(_FromOniguruma(body).translated())
        # Oniguruma ignores case only between brackets.
        if (long_foldings and not negated) if is_set else others:
            return f"(?-i:[{'^' * negated}{body}{others}])"
        return text

    def special(self, source: str, flags: Flags) -> str:
        self.previous = ""
        if self.looking_behind and source not in (".", "^", r"\A"):
            raise self.refusal(f"{source} in a look-behind")
        for flag in flags:
            if (flag, source) in _UNDER_FLAG:
                return _UNDER_FLAG[flag, source]
        return _FOR_ONIGURUMA.get(source, source)

    def opening(self, source: str) -> str:
        if self.looking_behind and source[-1] != ":":
            raise self.refusal(f"{source} in a look-behind")
        return _flags_kept(source) if source[-1] == ":" else source.replace("?P", "?")

    def switched(self, source: str, rest: str, splits_branch: bool) -> str:
        # Oniguruma ends the flags with any group, and takes the branches after them as one.
        if splits_branch or self.position < len(self.pattern):
            raise self.refusal(f"{source} at this place", f"write {source[:-1]}:…) instead")
        return _flags_kept(source).replace("(?)", "") + rest

    def repeated(self, body: str, count: str, suffix: str) -> str:
        if count[0] == "{" and suffix == "+":
            return f"(?>{body}{count})"
        return body + count + ("" if re.fullmatch(r"\{\d+\}", count) else suffix)

    def ignored(self, source: str) -> str:
        return source

    def unlisted(self, member: Class, name: str) -> Class | Set:
        if name.lower() == "word":
            return Class(r"\W" if member.negated else r"\w")
        if name.lower() in ("graph", "print"):
            # Unlike Oniguruma's, tiktoken's leave out the whole category C.
            others: list[Member] = [Class(r"\p{C}", "C"), Class(r"\s")]
            return Set(not member.negated, [("", others[: 1 + (name.lower() == "graph")])])
        if ranges := _ranges(rf"\p{{{name}}}"):
            return Set(member.negated, [("", ranges)])
        return super().unlisted(member, name)

    def _in_ascii(self, member: Member, flags: Flags) -> Set | None:
        """What was just read, as `regex` reads it under the flag a, if that can matter."""
        if "i" not in flags and not any(isinstance(part, Class) for part in _leaves(member)):
            return None
        source = self.pattern[self.atom_start : self.position]
        if not (ranges := _ranges(f"(?V1a{'i' * ('i' in flags)})(?-f:{source})")):
            raise self.refusal(f"{source} under the flag a")
        return Set(False, [("", ranges)])

    def _written(self, member: Member) -> str:
        if isinstance(member, Character):
            unlike = _unlike_in_oniguruma(member)
            if member.source.startswith(r"\U"):
                return rf"\x{{{member.source[2:]}}}"
            return rf"\x{{{ord(member.value):X}}}" if unlike else member.source
        if isinstance(member, Range):
            return "-".join(map(self._written, member))
        if isinstance(member, Class):
            if member.name and not re.fullmatch(r"\\.\{[^=]*\}", member.source):
                name = member.source[2:].strip("{}").rpartition("=")[2]
                return rf"\{'P' if member.negated else 'p'}{{{name}}}"
            return _FOR_ONIGURUMA.get(member.source, member.source)
        text = "[^" if member.negated else "["
        for operator, members in member.operands:
            if operator == "~~":
                raise self.refusal(operator, r"write \~ for a tilde")
            written = list(map(self._written, members))
            for index, part in enumerate(members):
                if part == Class(r"\w"):
                    written[index] = _RUST_WORD[1:-1]
                elif written[index] == "-" and 0 < index < len(members) - 1:
                    # After a class, a hyphen is taken for the middle of a range.
                    written[index] = r"\-" if isinstance(members[index - 1], Class) else "-"
            union = "".join(written)
            text += f"&&[^{union}]" if operator == "--" else operator + union
        return text + "]"


def _flags_kept(source: str) -> str:
    """The flags a, m and u are written out. What is s elsewhere is m to Oniguruma."""
    return re.sub("-(?=[:)])", "", re.sub("[amu]", "", source)).replace("s", "m")


def _ranges(pattern: str) -> list[Member]:
    """The characters that a pattern of `regex` matches; none if it is malformed."""
    try:
        runs = regex.finditer(f"{pattern}+", code_point_range(0x110000))
    except regex.error:
        return []
    ends = ((run[0][0], run[0][-1]) for run in runs)
    return [Range(*(Character(rf"\x{{{ord(c):X}}}", c) for c in pair)) for pair in ends]


def _unlike_in_oniguruma(character: Character) -> bool:
    r"""It lacks \U and \u{…}, and takes \xE9 or \351 for one byte of a character."""
    if re.match(r"\\(?:x[^{]|[0-7])", character.source):
        return not character.value.isascii()
    return character.source.startswith((r"\U", r"\u{"))


def _leaves(member: Member) -> Iterator[Character | Class]:
    if isinstance(member, Set):
        for _, members in member.operands:
            for part in members:
                yield from _leaves(part)
    elif isinstance(member, Range):
        yield from member
    else:
        yield member


def _negates(member: Member) -> bool:
    """Whether it could matter if case is ignored before a negation or after it."""
    if isinstance(member, Set):
        [(_, members), *others] = member.operands
        return member.negated or bool(others) or any(map(_negates, members))
    return isinstance(member, Class) and bool(member.name) and member.negated


def escaped(text: str) -> str:
    return str(regex.escape(text, literal_spaces=True))


def _any_case(character: str) -> str:
    cases = cases_of(character)
    return f"[{cases}]" if cases[1:] else escaped(character)


def _class(member: Class) -> str:
    """As it is between brackets."""
    if member.name:
        return rf"\{'P' if member.negated else 'p'}{{{member.name}}}"
    if members := {"w": WORD_MEMBERS, "h": _HEX_DIGITS}.get(member.source[1].lower()):
        return f"[{'^' * member.negated}{members}]"
    return member.source


def _plain(member: Member) -> str:
    """A pattern for a set's member, since `regex` knows neither sets in sets nor intersection."""
    if isinstance(member, Character):
        return f"[{escaped(member.value)}]"
    if isinstance(member, Range):
        return f"[{escaped(member.first.value)}-{escaped(member.last.value)}]"
    if isinstance(member, Class):
        return text if (text := _class(member))[0] == "[" else f"[{text}]"
    *conditions, last = (_union(list(map(_plain, members))) for _, members in member.operands)
    tests = "".join(f"(?={condition})" for condition in conditions)
    pattern = f"(?:{tests}{last})" if tests else last
    return _negated(pattern) if member.negated else pattern


def _union(patterns: list[str]) -> str:
    """One set in brackets, if none of these is negated or an intersection."""
    plain = "".join(pattern[1:-1] for pattern in patterns if _is_plain(pattern))
    choices = [f"[{plain}]"] * bool(plain) + [p for p in patterns if not _is_plain(p)]
    return f"(?:{'|'.join(choices)})" if choices[1:] else choices[0]


def _negated(pattern: str) -> str:
    return f"[^{pattern[1:]}" if _is_plain(pattern) else f"(?:(?!{pattern})(?s:.))"


def _is_plain(pattern: str) -> bool:
    return pattern[0] == "[" and pattern[1] != "^"
