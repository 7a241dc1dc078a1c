"""What a caller may say about its input and its shards."""

import io
from dataclasses import dataclass

FORMATS = ("text", "jsonl", "json", "csv", "tsv", "parquet")
UNITS = ("file", "line", "paragraph")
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
    skip_broken: bool = False
    refresh: bool = False

    def __post_init__(self) -> None:
        if self.format not in (None, *FORMATS):
            raise ValueError(f"Unknown format {self.format!r}; use one of {', '.join(FORMATS)}.")
        if self.per not in UNITS:
            raise ValueError(f"Unknown per={self.per!r}; use one of {', '.join(UNITS)}.")
        if not isinstance(self.field, str | int | None):
            raise TypeError(f"field is one column's name or number, not {self.field!r}.")
        if isinstance(self.field, int) and self.field < 1:
            raise ValueError(f"There is no column {self.field}: columns are numbered from 1.")
        if not isinstance(self.header, bool | None):
            raise TypeError("header is True or False; skip_lines passes over lines above it.")
        if self.skip_lines < 0:
            raise ValueError("skip_lines cannot be negative.")
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding)
        except LookupError:
            raise ValueError(
                f"Unknown encoding {self.encoding!r}; use a name such as utf-8, cp1252 or utf-16."
            ) from None
