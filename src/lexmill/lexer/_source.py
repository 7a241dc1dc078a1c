"""The text that tokens came from, kept so that their lines and errors can be worked out later."""

from typing import Any

from cython.cimports.lexmill.core._lines import Lines
from cython.cimports.lexmill.core.typedefs import *


class Source:
    """A text, or a window on a file that begins at character `origin`, `line` and `column`."""

    def __init__(
        self, text: Any, file: Any = None, origin: intp_t = 0, line: int = 1, column: int = 1
    ) -> None:
        self.text = text
        self.file = file
        self.origin = origin
        self.lines = Lines(text, origin, line, column)

    def locate(self, offset: intp_t) -> Lines:
        if self.lines is None:
            self.lines = Lines(self.text)
        self.lines.locate(offset)
        return self.lines

    def place(self, offset: intp_t) -> tuple[int, int]:
        """The line and column of an offset in the file."""
        lines: Lines = self.locate(offset)
        return lines.line, lines.column

    def part(self, start: intp_t, end: int | None = None, more: Any = "") -> Any:
        """The window on some of this one, as far as it reaches, and then on `more`."""
        start = max(start, self.origin)
        text = self.text[start - self.origin : None if end is None else end - self.origin]
        line, column = self.place(start)
        return Source(text + more, self.file, start, line, column)
