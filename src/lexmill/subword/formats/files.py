"""Reading a tokenizer's files, and the checks that all formats share."""

import codecs
import json
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from lexmill.subword.configuration import convert
from lexmill.subword.errors import TokenizerError, reading
from lexmill.wordtable._index import WordIndex
from lexmill.wordtable._words import WordList

LARGEST_FILE = 1 << 30


def content_of(path: Path) -> bytes:
    if path.stat().st_size > LARGEST_FILE:
        raise TokenizerError("no tokenizer's file is over 1 GiB; name the tokenizer, not the model")
    return path.read_bytes().removeprefix(codecs.BOM_UTF8)


def text_of(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        raise TokenizerError(
            f"byte {error.start} is not UTF-8, and this is no SentencePiece model; "
            "save a tokenizer's text files as UTF-8"
        ) from None


def read_object(path: Path) -> dict[str, Any]:
    """The content of a file that Python's `json` wrote, which may hold `Infinity`; if any."""
    if not path.is_file():
        return {}
    with reading(path.name):
        try:
            content: dict[str, Any] = json.loads(text_of(content_of(path)))
        except ValueError as error:
            raise TokenizerError(str(error)) from error
        msgspec.json.encode(content)  # Refuses half a surrogate pair.
    convert(path.name, content, dict)
    return content


def check_distinct(tokens: WordList) -> None:
    numbers = WordIndex(len(tokens)).add(tokens)
    if len(numbers) and numbers[-1] != len(numbers) - 1:
        second = np.flatnonzero(numbers != np.arange(len(numbers)))[0]
        raise TokenizerError(
            f"tokens {numbers[second]} and {second}, counting from 0, are the same; remove one"
        )
