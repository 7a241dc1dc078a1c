from collections import deque
from collections.abc import Iterable

from lexmill.core.errors import InputError
from lexmill.lexer._source import Source
from lexmill.lexer._tokens import Token
from lexmill.lexer.errors import LexError, error_at, quoted


class Cursor:
    """Steps through `tokens` for a recursive-descent parser, reading no further than asked.

    >>> lexer = lm.Lexer({"NUM": "[0-9]+", "SIGN": ["+", "-"]})
    >>> cursor = Cursor(lexer.tokenize("-7"))
    >>> cursor.accept("SIGN").value, cursor.expect("NUM").value, cursor.peek()
    ('-', '7', None)
    """

    __module__ = "lexmill"
    __slots__ = ("_ahead", "_last", "_tokens")

    def __init__(self, tokens: Iterable[Token]) -> None:
        if isinstance(tokens, str) or hasattr(tokens, "read"):
            raise TypeError("a cursor takes tokens, not text; pass lexer.tokenize(text)")
        self._tokens = iter(tokens)
        self._ahead: deque[Token] = deque()
        self._last: Token | None = None

    def peek(self, ahead: int = 0) -> Token | None:
        """The next token, or one further `ahead`, without taking it; None past the end.

        >>> Cursor([lm.Token("A", "a"), lm.Token("B", "b")]).peek(1)
        Token(type='B', value='b')
        """
        if ahead < 0:
            raise InputError(f"a cursor cannot look back; ahead must be 0 or more, not {ahead}")
        while len(self._ahead) <= ahead:
            if (token := next(self._tokens, None)) is None:
                return None
            self._ahead.append(token)
        return self._ahead[ahead]

    def accept(self, *types: str, value: object = ...) -> Token | None:
        """Take the next token if it is of one of the `types` and has the `value`, where given.

        >>> cursor = Cursor([lm.Token("OP", "+")])
        >>> cursor.accept("OP", value="-"), cursor.accept("OP", "NUM")
        (None, Token(type='OP', value='+'))
        """
        token = self._ahead[0] if self._ahead else self.peek()
        if token is None or (types and token.type not in types):
            return None
        if value is not ... and token.value != value:
            return None
        self._last = self._ahead.popleft()
        return token

    def expect(self, *types: str, value: object = ...) -> Token:
        """As `accept`, but any other token is a `LexError`.

        >>> Cursor([lm.Token("OP", "+")]).expect("NUM")
        Traceback (most recent call last):
        lexmill.LexError: line 1, column 1: expected NUM, found OP '+'
        """
        token = self.accept(*types, value=value)
        if token is None:
            wanted = [", ".join(types[:-1]), *types[-1:]] if value is ... else [quoted(value)]
            raise self._unexpected(" or ".join(filter(None, wanted)) or "a token")
        return token

    def expect_end(self) -> None:
        """Raise a `LexError` if a token is left."""
        if self.peek() is not None:
            raise self._unexpected("the end of the text")

    def error(self, problem: str) -> LexError:
        """A `LexError` that states `problem`, at the next token or else just after the last."""
        if (token := self.peek()) is not None:
            return token.error(problem)
        if self._last is not None:
            return error_at(self._last.source, self._last.end, problem)
        source = getattr(self._tokens, "source", None) or Source("")
        return error_at(source, source.origin + len(source.text), problem)

    def _unexpected(self, wanted: str) -> LexError:
        token = self.peek()
        if token is None:
            return self.error(f"expected {wanted}, but the text ends")
        shown = "" if token.value == "" else f" {quoted(token.value)}"
        return self.error(f"expected {wanted}, found {token.type}{shown}")
