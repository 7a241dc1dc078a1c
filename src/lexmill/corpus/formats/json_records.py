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
    """Takes the wanted field from each record of one file. The first records settle its path."""

    def __init__(self, reading: Reading, unit: str) -> None:
        self.reading = reading
        self.unit = unit  # What rows count.
        self.path: tuple[str, ...] = ()  # The keys that lead to the text.
        self.bare = False  # The records are strings rather than objects.

    def part(self, records: list[Record]) -> Part:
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
        if self.path or self.bare:
            return
        paths: dict[str, tuple[str, ...]] = {}
        has_strings = False
        for value in values:
            has_strings |= type(value) is str
            if isinstance(value, dict):
                paths |= _paths(value, self.reading.depth)
                if self.reading.field in paths:
                    break
        if paths:
            self.path = list(paths.values())[self.reading.column(list(paths), AS_TEXT)]
        else:
            self.bare = has_strings and self.reading.options.field is None

    def value(self, record: Any) -> Any:
        for depth, key in enumerate(self.path):
            if not isinstance(record, dict):
                raise TypeError(f"{self._holder(depth)} is not a JSON object")
            if key not in record and (found := named(key, list(record))):
                key = list(record)[found[0]]
            if (record := record.get(key)) is None:
                break
        return record

    def _holder(self, depth: int) -> str:
        return f"the field {'.'.join(self.path[:depth])!r}" if depth else "the row"

    def _text(self, record: Any) -> str:
        if not (self.path or self.bare or isinstance(record, dict)):
            raise TypeError("the row is not a JSON object")
        value = self.value(record) if self.path or self.bare else None
        if value is None:
            return ""
        if isinstance(value, bool):
            return json.dumps(value)
        if not isinstance(value, str):
            kind = "a list" if isinstance(value, list) else "an object"
            inner = next(iter(value), None) if self.path and isinstance(value, dict) else None
            hint = (
                f" (--field can reach inside, as in {'.'.join([*self.path, inner])!r})"
                if inner
                else ""
            )
            raise TypeError(f"{self._holder(len(self.path))} holds {kind}, not text{hint}")
        try:
            value.encode()
        except UnicodeEncodeError:  # Half an emoji, as a post that was cut short leaves.
            return LONE_SURROGATE.sub("\ufffd", value)
        return str(value)


def _paths(record: dict[str, Any], depth: int) -> dict[str, tuple[str, ...]]:
    """The record's fields, then those up to `depth` objects further in, by their dotted names."""
    paths: dict[str, tuple[str, ...]] = {key: (key,) for key in record}
    for key, value in record.items() if depth else ():
        if isinstance(value, dict):
            for name, path in _paths(value, depth - 1).items():
                paths.setdefault(f"{key}.{name}", (key, *path))
    return paths


def syntax_problem(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON ({error.msg.removesuffix(' at').removesuffix(' starting')})"
    return "the JSON is nested too deeply"
