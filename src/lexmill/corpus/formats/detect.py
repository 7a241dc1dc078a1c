"""Which format a source is in."""

import codecs
import json
import os
import re
from importlib import import_module
from itertools import islice, pairwise, product
from typing import Any

from lexmill.corpus.blocks import BLOCK_BYTES, MAX_ROW_BYTES
from lexmill.corpus.folders import TABLE_PART
from lexmill.corpus.formats.context import DEFAULT_FIELD, named
from lexmill.corpus.formats.table_dialect import SEPARATORS
from lexmill.corpus.options import Options
from lexmill.corpus.report import error_at
from lexmill.corpus.sources import Source
from lexmill.corpus.streams import Stream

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
HEADER_LINES = 10  # Titles may come first.
COLUMN_NAME = re.compile(r"([^()\[\]{}=]|\([^()]*\)|\[[^][]*\])*+")  # Not a piece of code.
PHRASE = re.compile(r"(\b\w++ ){4}\w")


def detect_format(
    source: Source, stream: Stream, options: Options, wants_table: bool
) -> str | None:
    """The format as given, else by name, else by content; None for a binary file.

    `wants_table` says that the caller gave a field, and no input has a name that explains why.
    """
    head = stream.head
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
    is_json = JSON_OBJECTS.match(start)
    if wants_table:
        return "jsonl" if is_json else "csv"
    if source.suffix:
        return "text"
    # Pipes, the parts of Spark's tables and many links have no name to go by, but the field.
    field = str(options.field or DEFAULT_FIELD)
    if not is_json:
        return "csv" if _has_header(source, stream, field, options.encoding) else "text"
    if TABLE_PART.fullmatch(os.path.basename(source.name)):
        return "jsonl"
    if source.found and _lacks_key(start, field.partition(".")[0]):
        return "text"
    return "jsonl" if _has_key(stream, field.rpartition(".")[2], options.encoding) else "text"


def _lacks_key(start: str, name: str) -> bool:
    """Whether this is one whole object without the key, as a file of settings may be."""
    try:
        content = json.loads(start)
    except (ValueError, RecursionError):
        return False
    return isinstance(content, dict) and not named(name, list(content))


def _has_key(stream: Stream, name: str, encoding: str) -> bool:
    """As far in as the readers of JSON look for it: one block, and at least the first line."""
    key = re.compile(rf'(?<!\\)" *{re.escape(name)} *"\s*:', re.I)
    while not key.search(_head_text(head := stream.head, encoding)):
        is_enough = len(head) >= (BLOCK_BYTES if b"\n" in head else MAX_ROW_BYTES)
        if is_enough or not stream.look_further():
            return False
    return True


def _has_header(source: Source, stream: Stream, field: str, encoding: str) -> bool:
    """Whether one of the first lines has the field among its cells, and heads rows like itself.

    A folder may hold any notes, so there only a plain header on the first line counts.
    """
    text = _head_text(stream.head, encoding)
    if not re.search(re.escape(field), text, re.I):
        return False
    lines = [line for line in re.split(r"[\r\n]+", text, maxsplit=HEADER_LINES) if line.strip()]
    pairs = islice(pairwise([*lines, ""]), 1 if source.found else HEADER_LINES)
    for (number, (line, below)), separator in product(enumerate(pairs), SEPARATORS["csv"]):
        names = [cell.strip(" \"'") for cell in line.split(separator)]
        # An empty name at both ends is Markdown's; one at the end alone may be a statement's.
        is_row = len(names) > 1 and (names[-1] or (names[0] and len(names) > 2))
        if not (is_row and named(field, names) and all(map(COLUMN_NAME.fullmatch, names))):
            continue
        has_row = all(names[:2]) and below.count(separator) >= len(names) - 1
        if f"{separator} " not in line:
            if has_row or not number:
                return True
        elif has_row and not (number or source.found or PHRASE.search(line)):
            problem = "this may be the header of a table, or a line of text."
            remedy = "Say which with --input-format csv or text (format= in Python)."
            raise error_at(stream.name, 1, f"{problem} {remedy}")
    return False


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
