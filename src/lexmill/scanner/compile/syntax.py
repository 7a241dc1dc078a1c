"""Reads the structure of a pattern into a tree.

The `regex` package stays the authority: it reports malformed patterns, and says what each
character set holds. Whatever is not known here for certain is left to it.
"""

import functools
import re

import regex

from lexmill.scanner.compile import tree
from lexmill.scanner.compile.charsets import PROPERTY
from lexmill.scanner.compile.tree import Chain, Chars, Choice, Look, Node, Opaque, Repeat, unknown

MAX_NESTING = 100
BACK_REFERENCE = "a back-reference"

_BLANKS = re.compile(r"(?:\s|#.*)*")
_COMMENT = re.compile(r"\(\?#(?:\\.|[^\\)])*\)", re.DOTALL)
_FLAGS = re.compile(r"\(\?([aimsux]*)(?:-([imsx]+))?([:)])")
_GROUP = re.compile(r"\((?:\?P?<\w+>|(?![?*]))")
_LOOK = re.compile(r"\(\?(<?)([=!])")
_BRACES = re.compile(r"\{([0-9]+(?=\})|[0-9]*(?=,))(,?)([0-9]*)\}")
_FUZZY = re.compile(r"\{[0-9<=+,]*+[deis][0-9<=+,deis]*+[:}]")
_SET_ESCAPE = re.compile(
    PROPERTY + r"|\\(?:N\{[\w -]+\}|[pP][CLMNPSZ]|x\w\w|u\w{4}|U\w{8}|[adDfhnrsStvwW])", re.ASCII
)
_OCTAL = re.compile(r"\\(?:0[0-7]{0,2}|[0-7]{3})")
_BACK_REFERENCE = re.compile(r"\\(?![0-7]{3})[1-9][0-9]?|\(\?P=\w+\)")
# A POSIX class with an unusual name, as in `[[:sc:latin:]]`, is left to `regex`.
_SET = re.compile(r"\[\^?\]?(?:\[:\^?[\w =&.-]+:\]|\\.|(?!\[:[^\]]*:\])[^\\\]])*\]", re.DOTALL)
_ASCII_THROUGHOUT = re.compile(r"\(\?[imsx]*a[imsx]*\)")
_CASE_PROPERTY = re.compile(r"(?i)(?:\\p\{|\[:)\^?(?:\w+[=:])?(?:L[ult]\b|upper|lower|title)")
# These three are seldom needed, and so compiled only then.
_SPACED_BRACES = r"\{\s*+(?:#.*+\s*+)*+[0-9<=+,deis](?:[0-9<=+,deis\s]|#.*+)*+[:}]"
_CALL = r"\(\?(?:R|[+-]?[0-9]+|(?:&|P>)\w+)\)"
_CONDITION = r"\(\?\(\w+\)"
_NO_FLAGS: frozenset[str] = frozenset()
_escaped = functools.lru_cache(maxsize=4096)(regex.escape)
_SYNTAX = frozenset("\\()[.^$|?*+{")
_QUANTIFIERS = {"?": (0, 1), "*": (0, None), "+": (1, None)}


class UnknownSyntax(Exception):
    """The pattern is malformed, or uses an extension that only `regex` knows."""


def parse(pattern: str) -> Node:
    try:
        return Parser(pattern).whole()
    except UnknownSyntax:
        return unknown()


class Parser:
    """Also records how far `behind` its start a match may look; an anchor may look one further.

    `group_starts` and `end_anchors` are places in the pattern: of each group's body, and of the
    anchors that the end of the text can sway, such as `$` and word boundaries.
    """

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        self.position = 0
        self.depth = 0
        self.flags: frozenset[str] = frozenset()
        self.behind = 0
        self.end_anchors: list[int] = []
        self.group_starts: list[int] = []

    @property
    def ascii_in_part(self) -> bool:
        """Whether (?a:...) is in force, which `regex` does not carry into the groups inside it."""
        return "a" in self.flags and not _ASCII_THROUGHOUT.match(self.pattern)

    def take(self, form: re.Pattern[str]) -> re.Match[str] | None:
        if found := form.match(self.pattern, self.position):
            self.position = found.end()
        return found

    def peek(self) -> str:
        if "x" in self.flags:
            self.take(_BLANKS)
        return self.pattern[self.position : self.position + 1]

    def accept(self, text: str) -> bool:
        found = bool(self.peek()) and self.pattern.startswith(text, self.position)
        self.position += found * len(text)
        return found

    def whole(self) -> Node:
        root = self.alternatives()
        if self.position < len(self.pattern):
            raise UnknownSyntax
        return root

    def alternatives(self) -> Node:
        parts = [self.chain()]
        while self.accept("|"):
            parts.append(self.chain())
        return parts[0] if len(parts) == 1 else Choice(tuple(parts))

    def chain(self) -> Node:
        parts: list[Node] = []
        while (character := self.peek()) not in ("", "|", ")"):
            if character not in _SYNTAX:
                self.position += 1
                parts.append(self.literal(character))
            elif counts := self.quantifier(character):
                if not parts:
                    raise UnknownSyntax
                parts[-1] = self.repeat(parts[-1], *counts)
            elif (atom := self.atom(character)) is not None:
                parts.append(atom)
        return parts[0] if len(parts) == 1 else Chain(tuple(parts))

    def quantifier(self, character: str) -> tuple[int, int | None] | None:
        if character in _QUANTIFIERS:
            self.position += 1
            return _QUANTIFIERS[character]
        if character != "{":
            return None
        if braces := self.take(_BRACES):
            least, comma, most = braces.groups()
            return int(least or 0), int(most) if most else None if comma else int(least)
        if _FUZZY.match(self.pattern, self.position):
            raise UnknownSyntax
        # In a verbose pattern, `regex` takes blanks and comments inside the braces too.
        if "x" in self.flags and re.compile(_SPACED_BRACES).match(self.pattern, self.position):
            raise UnknownSyntax
        return None

    def repeat(self, body: Node, least: int, most: int | None) -> Node:
        if self.accept("+"):
            return _atomic(Repeat(body, least, most))
        return Repeat(body, least, most, lazy=self.accept("?"))

    def atom(self, character: str) -> Node | None:
        if character in "\\(" and self.take(_BACK_REFERENCE):
            return unknown(BACK_REFERENCE)
        if character == "(":
            return self.parenthesis()
        if character == "\\":
            return self.escape()
        if character == "[":
            if found := self.take(_SET):
                return self.chars(found[0])
            raise UnknownSyntax
        self.position += 1
        if character == ".":
            return tree.ANY if "s" in self.flags else Chars(r"[^\n]")
        if character == "^":
            return _edge_or([tree.NEWLINE] if "m" in self.flags else [], behind=True)
        if character == "$":
            self.end_anchors.append(self.position - 1)
            return _edge_or([tree.NEWLINE if "m" in self.flags else tree.FINAL_NEWLINE])
        return self.literal(character)

    def chars(self, source: str) -> Chars:
        if "i" in self.flags and (_CASE_PROPERTY.search(source) or self.ascii_in_part):
            # What `regex` makes of these depends on how it simplifies the pattern around them.
            raise UnknownSyntax
        return _chars(source, self.flags)

    def literal(self, character: str) -> Chars:
        if "i" in self.flags or character == ".":
            return self.chars(_escaped(character))
        return _chars(character, _NO_FLAGS)

    def escape(self) -> Node:
        # In a verbose pattern, an octal number goes on after blanks.
        if found := self.take(_SET_ESCAPE) or ("x" not in self.flags and self.take(_OCTAL)):
            return self.chars(found[0])
        character = self.pattern[self.position + 1 : self.position + 2]
        if character in ("Z", "z", "b", "B"):
            self.end_anchors.append(self.position)
        self.position += 2
        if character in ("A", "Z", "z"):
            return Look(tree.EDGE, behind=character == "A")
        if character == "X":
            # Where a flag ends depends on how many stand before it.
            self.behind = tree.UNLIMITED
            return Chain((tree.ANY, unknown()))
        if character in ("b", "B"):
            word = self.chars(r"\w")
            inside = character == "B"
            after_word = Chain((Look(word, behind=True), Look(word, negated=not inside)))
            after_other = Chain((Look(word, behind=True, negated=True), Look(word, negated=inside)))
            return Choice((after_word, after_other))
        if not character or (character.isascii() and character.isalnum()):
            raise UnknownSyntax
        return self.literal(character)

    def parenthesis(self) -> Node | None:
        outer = self.flags
        if self.take(_COMMENT):
            return None
        if found := self.take(_FLAGS):
            self.flags = (self.flags | set(found[1])) - set(found[2] or "")
            if "a" in outer and (self.ascii_in_part or "u" in found[1]):
                raise UnknownSyntax
            if "a" in found[1] and found[3] == ")" and found.start() > 0:
                raise UnknownSyntax
            return self.group(outer) if found[3] == ":" else None
        if found := self.take(_LOOK):
            body, behind, negated = self.group(outer), bool(found[1]), found[2] == "!"
            test = _as_look(body, behind)
            if test is None:
                # The sum covers a look-behind inside another.
                self.behind += tree.length_bounds(body)[1] if behind else 0
                return _long_look(body, behind=behind, negated=negated)
            return _negated(test) if negated else test
        if self.accept("(?>"):
            return _atomic(self.group(outer))
        if self.take(_GROUP):
            return self.group(outer)
        if found := self.take(re.compile(_CALL)):
            if not found[0].strip("(?R0)"):
                # A probe for the end of a window would become a part of what recurs.
                self.behind = tree.UNLIMITED
            return unknown()
        if self.take(re.compile(_CONDITION)):
            self.group(outer)
            return unknown()
        raise UnknownSyntax

    def group(self, outer_flags: frozenset[str]) -> Node:
        self.group_starts.append(self.position)
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise RecursionError
        body = self.alternatives()
        if not self.accept(")"):
            raise UnknownSyntax
        self.depth -= 1
        self.flags = outer_flags
        return body


@functools.lru_cache(maxsize=4096)
def _chars(source: str, flags: frozenset[str]) -> Chars:
    return Chars(source, "".join(flag for flag in "ai" if flag in flags))


def _long_look(body: Node, *, behind: bool, negated: bool) -> Opaque:
    reason = "look-around of more than one character"
    if not (negated or behind):
        return Opaque(reason, tree.EMPTY, ahead=body)
    last = body.parts[-1] if isinstance(body, Chain) and body.parts else None
    if isinstance(last, Chars) and not negated:
        return Opaque(reason, Look(last, behind))
    return Opaque(reason, tree.EMPTY)


def _edge_or(sets: list[Chars], *, behind: bool = False) -> Node:
    return Choice(tuple(Look(chars, behind) for chars in (tree.EDGE, *sets)))


def _atomic(node: Node) -> Node:
    """A run of one set gives nothing back if it stops only when full, or outside the set."""
    match node:
        case Repeat(Chars() as chars, least, most, lazy=False):
            stopped = Chain((node, Look(chars, negated=True)))
            if most is None:
                return stopped
            return Choice((Repeat(chars, most, most), stopped)) if least < most else node
    return Opaque("an atomic group or a possessive repeat of more than one character", node)


def _as_look(node: Node, behind: bool) -> Node | None:
    """The body of a look-around as tests of one character, if it needs no more than that."""
    match node:
        case (Chars() as chars) | Repeat(Chars() as chars, least=1):
            return Look(chars, behind)
        case Look():
            return node
        case Chain(parts) if all(map(_is_test, parts)):
            return node
        case Choice(parts):
            tests = [test for part in parts if (test := _as_look(part, behind)) is not None]
            return Choice(tuple(tests)) if len(tests) == len(parts) else None
    return None


def _is_test(node: Node) -> bool:
    if isinstance(node, Chain | Choice):
        return all(map(_is_test, node.parts))
    return isinstance(node, Look)


def _negated(test: Node) -> Node:
    if isinstance(test, Look):
        return test._replace(negated=not test.negated)
    assert isinstance(test, Chain | Choice)
    parts = tuple(map(_negated, test.parts))
    return Chain(parts) if isinstance(test, Choice) else Choice(parts)
