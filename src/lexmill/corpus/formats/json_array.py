"""A JSON array, or indented objects one after another, decoded a record at a time."""

import json
import re
from collections.abc import Iterator
from typing import Any

from lexmill.corpus.batches import BATCH_BYTES
from lexmill.corpus.blocks import check_row_size, count_line_ends, decoded
from lexmill.corpus.formats.context import Part, ReadContext
from lexmill.corpus.formats.json_records import AS_TEXT, DECODER, Record, Records, syntax_problem
from lexmill.corpus.report import ReadError

NOT_SPACE = re.compile(r"[^ \t\r\n]")
# A value or an error this near the end of the window may be a token cut in two.
MARGIN = 16


def parts(context: ReadContext) -> Iterator[Part]:
    records, window = Records(context, "record"), _Window(context)
    held: list[Record] = []
    is_array = window.peek() == "["
    for record in enumerate(_values(window), 1):
        held.append(record)
        if record[0] == 1 and not (is_array or window.peek()):
            yield records.part(held, is_sole=True)
            return
        if window.taken >= BATCH_BYTES:
            yield records.part(held)
            held, window.taken = [], 0
    yield records.part(held)


def _values(window: "_Window") -> Iterator[Any]:
    if window.peek() != "[":
        while window.peek():
            yield window.value()
        return
    window.at += 1
    while window.peek() != "]":
        yield window.value()
        mark = window.peek()
        if mark == ",":
            window.at += 1
        elif mark != "]":
            raise window.error("not valid JSON (Expecting ',' or ']')")
    window.at += 1
    if window.peek():
        raise window.error("more follows the end of the JSON array")


class _Window:
    """The part of the text that is being decoded."""

    def __init__(self, context: ReadContext) -> None:
        self.context = context
        self.pieces = decoded(context.stream, context.options.encoding)
        self.text = ""
        self.at = 0
        self.first_line = 1
        self.taken = 0

    def peek(self) -> str:
        """Move to the next character that is not white space; empty at the end."""
        while not (found := NOT_SPACE.search(self.text, self.at)):
            if not self._grow():
                return ""
        self.at = found.start()
        return found[0]

    def value(self) -> Any:
        while True:
            try:
                value, end = DECODER.raw_decode(self.text, self.at)
            except json.JSONDecodeError as error:
                cut = error.msg.startswith("Unterminated") or error.pos + MARGIN > len(self.text)
                if cut and self._grow():
                    continue
                self.at = error.pos
                raise self.error(syntax_problem(error)) from None
            except RecursionError as error:
                raise self.error(syntax_problem(error)) from None
            if end + MARGIN <= len(self.text) or not self._grow():
                self.taken += end - self.at
                self.at = end
                return value

    def error(self, problem: str) -> ReadError:
        remedy = "Mend it: the records after it cannot be told apart."
        return self.context.error(self._line(), f"{problem}. {remedy}{AS_TEXT}")

    def _line(self) -> int:
        return self.first_line + count_line_ends(self.text[: self.at])

    def _grow(self) -> bool:
        """At least double what is left, so that a long record is decoded only a few times."""
        left = len(self.text) - self.at
        line = self._line()
        check_row_size(self.context.stream.name, line, left)
        pieces, size = [], 0
        while size <= left and (piece := next(self.pieces, None)) is not None:
            pieces.append(piece)
            size += len(piece)
        if pieces:
            self.text, self.at = "".join([self.text[self.at :], *pieces]), 0
            self.first_line = line
        return bool(pieces)
