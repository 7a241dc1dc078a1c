"""From what the caller of `pack` asks for to the `Job` that says it exactly."""

import contextlib
import dataclasses
import hashlib
import operator
import os
import stat
from collections.abc import Iterable
from typing import Any

import numpy as np

from lexmill.core.errors import InputError
from lexmill.corpus.documents import Documents
from lexmill.corpus.options import DTYPES
from lexmill.corpus.report import listed
from lexmill.corpus.sources import Source
from lexmill.resolve import load_tokenizer
from lexmill.scanner.protocols import SupportsIds, supports_ids
from lexmill.shards.manifest import Input, Job
from lexmill.splitters import Splitter
from lexmill.vocabulary.tokenizer import WordTokenizer
from lexmill.vocabulary.vocabulary import Vocabulary

SAMPLE_BYTES = 1 << 14
END_OF_TEXT = [
    "<|endoftext|>",
    "<|end_of_text|>",
    "<｜end▁of▁sentence｜>",
    "</s>",
    "<eos>",
    "[eos]",
]


def with_vocabulary(name: Any) -> SupportsIds:
    if isinstance(name, Vocabulary):
        return WordTokenizer(Splitter(), name)
    tokenizer = load_tokenizer(name)
    if not supports_ids(tokenizer):
        raise InputError(
            "a style or a lexer has no vocabulary, so it gives no ids to pack; "
            "name a subword tokenizer or a saved vocabulary"
        )
    return tokenizer


def describe(
    documents: Documents,
    tokenizer: SupportsIds,
    *,
    fingerprint: str,
    separator: str | int | None,
    validation: float,
    shard_tokens: int,
    dtype: Any,
    allow_special: bool | Iterable[str],
) -> Job:
    if not 0 <= validation < 1:
        raise InputError(f"validation is a share below 1, such as 0.01, not {validation}")
    if shard_tokens < 1 or shard_tokens != int(shard_tokens):
        raise InputError(f"shard_tokens must be a whole number from 1 up, not {shard_tokens}")
    size, specials = tokenizer.vocab_size, tokenizer.special_tokens
    read_options = dataclasses.asdict(documents.options)
    del read_options["refresh"]
    return Job(
        tokenizer_sha256=fingerprint,
        vocab_size=size,
        dtype=_dtype(dtype, size),
        separator=_end_of_text_id(specials)
        if separator is None
        else _separator_id(separator, tokenizer, size),
        allow_special=_allowed_specials(allow_special, tokenizer),
        shard_tokens=int(shard_tokens),
        validation=float(validation),
        read_options=read_options,
        inputs=[input_of(source) for source in documents.sources],
    )


def input_of(source: Source, with_sample: bool = True) -> Input:
    if source.path is None or not stat.S_ISREG((status := os.stat(source.path)).st_mode):
        # Among files that were found, what is no file is left out, and so gives nothing.
        return Input(source.name, 0 if source.found else None, None)
    name = os.path.normpath(source.name) if os.path.exists(source.name) else source.name
    sample = _sample_hash(source.path, status.st_size) if with_sample else None
    return Input(name, status.st_size, status.st_mtime_ns, sample)


def _sample_hash(path: str, size: int) -> str:
    """Of the start, the middle and the end. To read it all would keep a cluster waiting."""
    last = max(size - SAMPLE_BYTES, 0)
    with open(path, "rb", buffering=0) as file:
        parts = [os.pread(file.fileno(), SAMPLE_BYTES, at) for at in sorted({0, last // 2, last})]
    return hashlib.sha256(b"".join(parts)).hexdigest()


def _allowed_specials(
    allow_special: bool | Iterable[str], tokenizer: SupportsIds
) -> bool | list[str]:
    if not isinstance(allow_special, Iterable) or (
        isinstance(allow_special, str) and allow_special == "all"
    ):
        return bool(allow_special)
    if isinstance(tokenizer, WordTokenizer):
        raise InputError("allow_special names the tokens of a subword tokenizer; leave it out")
    spellings = allow_special if isinstance(allow_special, str) else sorted(set(allow_special))
    tokenizer.encode_batch([""], allow_special=spellings)  # It refuses what it does not know.
    return list(spellings) or False


def _dtype(asked: Any, vocab_size: int) -> Any:
    fitting = [name for name in DTYPES if vocab_size - 1 <= np.iinfo(name).max]
    name = (
        fitting[0] if asked is None else asked if isinstance(asked, str) else np.dtype(asked).name
    )
    if name not in fitting:
        raise InputError(f"ids up to {vocab_size - 1:,} need {' or '.join(fitting)}, not {name}")
    return name


def _end_of_text_id(specials: dict[str, int]) -> int:
    found = [token for token in specials if token.lower() in END_OF_TEXT]
    if len(found) == 1:
        return specials[found[0]]
    choices = found or list(specials)
    hint = f" Its candidates are {listed(choices, len(choices))}" if choices else ""
    raise InputError(
        "it is not evident which of the tokenizer's tokens ends a text. "
        f"Give the token or its id with --separator (separator= in Python).{hint}"
    )


def _separator_id(separator: str | int, tokenizer: SupportsIds, vocab_size: int) -> int:
    if not isinstance(separator, str):
        if (number := operator.index(separator)) not in range(vocab_size):
            raise InputError(
                f"the separator {number} is no id; they run from 0 to {vocab_size - 1}"
            )
        return number
    if separator and separator in tokenizer.types:
        return int(tokenizer.types.index(separator))
    # Such as a line end, which a byte-level vocabulary spells otherwise.
    with contextlib.suppress(InputError):
        ids = tokenizer.encode_batch([separator], add_special_tokens=False, allow_special=True).ids
        if len(ids) == 1 and tokenizer.decode(ids) == separator:
            return int(ids[0])
    raise InputError(f"the separator {separator!r} is no single token; give one, or its id")
