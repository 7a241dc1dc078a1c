"""The error for text that a lexer cannot take, with the line and a caret."""

import re

from lexmill.display import columns, printable
from lexmill.scanner.kernels.lines import Lines

CONTEXT = 60


class LexError(ValueError):
    """`problem` at `line` and `column`, which is character `offset` of the text."""

    __module__ = "lexmill"

    def __init__(self, problem: str, line: int, column: int, offset: int, excerpt: str) -> None:
        super().__init__(problem, line, column, offset, excerpt)
        self.problem = problem
        self.line = line
        self.column = column
        self.offset = offset
        self.excerpt = excerpt

    def __str__(self) -> str:
        return f"line {self.line}, column {self.column}: {self.problem}\n{self.excerpt}"


def error_at(text: str, offset: int, problem: str) -> LexError:
    lines = Lines(text)
    lines.locate(offset)
    before = text[offset - min(lines.column - 1, CONTEXT) : offset]
    after = re.split("[\r\n]", text[offset : offset + CONTEXT + 1])[0]
    left = "…" * (lines.column - 1 > CONTEXT) + printable(before.expandtabs(4))
    right = printable(after[:CONTEXT].expandtabs(4)) + "…" * (len(after) > CONTEXT)
    excerpt = f"    {left}{right}\n    {' ' * columns(left)}^"
    return LexError(problem, lines.line, lines.column, offset, excerpt)
