import functools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Self, TextIO

from lexmill.core.errors import InputError
from lexmill.lexer._driver import scan
from lexmill.lexer._plan import Plan
from lexmill.lexer._tokens import Token, find_errors, tokenize
from lexmill.lexer.errors import LexError
from lexmill.lexer.grammar import MAIN, Grammar
from lexmill.lexer.rule import RuleLike
from lexmill.lexer.settings import arguments_from, settings_from
from lexmill.scanner import RuleError, Scanner, Spans

if TYPE_CHECKING:
    import lark

FileName = str | os.PathLike[str] | None


class Lexer:
    r"""Cuts text into tokens by named regular expressions.

    >>> lexer = Lexer({"NAME": r"[a-z]+", "NUM": r"\d+", "WS": r"\s+"}, skip=["WS"])
    >>> list(lexer.tokenize("x 42"))
    [Token(type='NAME', value='x'), Token(type='NUM', value='42')]

    rules: by name, each a pattern, a list of literal texts, or a `Rule`.
    skip: the rules whose tokens are dropped.
    errors: whether bad text raises `LexError`, or becomes an `ERROR` token.
    match: the longest match wins, and the earlier rule a tie; or the first rule that matches.
    modes: further sets of rules by name, for a `Rule` to push. `rules` is mode `"main"`.
    indent: the rule that ends a line. It adds `INDENT` and `DEDENT` tokens, as in Python.
    brackets: pairs of rules between which lines and indentation do not count.
    """

    __module__ = "lexmill"
    __slots__ = ("_grammar", "_lenient", "_plan")

    def __init__(
        self,
        rules: Mapping[str, RuleLike],
        *,
        skip: Iterable[str] = (),
        errors: Literal["raise", "token"] = "raise",
        match: Literal["longest", "first"] = "longest",
        modes: Mapping[str, Mapping[str, RuleLike]] | None = None,
        indent: str | None = None,
        brackets: Iterable[Sequence[str]] = (),
    ) -> None:
        if errors not in ("raise", "token"):
            raise InputError(f"errors must be 'raise' or 'token', not {errors!r}")
        grammar = self._grammar = Grammar(rules, modes or {}, skip, match, indent, brackets)
        self._plan = Plan(grammar)
        self._lenient = errors == "token"

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a lexer from the TOML file at `path`: its options, and then a `[rules]` table.

        >>> lexer = Lexer.load("examples/json.toml")  # doctest: +SKIP
        """
        from lexmill.lexer.rules_file import read_settings

        try:
            return cls.from_settings(read_settings(path))
        except ValueError as error:  # Not only ours: Python refuses an overlong integer.
            raise RuleError(f"{os.fspath(path)}: {error}") from None

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Self:
        """The lexer whose `settings` these are.

        >>> Lexer.from_settings(Lexer({"NUM": "[0-9]+"}).settings).types
        ('NUM', 'ERROR')
        """
        return cls(**arguments_from(settings))

    @property
    def settings(self) -> dict[str, Any]:
        """What defines this lexer, as data that JSON can hold. Converters raise `InputError`."""
        return settings_from(self._arguments())

    @property
    def types(self) -> tuple[str, ...]:
        """The name for each id of `scan`: the rules, `ERROR`, then any `INDENT` and `DEDENT`."""
        return self._grammar.types

    @property
    def slow_rules(self) -> dict[str, str]:
        """The rules that the `regex` package matches, not the automaton, each with the reason."""
        return {
            self.types[actions[number].kind]: reason
            for scanner, actions in zip(self._grammar.scanners, self._grammar.actions, strict=True)
            for number, reason in scanner.fallbacks.items()
        }

    @property
    def scanner(self) -> Scanner | None:
        """For lexmill's own kernels; no part of the public interface. None with modes or indent."""
        grammar = self._grammar
        return None if grammar.switches or grammar.indent else grammar.scanners[0]

    def tokenize(self, text: str | TextIO, *, file: FileName = None) -> Iterator[Token]:
        """The tokens of a text or an open file, one at a time. Errors name `file`, if it is given.

        A `LexError` comes when its place is reached, and the iterator can go on after it.

        >>> [kind for kind, text in Lexer({"NUM": "[0-9]+", "OP": ["+"]}).tokenize("1+2")]
        ['NUM', 'OP', 'NUM']
        """
        return tokenize(self._plan, text, file, self._lenient)

    def scan(self, text: str, *, file: FileName = None) -> Spans:
        """All the tokens of `text`, as arrays, with no converter called. Errors name `file`.

        >>> spans = Lexer({"NAME": "[a-z]+", "NUM": "[0-9]+"}).scan("ab12")
        >>> spans.ids.tolist(), spans.starts.tolist(), spans.ends.tolist()
        ([0, 1], [0, 2], [2, 4])
        """
        return scan(self._plan, text, file, self._lenient)

    def find_errors(self, text: str | TextIO, *, file: FileName = None) -> Iterator[LexError]:
        """Every error in a text or an open file, in one pass, whatever `errors` is set to.

        >>> [error.column for error in Lexer({"A": "a"}).find_errors("a?a!")]
        [2, 4]
        """
        return find_errors(tokenize(self._plan, text, file, False))

    def for_lark(self) -> "type[lark.lexer.Lexer]":
        """This lexer as `lark.Lark` takes it.

        >>> from lark import Lark
        >>> parser = Lark('start: "a"+', parser="lalr", lexer=Lexer({"A": "a"}).for_lark())
        """
        from lexmill.integrations.lark import lexer_class

        return lexer_class(self.tokenize, self._grammar)

    def _arguments(self) -> dict[str, Any]:
        grammar = self._grammar
        return {
            "rules": grammar.modes[MAIN],
            "skip": sorted(grammar.skip),
            "errors": "token" if self._lenient else "raise",
            "match": grammar.match,
            "modes": {mode: rules for mode, rules in grammar.modes.items() if mode != MAIN},
            "indent": grammar.indent,
            "brackets": [list(pair) for pair in grammar.brackets],
        }

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(type(self), **self._arguments()), ()

    def __repr__(self) -> str:
        return f"<Lexer of {sum(map(len, self._grammar.actions))} rules>"
