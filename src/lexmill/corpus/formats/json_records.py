"""From parsed JSON values to documents, for both layouts of JSON."""

import json
import re
from collections.abc import Iterable
from typing import Any

from lexmill.corpus.formats.context import Part, ReadContext, named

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
    """Takes the wanted field from each record of one file. The first records decide its path."""

    def __init__(self, context: ReadContext, unit: str) -> None:
        self.context = context
        self.unit = unit  # What rows count.
        self.path: tuple[str, ...] = ()  # The keys that lead to the text.
        self.bare = False  # The records are strings rather than objects.

    def part(self, records: list[Record], is_sole: bool = False) -> Part:
        """`is_sole` says that the file is this one value, which may then wrap a whole table."""
        self.find_path(value for _, value in records)
        if is_sole and self.path and (inner := self._table_rows(records[0][1])):
            records, self.unit = list(enumerate(inner, 1)), "record"
        texts: list[str] = []
        rows: list[int] = []
        self._add(records, texts, rows)
        return texts, rows

    def _table_rows(self, whole: dict[str, Any]) -> list[Any]:
        if len(self.path) > 1:
            return _items(whole, self.path) or []
        if isinstance(self.context.field, str) and _is_by_columns(whole):
            return [{self.path[0]: cell} for cell in whole[self.path[0]].values()]
        return []

    def _add(self, records: Iterable[Record], texts: list[str], rows: list[int]) -> None:
        for row, record in records:
            try:
                texts.append(self._text(record))
                rows.append(row)
            except TypeError as problem:
                if (items := _items(record, self.path)) is None:
                    self.context.broken(row, str(problem), self.unit)
                else:
                    self._add(((row, item) for item in items), texts, rows)

    def find_path(self, values: Iterable[Any]) -> None:
        if self.path or self.bare:
            return
        paths: dict[str, tuple[str, ...]] = {}
        has_strings = False
        advice = None
        for value in values:
            has_strings |= type(value) is str
            if isinstance(value, dict):
                paths |= _paths(value, self.context.depth)
                if self.context.field in paths:
                    break
                advice = self._advice(value) if advice is None else advice
        if paths:
            self.path = list(paths.values())[self.context.column(list(paths), f"{advice}{AS_TEXT}")]
        else:
            self.bare = has_strings and self.context.options.field is None

    def value(self, record: Any) -> Any:
        for depth, key in enumerate(self.path):
            if not isinstance(record, dict):
                raise TypeError(f"{self._holder(depth)} is not a JSON object")
            if (record := _get(record, key)) is None:
                break
        return record

    def _advice(self, record: dict[str, Any]) -> str:
        """For a field that is not there, unless one level further in."""
        inner = _paths(record, self.context.depth + 1)
        found = [name for name, path in inner.items() if path[1:] == (self.context.field,)]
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


def _items(record: Any, path: tuple[str, ...]) -> list[Any] | None:
    """A record for each item of the first list that the path leads through; None if there is none.

    With the path a.b, {"a": [{"b": 1}, {"b": 2}]} gives {"a": {"b": 1}} and {"a": {"b": 2}}.
    """
    if len(path) < 2 or not isinstance(record, dict):
        return None
    value = _get(record, path[0])
    items = value if isinstance(value, list) else _items(value, path[1:])
    return None if items is None else [{path[0]: item} for item in items]


def _is_by_columns(table: dict[str, Any]) -> bool:
    """Whether each field is an object with the same keys, which are pandas' labels for its rows."""
    first, *others = columns = table.values()
    are_objects = all(isinstance(column, dict) for column in columns)
    return are_objects and all(column.keys() == first.keys() for column in others)


def syntax_problem(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON ({error.msg.removesuffix(' at').removesuffix(' starting')})"
    return "the JSON is nested too deeply"
