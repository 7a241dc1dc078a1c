"""Reads an open text file as a series of overlapping windows."""

import os
from typing import Any

from lexmill.core.errors import InputError
from lexmill.lexer._source import Source
from lexmill.lexer.errors import CONTEXT

READ_SIZE = 1 << 16
# What a window keeps of the text already taken, beside what slow rules look back at: for
# the automaton's look-behind, and for excerpts.
BEHIND = 1 << 10


class Stream:
    """`passed` has the text around each open mode or bracket that the window has left behind.

    With a `look_behind` of more characters than the file has, it is read whole.
    """

    def __init__(self, file: Any, look_behind: int = 0) -> None:
        if not hasattr(file, "read"):
            remedy = "decode it first" if isinstance(file, bytes | bytearray) else "pass one text"
            remedy = "open it first" if isinstance(file, os.PathLike) else remedy
            raise TypeError(
                f"the text must be a str or an open text file, not {type(file).__name__}; {remedy}"
            )
        self._file = file
        self._look_behind = look_behind
        name = getattr(file, "name", None)
        is_path = isinstance(name, str | bytes | os.PathLike)
        self.name = os.fsdecode(name) if is_path and name else None
        self.ended = False
        self.passed: dict[int, Source] = {}

    def window_after(self, window: Source, needed: int, openers: list[int]) -> Source:
        """The next window, which holds all from offset `needed` on."""
        self.passed = {
            offset: self.passed.get(offset) or window.part(offset - CONTEXT, offset + CONTEXT + 1)
            for offset in openers
        }
        needed -= self._look_behind
        # Doubling what is left over keeps the time for a long token linear.
        left_over = window.origin + len(window.text) - needed
        following: Source = window.part(needed - BEHIND, None, self._read(left_over))
        return following

    def _read(self, least: int) -> str:
        pieces = []
        while least >= 0 and not self.ended:
            try:
                piece = self._file.read(READ_SIZE)
            except UnicodeDecodeError as error:
                raise InputError(
                    f"{self.name or 'the file'} is not {error.encoding}; "
                    "open it with its own encoding="
                ) from error
            if not isinstance(piece, str):
                raise TypeError("the file must give str; open it in text mode, without 'b'")
            pieces.append(piece)
            least -= len(piece)
            self.ended = not piece
        return "".join(pieces)
