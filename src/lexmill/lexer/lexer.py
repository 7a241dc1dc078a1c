import functools
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, Self

from lexmill.lexer.errors import LexError, error_at
from lexmill.lexer.kernels.tokens import Token, TokenIterator
from lexmill.scanner import Pattern, RuleError, Scanner, Spans, source_of


class Lexer:
    r"""Cuts text into tokens by named regular expressions.

    >>> lexer = Lexer({"NAME": r"[a-z]+", "NUM": r"\d+", "WS": r"\s+"}, skip=["WS"])
    >>> list(lexer.tokenize("x 42"))
    [Token(type='NAME', value='x'), Token(type='NUM', value='42')]

    The longest match wins, and the earlier rule wins a tie; with `match="first"`, the first rule
    that matches wins. Unmatched text raises `LexError`, or with `errors="token"` becomes an
    `ERROR` token.
    """

    __module__ = "lexmill"
    __slots__ = ("_error_at", "_scanner", "_settings", "_types")

    def __init__(
        self,
        rules: Mapping[str, Pattern],
        *,
        skip: Iterable[str] = (),
        errors: Literal["raise", "token"] = "raise",
        match: Literal["longest", "first"] = "longest",
    ) -> None:
        if not isinstance(rules, Mapping) or not rules:
            raise RuleError("give the rules as a dict of names and patterns: {'NUM': '[0-9]+'}")
        if errors not in ("raise", "token"):
            raise ValueError(f"errors must be 'raise' or 'token', not {errors!r}")
        for name in rules:
            if not isinstance(name, str) or not name:
                raise RuleError(f"a rule is named {name!r}; name each with a non-empty str")
        skipped = {skip} if isinstance(skip, str) else set(skip)
        if unknown := skipped - rules.keys():
            raise RuleError(
                f"skip names {min(map(repr, unknown))}, which is no rule; "
                f"the rules are {', '.join(rules)}"
            )
        patterns = {name: source_of(pattern, f"rule {name}") for name, pattern in rules.items()}
        self._settings: dict[str, Any] = {"rules": patterns, "skip": sorted(skipped)}
        self._settings |= {"errors": errors, "match": match}
        self._types = (*rules, "ERROR")
        self._scanner = Scanner(
            list(patterns.values()),
            match=match,
            skip=[kind for kind, name in enumerate(rules) if name in skipped],
            keep_gaps=True,
            labels=[f"rule {name}" for name in rules],
            strict=True,
        )
        explain = functools.partial(_unmatched, self._scanner, self._types)
        self._error_at = explain if errors == "raise" else None

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a lexer from a TOML file: its options, and then a `[rules]` table."""
        from lexmill.lexer.rules_file import read_settings

        try:
            return cls(**read_settings(path))
        except ValueError as error:
            raise RuleError(f"{os.fspath(path)}: {error}") from None

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Self:
        """The lexer whose `settings` these are."""
        return cls(**{**settings, "rules": dict(settings["rules"])})

    @property
    def settings(self) -> dict[str, Any]:
        """What defines this lexer, as data that JSON can hold."""
        rules = [list(rule) for rule in self._settings["rules"].items()]
        return {**self._settings, "rules": rules, "skip": list(self._settings["skip"])}

    @property
    def types(self) -> tuple[str, ...]:
        """The name for each id that `scan` gives: the rules in order, then `ERROR`."""
        return self._types

    @property
    def slow_rules(self) -> dict[str, str]:
        """The rules that the `regex` package matches, not the automaton, each with the reason."""
        return {self._types[kind]: reason for kind, reason in self._scanner.fallbacks.items()}

    def tokenize(self, text: str) -> Iterator[Token]:
        """The tokens, one at a time. A `LexError` comes when its place is reached."""
        return TokenIterator(self._scanner.tables, self._types, text, self._error_at)

    def scan(self, text: str) -> Spans:
        """All the tokens at once, as arrays."""
        return self._scanner.scan(text, self._error_at)

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(type(self), **self._settings), ()

    def __repr__(self) -> str:
        return f"<Lexer of {len(self._types) - 1} rules>"


def _unmatched(scanner: Scanner, types: tuple[str, ...], text: str, offset: int) -> LexError:
    kind = scanner.unfinished_rule(text, offset)
    if kind is None:
        problem = f"no rule matches {text[offset]!r}; remove it, or add a rule for it"
    else:
        problem = (
            f"rule {types[kind]} began at {text[offset]!r} and did not finish; "
            "complete the token, or add a rule for what is there"
        )
    return error_at(text, offset, problem)
