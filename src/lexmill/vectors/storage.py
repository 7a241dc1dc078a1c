"""A fitted vectorizer as a file: a NumPy archive of plain arrays, one of which holds JSON."""

import json
import os
import zipfile
import zlib
from typing import Any, BinaryIO

import numpy as np

from lexmill.resolve import tokenizer_from_settings, tokenizer_settings
from lexmill.vectors.analyzer import Analyzer
from lexmill.vectors.counting import FIRST_ENTRY, Counts
from lexmill.vectors.settings import checked
from lexmill.vocabulary.kernels.words import WordList

FORMAT = "lexmill vectorizer"
VERSION = 1
DAMAGE = (
    ValueError,
    TypeError,
    LookupError,
    EOFError,
    RuntimeError,
    zipfile.BadZipFile,
    zlib.error,
)


def write(file: BinaryIO, analyzer: Analyzer, counts: Counts) -> None:
    header = {
        "format": FORMAT,
        "version": VERSION,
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
    """What `write` was given."""
    with open(path, "rb") as file:
        try:
            archive = np.lib.npyio.NpzFile(file, allow_pickle=False)
            header = json.loads(archive["header"].tobytes())
            if header["format"] != FORMAT:
                raise ValueError(f"its format is {header['format']!r}")
            if header["version"] == VERSION:
                return _contents(header, archive)
        except (*DAMAGE, OSError) as error:
            raise ValueError(
                f"{os.fspath(path)} is no intact lexmill vectorizer ({error}); "
                "write one with Vectorizer.save or `lexmill vectorize`"
            ) from None
    raise ValueError(f"{os.fspath(path)} is of version {header['version']}; upgrade lexmill")


def _contents(header: dict[str, Any], archive: Any) -> tuple[Analyzer, Counts]:
    analyzer = Analyzer(tokenizer_from_settings(header["tokenizer"]), checked(header["settings"]))
    terms = WordList.from_arrays(archive["term_bytes"], archive["term_offsets"])
    figures = archive["figures"].astype(np.int64, casting="safe", copy=False)
    if figures.shape != (len(terms), FIRST_ENTRY):
        raise ValueError("its counts do not fit its terms")
    counts = Counts(terms, figures, int(header["documents"]), int(header["tokens"]))
    return analyzer, counts._replace(is_whole=bool(header["complete"]))
