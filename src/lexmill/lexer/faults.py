"""The words for each thing that can be wrong with a text."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lexmill.lexer.grammar import Grammar

LONGEST_QUOTE = 40
LONGEST_REASON = 200
BAD_DEDENT = "this indentation is that of no enclosing block; line it up with one"
MIXED_TABS = (
    "tabs and spaces are mixed so that this line's block depends on the width of a tab; "
    "indent with only one of them"
)


def quoted(value: object) -> str:
    """A token's value, short enough for a message."""
    if isinstance(value, str):
        return repr(value[:LONGEST_QUOTE]) + "…" * (len(value) > LONGEST_QUOTE)
    shown = repr(value)
    return shown[:LONGEST_QUOTE] + "…" * (len(shown) > LONGEST_QUOTE)


def unmatched(grammar: "Grammar", mode: int, text: str, index: int) -> str:
    where = f" in mode {grammar.mode_names[mode]}" if mode else ""
    rule = grammar.scanners[mode].unfinished_rule(text, index)
    if rule is None:
        return f"no rule{where} matches {text[index]!r}; remove it, or add a rule for it"
    return (
        f"rule {grammar.types[grammar.actions[mode][rule].kind]}{where} began at {text[index]!r} "
        "and did not finish; complete the token, or add a rule for what is there"
    )


def open_mode(grammar: "Grammar", mode: int) -> str:
    return f"the text ends inside mode {grammar.mode_names[mode]}, which began here; close it"


def stray_pop(text: str) -> str:
    return f"{quoted(text)} closes a mode, but none is open; remove it, or add what it closes"


def open_bracket(grammar: "Grammar", closer: int) -> str:
    return f"this bracket is never closed; add its {grammar.closers[closer - 1]}"


def stray_bracket(text: str) -> str:
    return f"{quoted(text)} does not close the bracket last opened; remove it, or pair them up"


def too_deep(limit: int) -> str:
    return f"this is nested more than {limit:,} deep; close some modes, brackets or blocks first"


def refused(name: str, text: str, error: Exception) -> str:
    reason = str(error)[:LONGEST_REASON] or type(error).__name__
    return f"{quoted(text)} is no valid {name}: {reason}"
