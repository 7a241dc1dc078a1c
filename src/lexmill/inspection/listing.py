"""Feeds a `RowWriter` from any tokenizer. A style, or a lexer on small texts, needs no NumPy."""

import json
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO

from lexmill.core.errors import InputError
from lexmill.corpus import Documents
from lexmill.display import printable
from lexmill.inspection._listing import RowWriter
from lexmill.lexer import Lexer, LexError
from lexmill.scanner.protocols import SupportsScan, supports_ids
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
    tokenizer: SupportsScan,
    form: str,
    is_wanted: Callable[[str, str], bool] | None = None,
) -> None:
    """`is_wanted(origin, text)` may turn a document down."""
    types = () if form == "ids" else tokenizer.types
    writer = RowWriter(file, LAYOUTS[form], json.dumps if form == "jsonl" else printable, types)
    write = _fastest_way(writer, tokenizer)
    encoder = tokenizer if form == "ids" and not is_wanted and supports_ids(tokenizer) else None
    try:
        for batch in documents.batches():
            if encoder is not None:
                with suppress(InputError):  # The loop below finds the document to blame.
                    ids = encoder.encode_batch(batch.texts, add_special_tokens=False)
                    writer.write_id_batch(ids)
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
                except InputError as error:
                    raise InputError(f"{origin}: {error}") from None
                writer.end()
    except (InputError, OSError):  # But not Ctrl-C, which must not wait for a full pipe.
        writer.flush()
        raise
    writer.flush()


def _fastest_way(writer: RowWriter, tokenizer: SupportsScan) -> Callable[[str], None]:
    """`scan` serves any tokenizer, but its arrays need NumPy."""
    if isinstance(tokenizer, Splitter):
        tables = tokenizer.scanner.tables
        return lambda text: writer.write_matches(tables)
    if not isinstance(tokenizer, Lexer):
        return lambda text: writer.write_spans(tokenizer.scan(text))
    numbers = {type: number for number, type in enumerate(tokenizer.types)}

    def write(text: str) -> None:
        if len(text) < WORTH_NUMPY and "numpy" not in sys.modules:
            writer.write_tokens(list(tokenizer.tokenize(text)), numbers)
        else:
            writer.write_spans(tokenizer.scan(text))

    return write
