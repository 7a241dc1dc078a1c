"""Which format a source is in."""

import codecs
import re
from importlib import import_module
from typing import Any

from lexmill.corpus.options import Options
from lexmill.corpus.sources import Source

SUFFIXES = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".parquet": "parquet",
    ".pq": "parquet",
}
PARQUET = b"PAR1\x15"  # The magic number, then the first byte of a page header or the footer.
SNIFF_BYTES = 8000
JSON_OBJECTS = re.compile(r'\s*(\[\s*)?\{\s*"')
# JSON that is not a record a line. In a .jsonl file, a first row that is merely broken is not.
SPREAD_JSON = {
    "json": re.compile(r"\s*(\[|\{[^\r\n]*[^}\s][ \t]*[\r\n]|\{\s*[\r\n])"),
    "jsonl": re.compile(r'\s*(\[\s*[{"]|\[\s*\]\s*\Z|\{[ \t]*[\r\n]+[ \t]+")'),
}
HEADER = re.compile(r'("?\w*"?[,;\t])+"?\w+"?[\r\n]')
TEXT_KEY = re.compile(r'"text"\s*:', re.I)


def detect_format(source: Source, head: bytes, options: Options, wants_table: bool) -> str | None:
    """The format as given, else by name, else by content; None for a binary file.

    `wants_table` says that the caller gave a field, and no input has a name that explains why.
    """
    format = options.format or SUFFIXES.get(source.suffix)
    if format is None and head.startswith(PARQUET):
        return "parquet"
    start = _head_text(head[:SNIFF_BYTES], options.encoding)
    # Reading a whole folder as text is not meant for the pictures in it.
    trusted = format not in (None, "text") or (format == "text" and not source.found)
    if not trusted and _is_binary(head, start):
        return None
    if format:
        return format
    # Pipes and many links have no name to go by, so there a `text` field is taken as a sign.
    nameless = not source.suffix and not source.found
    if JSON_OBJECTS.match(start):
        return "jsonl" if wants_table or (nameless and TEXT_KEY.search(start)) else "text"
    return "csv" if wants_table or (nameless and _has_text_column(start)) else "text"


def _has_text_column(start: str) -> bool:
    header = HEADER.match(start)
    return header is not None and "text" in re.findall(r"\w+", header[0].lower())


def parser(format: str, head: bytes, encoding: str) -> Any:
    """The format's module, imported only now, since text files need no Arrow.

    It has a function `parts` and, if a file can be read from the middle, one called `extents`.
    """
    module = {"csv": "table", "tsv": "table"}.get(format, format)
    if format in ("json", "jsonl"):
        # Either layout turns up under either name.
        spread = SPREAD_JSON[format].match(_head_text(head, encoding))
        module = "json_array" if spread else "json_lines"
    return import_module(f"{__package__}.{module}")


def _is_binary(head: bytes, start: str) -> bool:
    # UTF-16 is full of NULs. As text it stops the job with advice, where binary is left out.
    wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return head.startswith(b"%PDF-") or ("\0" in start and not wide)


def _head_text(head: bytes, encoding: str) -> str:
    """A rough reading, good for telling formats apart; the real one checks every byte."""
    return head.decode(encoding, "replace").removeprefix("\ufeff")
