"""Makes several rules of one pattern, so that `regex` is asked only about the part that needs it.

A scanner that takes the first rule to match finds with the rules `a` and `b` what `a|b` finds.
"""

import re
from collections.abc import Iterable
from itertools import accumulate, groupby

from lexmill.scanner.compile import backtracking
from lexmill.scanner.compile.rules import MAX_COPIES
from lexmill.scanner.compile.syntax import BACK_REFERENCE, parse
from lexmill.scanner.compile.tree import ANYTHING, Choice, Survey
from lexmill.subword.patterns.syntax import parts_of


def needs_regex(pattern: str) -> bool:
    return bool(Survey(parse(pattern)).opaque)


def has_slow_part(pattern: str) -> bool:
    """Whether it needs `regex`, and is sound. If it is not, the scanner will say why."""
    try:
        if not needs_regex(pattern) or backtracking.copies_made(pattern) > MAX_COPIES:
            return False
        backtracking.compiled(pattern, "the pattern")
    except (RecursionError, ValueError):
        return False
    return True


def alternatives_of(pattern: str) -> list[str]:
    """Those at the top level, if each means alone what it does there; else the pattern whole."""
    alternatives = [""]
    depth = 0
    first_capture = None
    for kind, part in parts_of(pattern):
        if part == "|" and not depth:
            alternatives.append("")
            continue
        alternatives[-1] += part
        if kind == "group" and not part.endswith(")"):
            depth += 1
            if re.fullmatch(r"\((\?P?<\w+>)?", part):
                first_capture = first_capture or len(alternatives)
        depth -= part == ")"
    trees = tuple(map(parse, alternatives))
    # Alone, an alternative would lose a flag set before it, or number its groups anew.
    if parse(pattern) != Choice(trees):
        return [pattern]
    for number, tree in enumerate(trees, 1):
        unknown = {node.reason for node in Survey(tree).opaque if node.superset is ANYTHING}
        if unknown and (unknown != {BACK_REFERENCE} or number != first_capture):
            return [pattern]
    return alternatives


def bare_alternatives(pattern: str) -> list[str]:
    """The same, and those within a non-capturing group that is a whole alternative."""
    found = []
    for alternative in alternatives_of(pattern):
        parts = [part for _, part in parts_of(alternative)]
        depths = accumulate(
            (part[0] == "(") - (part[-1] == ")" and part[0] in "()") for part in parts
        )
        enclosed = parts[:1] == ["(?:"] and all(list(depths)[:-1])
        found += bare_alternatives("".join(parts[1:-1])) if enclosed else [alternative]
    return found


def as_rules(alternatives: Iterable[str]) -> tuple[str, ...]:
    """Neighbours that the same engine matches make one rule."""
    return tuple("|".join(run) for _, run in groupby(alternatives, needs_regex))
