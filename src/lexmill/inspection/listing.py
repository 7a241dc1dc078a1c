"""Feeds a `RowWriter` from any tokenizer. A style, or a lexer on small texts, needs no NumPy."""

import json
import sys
from collections.abc import Callable
from typing import Any, BinaryIO

from lexmill.core.errors import InputError
from lexmill.corpus import Documents
from lexmill.display import printable
from lexmill.inspection._listing import RowWriter
from lexmill.lexer import Lexer, LexError
from lexmill.splitters import Splitter

__all__ = ["write_tokens"]

# From this many characters, a lexer's arrays save more time than their import takes.
WORTH_NUMPY = 1 << 20
LAYOUTS = {
    "text": "$origin\t$line:$column\t$type\t$value\n",
    "jsonl": '{"origin": $origin, "type": $type, "value": $value, '
    '"start": $start, "end": $end, "line": $line, "column": $column}\n',
    "ids": "",
}


def write_tokens(
    file: BinaryIO,
    documents: Documents,
    tokenizer: Any,
    form: str,
    is_wanted: Callable[[str, str], bool] | None = None,
) -> None:
    """`is_wanted(origin, text)` may turn a document down."""
    types = () if form == "ids" else tokenizer.types
    writer = RowWriter(file, LAYOUTS[form], json.dumps if form == "jsonl" else printable, types)
    write = _feeder(writer, tokenizer)
    try:
        for batch in documents.batches():
            if form == "ids" and hasattr(tokenizer, "encode_batch"):
                writer.write_id_batch(tokenizer.encode_batch(batch.texts, add_special_tokens=False))
                continue
            for origin, text in zip(batch.origin_names(), batch.strings(), strict=True):
                if is_wanted and not is_wanted(origin, text):
                    continue
                writer.begin(text, origin)
                try:
                    write(text)
                except LexError as error:
                    problem = f"{error.summary} (--all-errors shows all)"
                    raise InputError(f"{origin}: {problem}") from None
                except ValueError as error:
                    raise InputError(f"{origin}: {error}") from None
                writer.end()
    except (ValueError, OSError):  # But not Ctrl-C, which must not wait for a full pipe.
        writer.flush()
        raise
    writer.flush()


def _feeder(writer: RowWriter, tokenizer: Any) -> Callable[[str], None]:
    if isinstance(tokenizer, Splitter):
        tables = tokenizer.scanner.tables
        return lambda text: writer.write_matches(tables)
    is_lexer = isinstance(tokenizer, Lexer)
    numbers = {type: number for number, type in enumerate(tokenizer.types)} if is_lexer else {}

    def write(text: str) -> None:
        if is_lexer and len(text) < WORTH_NUMPY and "numpy" not in sys.modules:
            writer.write_tokens(list(tokenizer.tokenize(text)), numbers)
        else:
            writer.write_spans(tokenizer.scan(text))

    return write
