"""A fitted vectorizer as a file: a NumPy archive of plain arrays, one of which holds JSON."""

import io
import json
import operator
import os
import zipfile
from typing import Any, BinaryIO

import numpy as np

from lexmill.resolve import tokenizer_from_settings, tokenizer_settings
from lexmill.vectors.analyzer import Analyzer
from lexmill.vectors.counting import FIRST_ENTRY, Counts
from lexmill.vectors.settings import MAX_COUNT, checked
from lexmill.vocabulary.kernels.words import WordList
from lexmill.vocabulary.saved import check_format, format_of, intact

VERSION = 1


def write(file: BinaryIO, analyzer: Analyzer, counts: Counts) -> None:
    header = {
        **format_of("vectorizer", VERSION),
        "tokenizer": tokenizer_settings(analyzer.tokenizer),
        "settings": analyzer.settings._asdict(),
        "documents": counts.row_count,
        "tokens": counts.token_count,
        "complete": counts.is_whole,
    }
    term_bytes, term_offsets = counts.terms.arrays()
    np.savez(
        file,
        header=np.frombuffer(json.dumps(header).encode(), np.uint8),
        term_bytes=term_bytes,
        term_offsets=term_offsets,
        figures=np.ascontiguousarray(counts.figures),
    )


def read(path: str | os.PathLike[str]) -> tuple[Analyzer, Counts]:
    """What `write` was given. Nothing in the file is trusted, not even the sizes it claims."""
    with open(path, "rb") as file, intact(path, "vectorizer", "Vectorizer.save"):
        size = os.fstat(file.fileno()).st_size
        archive = zipfile.ZipFile(file)

        def array(name: str, dtype: str) -> Any:
            return _array(archive, name, np.dtype(dtype), size)

        header = json.loads(array("header", "u1").tobytes())
        check_format(header, "vectorizer", VERSION)
        settings = checked(header["settings"])
        counts = Counts(
            WordList.from_arrays(array("term_bytes", "u1"), array("term_offsets", "i8")),
            array("figures", "i8"),
            operator.index(header["documents"]),
            operator.index(header["tokens"]),
            is_whole=bool(header["complete"]),
        )
        _check(counts)
        return Analyzer(tokenizer_from_settings(header["tokenizer"]), settings), counts


def _array(archive: zipfile.ZipFile, name: str, dtype: np.dtype[Any], file_size: int) -> Any:
    """`np.load` would set aside whatever memory a damaged file asked for."""
    member = archive.getinfo(f"{name}.npy")
    if member.compress_type != zipfile.ZIP_STORED or member.compress_size > file_size:
        raise ValueError(f"{name} is compressed or cut short")
    content = archive.read(member)
    stream = io.BytesIO(content)
    np.lib.format.read_magic(stream)
    shape, by_columns, found = np.lib.format.read_array_header_1_0(stream)
    if found != dtype or by_columns:
        raise ValueError(f"{name} does not hold rows of {dtype}")
    return np.frombuffer(content, dtype, offset=stream.tell()).reshape(shape)


def _check(counts: Counts) -> None:
    if counts.figures.shape != (len(counts.terms), FIRST_ENTRY):
        raise ValueError("its counts do not fit its terms")
    totals, rows = counts.figures.T
    sizes = counts.row_count, counts.token_count, totals.sum(dtype=float)
    is_possible = ((rows >= 0) & (rows <= totals) & (rows <= counts.row_count)).all()
    if not is_possible or not all(0 <= size <= MAX_COUNT for size in sizes):
        raise ValueError("its counts are impossible")
    data, offsets = counts.terms.arrays()
    str(data, "utf-8")
    if (data[offsets[offsets < len(data)]] & 0xC0 == 0x80).any():
        raise ValueError("a term begins inside a character")
    # Those of a pruned vectorizer are its columns as they stand.
    if not counts.is_whole and not (len(counts.terms) and counts.terms.rises().all()):
        raise ValueError("its terms are missing, repeated or out of order")
