"""Finds a tokenizer's files, tells their format from their content, and reads them as one shape."""

import codecs
import errno
import re
from pathlib import Path
from typing import Any

import msgspec

from lexmill.subword.errors import TokenizerError, reading
from lexmill.subword.formats import ranks, vocabularies
from lexmill.subword.formats.options import Options
from lexmill.subword.formats.sentencepiece import read_sentencepiece

__all__ = ["Options", "read"]

# In a folder or on the hub, the first of these that is there is the tokenizer.
FILE_NAMES = [
    "tokenizer.json",
    "tokenizer.model",
    "spiece.model",
    "sentencepiece.bpe.model",
    "vocab.json",
    "vocab.txt",
]
MERGES, CONFIG = "merges.txt", "tokenizer_config.json"
LARGEST_FILE = 1 << 30
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_FILE_ENDING = re.compile(r"\.(json|txt|model|tiktoken|bpe|toml)$", re.IGNORECASE)
_SENTENCEPIECE = re.compile(rb"\n.{1,2}\n.{1,200}\x15", re.DOTALL)


def read(source: str, options: Options, revision: str | None) -> tuple[dict[str, Any], str]:
    """The tokenizer as a tokenizer.json would hold it, and the name for errors to use."""
    path = Path(source).expanduser()
    if path.is_dir() and source:
        path = _main_file(path)
        source = str(path)
    elif not path.exists() or not source:
        path = _fetched(source, revision)
    with reading(source):
        return _read_file(path, options), source


def _main_file(folder: Path) -> Path:
    found = [folder / name for name in FILE_NAMES if (folder / name).is_file()]
    found = found[:1] or [*folder.glob("*.tiktoken"), *folder.glob("*.model")]
    if len(found) != 1:
        raise TokenizerError(
            f"{folder} holds none of {', '.join(FILE_NAMES)}; name the tokenizer's file itself"
        )
    return found[0]


def _fetched(name: str, revision: str | None) -> Path:
    if encoding := ranks.ENCODINGS.get(name):
        from lexmill.download import download

        return download(ranks.ADDRESS.format(name), sha256=encoding.sha256)
    if not _HUB_NAME.fullmatch(name) or _FILE_ENDING.search(name):
        raise FileNotFoundError(errno.ENOENT, "No such file or folder", name)
    from lexmill.subword.formats.hub import fetch

    path = fetch(name, FILE_NAMES, revision)
    if path is None:
        raise TokenizerError(f"{name} has none of {', '.join(FILE_NAMES)}; name another model")
    if path.name.startswith("vocab"):
        for companion in [CONFIG, MERGES] if path.suffix == ".json" else [CONFIG]:
            fetch(name, [companion], revision)
    return path


def _content(path: Path) -> bytes:
    if path.stat().st_size > LARGEST_FILE:
        raise TokenizerError("no tokenizer's file is over 1 GiB; name the tokenizer, not the model")
    return path.read_bytes().removeprefix(codecs.BOM_UTF8)


def _read_file(path: Path, options: Options) -> dict[str, Any]:
    data = _content(path)
    if _SENTENCEPIECE.match(data):
        options.allow_only("a SentencePiece model")
        return read_sentencepiece(data)
    if re.match(rb'\s*\{\s*"', data):
        content: dict[str, Any] = msgspec.json.decode(data)
        if isinstance(content.get("model"), dict):
            options.allow_only("a tokenizer.json")
            return content
        if not all(isinstance(value, int) for value in content.values()):
            raise TokenizerError(
                "this JSON is neither a tokenizer nor a vocabulary; name its folder"
            )
        merges = _content(_beside(path, MERGES, "vocab.bpe")).decode()
        return vocabularies.read_vocab_json(content, merges, _config(path), options)
    if data.startswith(b"#version"):
        vocabulary = msgspec.json.decode(_content(_beside(path, "vocab.json", "encoder.json")))
        return vocabularies.read_vocab_json(vocabulary, data.decode(), _config(path), options)
    if data.startswith(b"version https://git-lfs"):
        raise TokenizerError("this is a Git LFS pointer, not the file; run `git lfs pull`")
    if ranks.LINE.match(data):
        return ranks.read_ranks(data, options)
    try:
        text = data.decode()
    except UnicodeDecodeError as error:
        raise TokenizerError(
            f"byte {error.start} is not UTF-8, and this is no SentencePiece model; "
            "save a tokenizer's text files as UTF-8"
        ) from None
    return vocabularies.read_vocab_txt(text, _config(path), options)


def _beside(path: Path, *names: str) -> Path:
    """The other half of a pair of files, which may share a prefix, as in `small-vocab.json`."""
    prefix = re.sub(r"(vocab|merges|encoder)?\.\w+$", "", path.name)
    for name in [prefix + names[0], *names]:
        if path.with_name(name).is_file():
            return path.with_name(name)
    raise TokenizerError(f"this is half of a BPE model; put its {names[0]} in the same folder")


def _config(path: Path) -> dict[str, Any]:
    config = path.with_name(CONFIG)
    with reading(CONFIG):
        return msgspec.json.decode(_content(config), type=dict) if config.is_file() else {}
