"""What a caller may say about its input and its shards."""

import io
import string
from dataclasses import dataclass

from lexmill.core.errors import InputError

FORMATS = ("text", "jsonl", "json", "csv", "tsv", "parquet")
PER_CHOICES = ("file", "line", "paragraph")
QUOTING_MARKS = tuple(mark for mark in string.punctuation if mark not in ",;|")
DTYPES = ("uint8", "uint16", "uint32")
SHARD_TOKENS = 100_000_000


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of `read`, which describes them."""

    field: str | int | None = None
    encoding: str = "utf-8"
    format: str | None = None
    per: str = "file"
    keep_line_ends: bool = False
    header: bool | None = None
    skip_lines: int = 0
    quotes: bool | None = None
    quote: str | None = None
    escape: str | None = None
    skip_broken: bool = False
    refresh: bool = False

    def __post_init__(self) -> None:
        if self.format not in (None, *FORMATS):
            raise InputError(f"Unknown format {self.format!r}; use one of {', '.join(FORMATS)}.")
        if self.per not in PER_CHOICES:
            raise InputError(f"Unknown per={self.per!r}; use one of {', '.join(PER_CHOICES)}.")
        if not isinstance(self.field, str | int | None):
            raise TypeError(f"field is one column's name or number, not {self.field!r}.")
        if isinstance(self.field, int) and self.field < 1:
            raise InputError(f"There is no column {self.field}: columns are numbered from 1.")
        if not isinstance(self.header, bool | None):
            raise TypeError("header is True or False; skip_lines passes over lines above it.")
        if self.skip_lines < 0:
            raise InputError("skip_lines cannot be negative.")
        self._check_quoting()
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding)
        except LookupError:
            raise InputError(
                f"Unknown encoding {self.encoding!r}; use a name such as utf-8, cp1252 or utf-16."
            ) from None

    def _check_quoting(self) -> None:
        for name, mark in (("quote", self.quote), ("escape", self.escape)):
            if mark is not None and mark not in QUOTING_MARKS:
                raise InputError(
                    f"{name} is one ASCII mark that is no separator, such as ' or \\, not {mark!r}."
                )
        if self.quote and self.quotes is False:
            raise InputError("--quote and --no-quotes (quote= and quotes=False) clash; drop one.")
