"""From parsed JSON values to documents, for both layouts of JSON."""

import json
import re
from collections.abc import Iterable, Iterator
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

    def part(self, records: list[Record], is_sole: bool = False) -> Part:
        """`is_sole` says that the file is this one value, which may then wrap a whole table."""
        self.settle(value for _, value in records)
        if is_sole and self.path:
            whole = records[0][1]
            if len(self.path) > 1 or _is_by_columns(whole):
                inner = _unnested(whole, self.path) if self.path[1:] else _cells(whole, *self.path)
                records, self.unit = list(enumerate(inner, 1)), "record"
        elif len(self.path) > 1:
            records = [(row, r) for row, outer in records for r in _unnested(outer, self.path)]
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
        advice = None
        for value in values:
            has_strings |= type(value) is str
            if isinstance(value, dict):
                paths |= _paths(value, self.reading.depth)
                if self.reading.field in paths:
                    break
                advice = self._advice(value) if advice is None else advice
        if paths:
            self.path = list(paths.values())[self.reading.column(list(paths), f"{advice}{AS_TEXT}")]
        else:
            self.bare = has_strings and self.reading.options.field is None

    def value(self, record: Any) -> Any:
        for depth, key in enumerate(self.path):
            if not isinstance(record, dict):
                raise TypeError(f"{self._holder(depth)} is not a JSON object")
            if (record := _get(record, key)) is None:
                break
        return record

    def _advice(self, record: dict[str, Any]) -> str:
        """For a field that is not there, unless one level further in."""
        inner = _paths(record, self.reading.depth + 1)
        found = [name for name, path in inner.items() if path[1:] == (self.reading.field,)]
        return f" Perhaps it is {found[0]!r}." if len(found) == 1 else ""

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


def _get(record: dict[str, Any], key: str) -> Any:
    if key not in record and (found := named(key, list(record))):
        key = list(record)[found[0]]
    return record.get(key)


def _paths(record: dict[str, Any], depth: int) -> dict[str, tuple[str, ...]]:
    """The record's fields, then those up to `depth` objects further in, by their dotted names."""
    paths: dict[str, tuple[str, ...]] = {key: (key,) for key in record}
    for key, value in record.items() if depth else ():
        for inner in value if isinstance(value, list) else [value]:
            for name, path in _paths(inner, depth - 1).items() if isinstance(inner, dict) else ():
                paths.setdefault(f"{key}.{name}", (key, *path))
    return paths


def _unnested(record: Any, path: tuple[str, ...]) -> Iterator[Any]:
    """A record for each item of the lists that the path leads through.

    With the path a.b, {"a": [{"b": 1}, {"b": 2}]} gives {"a": {"b": 1}} and {"a": {"b": 2}}.
    """
    if len(path) < 2 or not isinstance(record, dict):
        yield record
        return
    value = _get(record, path[0])
    for item in value if isinstance(value, list) else [value]:
        yield from ({path[0]: inner} for inner in _unnested(item, path[1:]))


def _is_by_columns(table: dict[str, Any]) -> bool:
    """Whether each field is a column of one length: a list, or an object as pandas writes it."""
    columns = table.values()
    return all(isinstance(c, dict | list) for c in columns) and len(set(map(len, columns))) == 1


def _cells(table: dict[str, Any], name: str) -> Iterator[Any]:
    column = table[name]
    return ({name: cell} for cell in (column.values() if isinstance(column, dict) else column))


def syntax_problem(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON ({error.msg.removesuffix(' at').removesuffix(' starting')})"
    return "the JSON is nested too deeply"
