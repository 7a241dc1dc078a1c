"""One rule: what it matches, and what happens when it does."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import Any, TypeAlias

from lexmill.core.errors import InputError
from lexmill.scanner import Pattern, RuleError, source_of

RuleLike: TypeAlias = "Rule | Pattern | Collection[str]"
DATA_OPTIONS = {"push": None, "pop": False, "ignore_case": False}


class Rule:
    """A pattern, or a list of literal texts, with what is to happen when it matches.

    `push` enters the mode of that name, and `pop` leaves the present one; with both, the new mode
    takes its place. `convert` turns the token's text into its value. `ignore_case` is as `(?i)`.

    >>> list(lm.Lexer({"NUM": Rule("[0-9]+", convert=int), "OP": ["+", "*"]}).tokenize("2*3"))
    [Token(type='NUM', value=2), Token(type='OP', value='*'), Token(type='NUM', value=3)]
    """

    __module__ = "lexmill"
    __slots__ = ("convert", "ignore_case", "pattern", "pop", "push")

    def __init__(
        self,
        pattern: "Pattern | Collection[str]",
        *,
        push: str | None = None,
        pop: bool = False,
        convert: Callable[[str], Any] | None = None,
        ignore_case: bool = False,
    ) -> None:
        self.pattern = pattern
        self.push = push
        self.pop = pop
        self.convert = convert
        self.ignore_case = ignore_case

    def __repr__(self) -> str:
        options = (f", {key}={value!r}" for key, value in _options(self).items())
        return f"Rule({self.pattern!r}{''.join(options)})"


def checked(rule: RuleLike, label: str) -> Rule:
    """A copy that shares nothing with the caller; its pattern is a `str` or a tuple of them."""
    if not isinstance(rule, Rule):
        rule = Rule(rule)
    if rule.push is not None and not isinstance(rule.push, str):
        raise RuleError(f"{label} has push={rule.push!r}; give the name of a mode")
    for flag in ("pop", "ignore_case"):
        if getattr(rule, flag) not in (True, False):
            raise RuleError(f"{label} has {flag}={getattr(rule, flag)!r}; give true or false")
    if rule.convert is not None and not callable(rule.convert):
        raise RuleError(f"{label} has convert={rule.convert!r}; give a function, such as int")
    return Rule(_checked_pattern(rule.pattern, label), **_options(rule))


def expression(rule: Rule) -> str:
    """The regular expression of a checked rule."""
    source = rule.pattern
    if isinstance(source, tuple):
        # Of alternatives, the first that matches counts.
        source = "|".join(map(re.escape, sorted(source, key=len, reverse=True)))
    return f"(?i){source}" if rule.ignore_case else str(source)


def as_data(rule: Rule, label: str) -> Any:
    """A checked rule as a rules file or `settings` holds it."""
    if rule.convert is not None:
        raise InputError(
            f"{label} has a converter, and code cannot be saved as settings; "
            "leave convert= out, or pickle the lexer"
        )
    pattern = list(rule.pattern) if isinstance(rule.pattern, tuple) else rule.pattern
    return {"pattern": pattern, **options} if (options := _options(rule)) else pattern


def from_data(data: Any, label: str) -> RuleLike:
    if not isinstance(data, Mapping):
        return checked(data, label)
    options = {str(key).lower().replace("-", "_"): value for key, value in data.items()}
    if "convert" in options:
        raise RuleError(f"{label} has convert, but a file holds no code; convert in your program")
    if unknown := options.keys() - {"pattern", *DATA_OPTIONS}:
        raise RuleError(
            f"{label} has {min(unknown)!r}, which is none of pattern, {', '.join(DATA_OPTIONS)}"
        )
    if "pattern" not in options or len(options) < len(data):
        raise RuleError(f"{label} needs one pattern, as in {{ pattern = '[)]', pop = true }}")
    return Rule(**options)


def _options(rule: Rule) -> dict[str, Any]:
    defaults = {**DATA_OPTIONS, "convert": None}.items()
    return {key: value for key, default in defaults if (value := getattr(rule, key)) != default}


def _checked_pattern(pattern: Any, label: str) -> str | tuple[str, ...]:
    if not isinstance(pattern, list | tuple | set | frozenset):
        return source_of(pattern, label)
    if not pattern or not all(isinstance(text, str) and text for text in pattern):
        raise RuleError(f"{label} must list one or more literal texts, each a non-empty str")
    return tuple(pattern if isinstance(pattern, list | tuple) else sorted(pattern))
