"""From parsed JSON values to documents, for both layouts of JSON."""

import json
import re
from collections.abc import Iterable
from typing import Any

from lexmill.corpus.formats.reading import Part, Reading, named

LONE_SURROGATE = re.compile("[\ud800-\udfff]")
AS_TEXT = " To take the file as plain text, use --input-format text."


class Number(str):
    """A number as it was written."""


# NaN is how Python's own encoder writes a table's missing value.
DECODER = json.JSONDecoder(
    parse_int=Number,
    parse_float=Number,
    parse_constant=lambda name: None if name == "NaN" else Number(name),
)

Record = tuple[int, Any]  # Its row and its value.


class Records:
    """Takes the wanted field from each record of one file. The first records settle its key."""

    def __init__(self, reading: Reading, unit: str) -> None:
        self.reading = reading
        self.unit = unit  # What rows count.
        self.key: str | None = None
        self.bare = False  # The records are strings rather than objects.

    def part(self, records: list[Record]) -> Part:
        if self.key is None and not self.bare:
            self.settle(value for _, value in records)
        texts, rows = [], []
        for row, record in records:
            try:
                texts.append(self._text(record))
                rows.append(row)
            except TypeError as problem:
                self.reading.broken(row, str(problem), self.unit)
        return texts, rows

    def settle(self, values: Iterable[Any]) -> None:
        keys: dict[str, Any] = {}
        has_strings = False
        for value in values:
            has_strings |= type(value) is str
            if isinstance(value, dict):
                keys |= value
                if self.reading.field in value:
                    break
        if keys:
            self.key = list(keys)[self.reading.column(list(keys), AS_TEXT)]
        else:
            self.bare = has_strings and self.reading.options.field is None

    def value(self, record: dict[str, Any]) -> Any:
        if self.key in record:
            return record[self.key]
        found = named(self.key or "", list(record))
        return list(record.values())[found[0]] if found else None

    def _text(self, record: Any) -> str:
        if not self.bare and not isinstance(record, dict):
            raise TypeError("the row is not a JSON object")
        value = record if self.bare else self.value(record)
        if value is None:
            return ""
        if isinstance(value, bool):
            return json.dumps(value)
        if not isinstance(value, str):
            holder = "the row" if self.bare else f"the field {self.key!r}"
            kind = "a list" if isinstance(value, list) else "an object"
            raise TypeError(f"{holder} holds {kind}, not text")
        try:
            value.encode()
        except UnicodeEncodeError:  # Half an emoji, as a post that was cut short leaves.
            return LONE_SURROGATE.sub("\ufffd", value)
        return str(value)


def syntax_problem(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON ({error.msg.removesuffix(' at').removesuffix(' starting')})"
    return "the JSON is nested too deeply"
