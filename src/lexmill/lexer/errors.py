"""The error for text that a lexer cannot take, with the line and a caret."""

import re

from lexmill.core.errors import InputError
from lexmill.display import columns, printable
from lexmill.lexer._source import Source

CONTEXT = 60  # characters of an excerpt, on each side of the caret
LONGEST_QUOTE = 40


class LexError(InputError):
    """`problem` at `line` and `column`, from 1, which is character `offset` of the text or `file`.

    The message is `summary`, and then `excerpt`: the line, with a caret under the place.

    >>> next(lm.Lexer({"A": "a"}).find_errors("a?")).summary
    "line 1, column 2: no rule matches '?'; remove it, or add a rule for it"
    """

    __module__ = "lexmill"

    def __init__(
        self,
        problem: str,
        line: int,
        column: int,
        offset: int,
        excerpt: str,
        file: str | None = None,
    ) -> None:
        super().__init__(problem, line, column, offset, excerpt, file)
        self.problem = problem
        self.line = line
        self.column = column
        self.offset = offset
        self.excerpt = excerpt
        self.file = file

    @property
    def summary(self) -> str:
        """The message's first line: the place and the problem."""
        file = "" if self.file is None else f"{self.file}: "
        return printable(f"{file}line {self.line}, column {self.column}: {self.problem}")

    def __str__(self) -> str:
        return f"{self.summary}\n{self.excerpt}".rstrip("\n")


def error_at(source: Source, offset: int, problem: str) -> LexError:
    line, column = source.place(offset)
    file = None if source.file is None else str(source.file)
    excerpt = _excerpt(source.text, offset - source.origin, column) if source.text else ""
    return LexError(problem, line, column, offset, excerpt, file)


def quoted(value: object) -> str:
    """A token's value, short enough for a message."""
    text = value if isinstance(value, str) else repr(value)
    start = text[:LONGEST_QUOTE]
    return (repr(start) if text is value else start) + "…" * (start != text)


def _excerpt(text: str, index: int, column: int) -> str:
    before = text[index - min(column - 1, CONTEXT) : index]
    after = re.split("[\r\n]", text[index : index + CONTEXT + 1])[0]
    left = "…" * (column - 1 > CONTEXT) + printable(before.expandtabs(4))
    right = printable(after[:CONTEXT].expandtabs(4)) + "…" * (len(after) > CONTEXT)
    return f"    {left}{right}\n    {' ' * columns(left)}^"
