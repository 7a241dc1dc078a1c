"""Checks one pattern, and decides whether the automaton or the `regex` package will match it."""

import functools
import re
from typing import NamedTuple, TypeAlias

import regex

from lexmill.scanner.errors import RuleError
from lexmill.scanner.syntax import ANYTHING, UnknownSyntax, parse
from lexmill.scanner.tree import Node, Opaque, can_be_empty, unrolled_size, walk

Pattern: TypeAlias = "str | re.Pattern[str] | regex.Pattern[str]"

MAX_AUTOMATON_SIZE = 200_000
# `regex` writes out every required copy of a counted repeat, at some 300 bytes each.
MAX_SIZE = 1_000_000
TOO_LARGE = "too many states"
_RECURSES = re.compile(r"\(\?[R0]\)")


class CheckedRule(NamedTuple):
    label: str
    source: str
    tree: Node
    fallback_reason: str | None

    @property
    def compiled(self) -> "regex.Pattern[str]":
        return _compile(self.source, self.label)

    def reads_to_end(self, text: str, position: int) -> bool:
        """Whether the search for a match here may come to the end of the text."""
        if _RECURSES.search(self.source):
            # The probe would become a part of what recurs.
            return True
        # `regex` prefers any whole match to a partial one, so all whole ones must fail. The line
        # end closes a last comment.
        probe = _compile(f"(?>{self.source}(?x)\n)(*FAIL)", self.label)
        return probe.match(text, position, partial=True) is not None


def source_of(pattern: Pattern, label: str = "the pattern") -> str:
    """The pattern as a string, with the flags of a compiled one written inline."""
    if isinstance(pattern, str):
        return pattern
    if not isinstance(pattern, re.Pattern | regex.Pattern) or not isinstance(pattern.pattern, str):
        raise RuleError(f"{label} must be a regular expression in a str, not {pattern!r}")
    engine = re if isinstance(pattern, re.Pattern) else regex
    spellings = {"A": "a", "I": "i", "M": "m", "S": "s", "X": "x"}
    if engine is regex:
        spellings |= {"F": "f", "W": "w", "V1": "V1", "P": "p", "R": "r"}
    flags = "".join(
        flag for name, flag in spellings.items() if pattern.flags & getattr(engine, name)
    )
    return f"(?{flags}){pattern.pattern}" if flags else pattern.pattern


def check(pattern: str, label: str, *, well_formed: bool = False) -> CheckedRule:
    """A pattern known to be `well_formed` is spared the time that `regex` takes to say so."""
    try:
        return _check(pattern, label, well_formed)
    except RecursionError:
        raise RuleError(f"{label} nests its groups too deeply; flatten or split it") from None


def _check(pattern: str, label: str, well_formed: bool) -> CheckedRule:
    try:
        tree = parse(pattern)
    except (UnknownSyntax, ValueError):
        compiled = _compile(pattern, label)
        tree = Opaque("syntax that only the regex package knows", ANYTHING)
        empty = compiled.match("") is not None
    else:
        if unrolled_size(tree, optional=False) > MAX_SIZE:
            raise RuleError(
                f"{label} repeats itself to more than {MAX_SIZE:,} parts; lower its counts"
            )
        if not well_formed:
            _compile(pattern, label)
        empty = can_be_empty(tree)
    if empty:
        raise RuleError(
            f"{label} can match empty text; make it read at least one character, as with + for *"
        )
    reason = next((node.reason for node in walk(tree) if isinstance(node, Opaque)), None)
    if reason is None and unrolled_size(tree) > MAX_AUTOMATON_SIZE:
        reason = TOO_LARGE
    return CheckedRule(label, pattern, tree, reason)


@functools.lru_cache(maxsize=256)
def _compile(pattern: str, label: str) -> "regex.Pattern[str]":
    try:
        compiled = regex.compile(pattern, cache_pattern=False)
    except (regex.error, ValueError, KeyError, OverflowError) as error:
        raise RuleError(
            f"{label} is malformed: {error} in {pattern!r}; "
            "put a backslash before a character that is meant literally"
        ) from None
    if compiled.flags & regex.REVERSE:
        raise RuleError(f"{label} matches backwards; remove its (?r) flag")
    return compiled
