"""Tells the format of a tokenizer's files from their content, and reads them as one shape."""

import codecs
import re
from pathlib import Path
from typing import Any

import msgspec

from lexmill.subword.errors import TokenizerError, reading
from lexmill.subword.formats import ranks, vocabularies
from lexmill.subword.formats.config import Config
from lexmill.subword.formats.options import Options
from lexmill.subword.formats.sentencepiece import read_sentencepiece
from lexmill.subword.formats.sources import MERGES, main_file
from lexmill.subword.formats.tekken import read_tekken

__all__ = ["Options", "read"]

LARGEST_FILE = 1 << 30
_SENTENCEPIECE = re.compile(rb"\n.{1,2}\n.{1,200}\x15", re.DOTALL)
_JSON = re.compile(rb'\s*\{\s*["}]')


def read(source: str, options: Options, revision: str | None) -> tuple[dict[str, Any], str]:
    """The tokenizer as a tokenizer.json would hold it, and the name for errors to use."""
    path, named = main_file(source, revision), Path(source).expanduser()
    origin = str(path) if named.is_dir() else source
    with reading(origin):
        return _read_file(path, options, whole_model=path != named), origin


def _content(path: Path) -> bytes:
    if path.stat().st_size > LARGEST_FILE:
        raise TokenizerError("no tokenizer's file is over 1 GiB; name the tokenizer, not the model")
    return path.read_bytes().removeprefix(codecs.BOM_UTF8)


def _read_file(path: Path, options: Options, whole_model: bool) -> dict[str, Any]:
    data = _content(path)
    if not data or data.isspace():
        raise TokenizerError("the file is empty; get it again")
    if _SENTENCEPIECE.match(data):
        options.allow_only("a SentencePiece model")
        return read_sentencepiece(data, _config(path) if whole_model else Config())
    if _JSON.match(data):
        return _read_json(msgspec.json.decode(data), path, options)
    if data.startswith(b"#version"):
        vocabulary = _json_file(_beside(path, "vocab.json", "encoder.json"))
        return vocabularies.read_vocab_json(vocabulary, _text(data), _config(path), options)
    if data.startswith(b"version https://git-lfs"):
        raise TokenizerError("this is a Git LFS pointer, not the file; run `git lfs pull`")
    if ranks.LINE.match(data):
        return ranks.read_ranks(data, options)
    if path.suffix.lower() == ".json" and b"{" in data and b'":' in data:
        raise TokenizerError("something stands before the JSON's first {; remove it")
    return vocabularies.read_vocab_txt(_text(data), _config(path), options)


def _read_json(content: dict[str, Any], path: Path, options: Options) -> dict[str, Any]:
    if isinstance(content.get("model"), dict):
        options.allow_only("a tokenizer.json")
        return content
    if isinstance(content.get("config"), dict) and "vocab" in content:
        options.allow_only("a tekken.json")
        return read_tekken(content)
    if strays := [key for key, value in content.items() if type(value) is not int]:
        raise TokenizerError(
            f"this JSON is neither a tokenizer nor a vocabulary, as {strays[0][:50]!r} has no "
            "whole number for an id; mend that, or name the model's folder"
        )
    vocabularies.check_byte_level(content)
    merges = _beside(path, MERGES, "vocab.bpe")
    with reading(merges.name):
        text = _text(_content(merges))
    return vocabularies.read_vocab_json(content, text, _config(path), options)


def _text(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        raise TokenizerError(
            f"byte {error.start} is not UTF-8, and this is no SentencePiece model; "
            "save a tokenizer's text files as UTF-8"
        ) from None


def _json_file(path: Path) -> dict[str, Any]:
    with reading(path.name):
        return msgspec.json.decode(_content(path), type=dict)


def _beside(path: Path, *names: str) -> Path:
    """The other half of a pair of files, which may share a prefix, as in `small-vocab.json`."""
    prefix = re.sub(r"(vocab|merges|encoder)?\.\w+$", "", path.name)
    for name in [prefix + names[0], *names]:
        if path.with_name(name).is_file():
            return path.with_name(name)
    raise TokenizerError(f"this is half of a BPE model; put its {names[0]} in the same folder")


def _config(path: Path) -> Config:
    return Config(lambda name: _json_file(file) if (file := path.with_name(name)).is_file() else {})
