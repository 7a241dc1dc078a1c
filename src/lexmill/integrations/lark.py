"""Lets a lexer stand in for Lark's own."""

from collections.abc import Callable, Generator, Iterator
from typing import Any

import lark
from lark.lexer import PatternStr

from lexmill.lexer.grammar import Grammar
from lexmill.scanner import RuleError

Tokenize = Callable[[Any], Iterator[Any]]
# Lark's name for each string in its grammar, by the lexer's type for it, its text, and whether
# that is in lower case because any case will do.
Literals = dict[tuple[str, str, bool], str]


def lexer_class(tokenize: Tokenize, grammar: Grammar) -> type[lark.lexer.Lexer]:
    class LarkLexer(lark.lexer.Lexer):
        __future_interface__ = 2

        def __init__(self, configuration: Any) -> None:
            self._literals = _literals(grammar, configuration.terminals)

        def lex(self, lexer_state: Any, parser_state: Any) -> Iterator[lark.Token]:
            # Lark asks again after `on_error`, and the state is all that it carries over.
            if not isinstance(lexer_state.text, Generator):
                lexer_state.text = _tokens(tokenize, lexer_state.text, self._literals)
            for token in lexer_state.text:
                lexer_state.last_token = token
                yield token

    return LarkLexer


def _literals(grammar: Grammar, terminals: list[Any]) -> Literals:
    names = {}
    for terminal in terminals:
        if not isinstance(terminal.pattern, PatternStr):
            continue
        text = terminal.pattern.value
        for scanner, actions in zip(grammar.scanners, grammar.actions, strict=True):
            rule, end = scanner.first_token(text)
            if rule != scanner.gap and end == len(text):
                any_case = "i" in terminal.pattern.flags
                kind = grammar.types[actions[rule].kind]
                names[kind, text.lower() if any_case else text, any_case] = terminal.name
                break
        else:
            if terminal.name not in grammar.types:
                raise RuleError(f"the grammar has {text!r}, which is no token; add a rule for it")
    return names


def _tokens(tokenize: Tokenize, text: Any, literals: Literals) -> Iterator[lark.Token]:
    if isinstance(text, lark.TextSlice):
        if (text.start, text.end) != (0, len(text.text)):
            raise TypeError("lexmill lexes whole texts; pass the slice as a str")
        text = text.text
    for token in tokenize(text):
        source, start, end = token.source, token.start, token.end
        spelling = source.text[start - source.origin : end - source.origin]
        kind = literals.get((token.type, spelling, False))
        kind = kind or literals.get((token.type, spelling.lower(), True), token.type)
        result = lark.Token(kind, spelling, start, token.line, token.column, end_pos=end)
        result.end_line, result.end_column = source.place(end)
        result.value = token.value
        yield result
