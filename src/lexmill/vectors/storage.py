"""A fitted vectorizer as a file: a NumPy archive of plain arrays, one of which holds JSON."""

import io
import json
import math
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import numpy as np

from lexmill.core.errors import InputError
from lexmill.core.headers import field, format_of, intact, read_header, vocabulary_settings
from lexmill.resolve import tokenizer_from_settings, tokenizer_settings
from lexmill.vectors.analyzer import Analyzer
from lexmill.vectors.counting import FIRST_POSTING, Counts
from lexmill.vectors.settings import MAX_COUNT, Settings, checked
from lexmill.wordtable._words import WordList

# In version 1, a subword tokenizer takes a role token such as `<|user|>` from any document.
VERSION = 2
FLAGS = ("lowercase", "smooth_idf", "sublinear_tf")


def write(file: BinaryIO, analyzer: Analyzer, counts: Counts) -> None:
    header = {
        **format_of("vectorizer", VERSION),
        "tokenizer": tokenizer_settings(analyzer.tokenizer),
        "settings": analyzer.settings._asdict(),
        "documents": counts.row_count,
        "tokens": counts.token_count,
        "complete": counts.is_complete,
    }
    term_bytes, term_offsets = counts.terms.arrays()
    np.savez(
        file,
        header=np.frombuffer(json.dumps(header).encode(), np.uint8),
        term_bytes=term_bytes,
        term_offsets=term_offsets,
        figures=np.ascontiguousarray(counts.frequencies),
    )


def read(path: str | os.PathLike[str]) -> tuple[Analyzer, Counts]:
    """What `write` was given. Nothing in the file is trusted, not even the sizes it claims."""
    with open(path, "rb") as file, intact(path, "vectorizer", "Vectorizer.save"):
        size = os.fstat(file.fileno()).st_size
        with _unpacking():
            archive = zipfile.ZipFile(file)

        def array(name: str, dtype: str, dimensions: int = 1) -> Any:
            return _array(archive, name, np.dtype(dtype), dimensions, size)

        header = read_header(array("header", "u1").tobytes(), "vectorizer", VERSION)
        settings = _settings(field(header, "settings", dict))
        counts = Counts(
            WordList.from_arrays(array("term_bytes", "u1"), array("term_offsets", "i8")),
            array("figures", "i8", 2),
            field(header, "documents", int),
            field(header, "tokens", int),
            is_complete=field(header, "complete", bool),
        )
        _check(counts)
        description = field(header, "tokenizer", dict)
        _check_tokenizer(description)
        tokenizer = tokenizer_from_settings(description, migrate=header["version"] == 1)
        return Analyzer(tokenizer, settings), counts


@contextmanager
def _unpacking() -> Iterator[None]:
    """Only for zipfile, NumPy and codecs, which fail on damaged bytes with any kind of error."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        raise InputError(str(error) or "it is cut short") from error


def _array(
    archive: zipfile.ZipFile, name: str, dtype: np.dtype[Any], dimensions: int, file_size: int
) -> Any:
    """`np.load` would set aside whatever memory a damaged file asked for."""
    if f"{name}.npy" not in archive.namelist():
        raise InputError(f"it lacks {name!r}")
    member = archive.getinfo(f"{name}.npy")
    if member.compress_type != zipfile.ZIP_STORED or member.compress_size > file_size:
        raise InputError(f"{name} is compressed or cut short")
    with _unpacking():
        content = archive.read(member)
        stream = io.BytesIO(content)
        np.lib.format.read_magic(stream)
        shape, by_columns, found = np.lib.format.read_array_header_1_0(stream)
    if found != dtype or by_columns or len(shape) != dimensions:
        raise InputError(f"{name} does not hold rows of {dtype}")
    with _unpacking():
        values = np.frombuffer(content, dtype, offset=stream.tell())
        if math.prod(shape) != len(values):
            raise InputError(f"{name} is not of the size that it claims")
        return values.reshape(shape)


def _settings(options: dict[str, Any]) -> Settings:
    for name in Settings._fields:
        field(options, name, *([bool] if name in FLAGS else []))
    return checked(options)


def _check_tokenizer(description: dict[str, Any]) -> None:
    """Lexers, splitters and subword tokenizers check their own settings."""
    settings = field(description, "settings", dict)
    if field(description, "kind", str) == "vocabulary":
        if extra := settings.keys() - {"cutter", *vocabulary_settings(settings)}:
            raise InputError(f"a vocabulary has no {min(extra)!r}")
        _check_tokenizer(field(settings, "cutter", dict))


def _check(counts: Counts) -> None:
    if counts.frequencies.shape != (len(counts.terms), FIRST_POSTING):
        raise InputError("its counts do not fit its terms")
    totals, df = counts.frequencies.T
    sizes = counts.row_count, counts.token_count, totals.sum(dtype=float)
    is_possible = ((df >= 0) & (df <= totals) & (df <= counts.row_count)).all()
    if not is_possible or not all(0 <= size <= MAX_COUNT for size in sizes):
        raise InputError("its counts are impossible")
    data, offsets = counts.terms.arrays()
    with _unpacking():
        str(data, "utf-8")
    if (data[offsets[offsets < len(data)]] & 0xC0 == 0x80).any():
        raise InputError("a term begins inside a character")
    # Those of a pruned vectorizer are its columns as they stand.
    if not counts.is_complete and not (len(counts.terms) and counts.terms.ascending().all()):
        raise InputError("its terms are missing, repeated or out of order")
