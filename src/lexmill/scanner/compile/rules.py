"""Checks patterns, and decides whether the automaton or the `regex` package will match each."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple, TypeAlias

import regex

from lexmill.scanner.compile import backtracking
from lexmill.scanner.compile.syntax import parse
from lexmill.scanner.compile.tree import Chars, Choice, Node, Survey, first_sets, nullable
from lexmill.scanner.errors import RuleError, too_deep

Pattern: TypeAlias = "str | re.Pattern[str] | regex.Pattern[str]"

# For all of a scanner's rules together.
MAX_LENGTH = 10_000_000
MAX_COPIES = 1_000_000
MAX_AUTOMATON_SIZE = 1_000_000
TOO_LARGE = "too many states"


class CheckedRule(NamedTuple):
    """With a `fallback_reason`, `regex` matches the rule, and `tree` is only a prefilter.

    With `first_sets_only`, it holds no more than the characters with which a match can begin.
    """

    label: str
    source: str
    tree: Node
    sets: Collection[Chars]
    fallback_reason: str | None
    first_sets_only: bool = False

    def reduced_to_first_sets(self) -> "CheckedRule":
        sets = tuple(dict.fromkeys(first_sets(self.tree)))
        reason = self.fallback_reason or TOO_LARGE
        return CheckedRule(self.label, self.source, Choice(sets), sets, reason, True)


def source_of(pattern: Pattern, label: str = "the pattern") -> str:
    """The pattern as a string, with the flags of a compiled one written inline."""
    if isinstance(pattern, str):
        return pattern
    if not isinstance(pattern, re.Pattern | regex.Pattern) or not isinstance(pattern.pattern, str):
        raise RuleError(f"{label} must be a regular expression in a str, not {pattern!r}")
    engine = re if isinstance(pattern, re.Pattern) else regex
    letters = {"A": "a", "I": "i", "M": "m", "S": "s", "X": "x"}
    if engine is regex:
        letters |= {"F": "f", "W": "w", "V1": "V1", "P": "p", "R": "r"}
    flags = "".join(flag for name, flag in letters.items() if pattern.flags & getattr(engine, name))
    return f"(?{flags}){pattern.pattern}" if flags else pattern.pattern


def check(
    patterns: Sequence[Pattern], labels: Sequence[str], well_formed: Collection[int]
) -> list[CheckedRule]:
    """Patterns listed as `well_formed` are spared the time that `regex` takes to say so."""
    rules = []
    length = copies = size = 0
    for index, (pattern, label) in enumerate(zip(patterns, labels, strict=True)):
        source = source_of(pattern, label)
        length += len(source)
        if length > MAX_LENGTH:
            raise RuleError(f"{label} takes the rules past {MAX_LENGTH:,} characters; use fewer")
        if index not in well_formed:
            copies += backtracking.copies_made(source)
            if copies > MAX_COPIES:
                raise RuleError(
                    f"{label} repeats itself to more than {MAX_COPIES:,} parts, with the rules "
                    "before it; lower the counts, and nest fewer repeats"
                )
            backtracking.compiled(source, label)
        try:
            rule, rule_size = _read(source, label)
        except RecursionError:
            raise too_deep(label) from None
        if size + rule_size > MAX_AUTOMATON_SIZE:
            rule = rule.reduced_to_first_sets()
        else:
            size += rule_size
        rules.append(rule)
    return rules


def _read(source: str, label: str) -> tuple[CheckedRule, int]:
    tree = parse(source)
    survey = Survey(tree)
    empty = nullable(tree)
    if empty and survey.has_unknown:
        empty = backtracking.matcher(source, label)("", 0) is not None
    if empty:
        raise RuleError(
            f"{label} can match empty text; make it read at least one character, as with + for *"
        )
    reason = survey.opaque[0].reason if survey.opaque else None
    return CheckedRule(label, source, tree, survey.sets, reason), survey.size
