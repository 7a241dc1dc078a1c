"""Tells the format of a tokenizer's files by their content and reads them as a tokenizer.json."""

import os
import re
from pathlib import Path
from typing import Any

import msgspec

from lexmill.subword.configuration import convert
from lexmill.subword.errors import TokenizerError, reading
from lexmill.subword.formats import ranks, vocabularies
from lexmill.subword.formats.files import content_of, read_object, text_of
from lexmill.subword.formats.metadata import UNREAD, read_metadata
from lexmill.subword.formats.options import Options
from lexmill.subword.formats.sentencepiece import read_sentencepiece
from lexmill.subword.formats.sources import COMPLETE_FILES, MERGES, main_file
from lexmill.subword.formats.tekken import read_tekken
from lexmill.subword.formats.transformers_config import TransformersConfig

_SENTENCEPIECE = re.compile(rb"\n.{1,2}\n.{1,200}\x15", re.DOTALL)
_JSON = re.compile(rb'\s*\{\s*["}]')


def read(
    source: str, options: Options, revision: str | None
) -> tuple[dict[str, Any], dict[str, Any], str]:
    """The content of a tokenizer.json, the stated metadata, and a name for errors to use."""
    path, unfetched = main_file(source, revision)
    named = Path(os.path.expanduser(source))
    origin = str(path) if named.is_dir() else source
    if not named.exists() and (encoding := ranks.ENCODINGS.get(source)):
        specials = {**encoding.special_tokens, **(options.special_tokens or {})}
        options = options._replace(special_tokens=specials)
    with reading(origin):
        spec, config = _read_file(path, options, whole_model=path != named)
        metadata = read_metadata(config)
    if fault := config.unread or unfetched:
        metadata[UNREAD] = f"{origin}: {fault}"
    return spec, metadata, origin


def _read_file(
    path: Path, options: Options, whole_model: bool
) -> tuple[dict[str, Any], TransformersConfig]:
    data = content_of(path)
    if not data or data.isspace():
        raise TokenizerError("the file is empty; get it again")
    if _SENTENCEPIECE.match(data):
        options.allow_only("a SentencePiece model")
        config = TransformersConfig(path.parent if whole_model else None)
        return read_sentencepiece(data, config), config
    # Beside a file of any other name, the configuration may be another tokenizer's.
    folder = path.parent if whole_model or path.name in COMPLETE_FILES else None
    if _JSON.match(data):
        content = msgspec.json.decode(data)
        if complete := _read_complete(content, options):
            return complete, TransformersConfig(folder, optional=True)
        return _read_bpe(content, _merges(content, path), path, options)
    if data.startswith(b"#version"):
        other = _beside(path, "vocab.json", "encoder.json")
        convert(other.name, vocabulary := read_object(other), dict[str, int])
        return _read_bpe(vocabulary, text_of(data), path, options)
    if data.startswith(b"version https://git-lfs"):
        raise TokenizerError("this is a Git LFS pointer, not the file; run `git lfs pull`")
    if ranks.LINE.match(data):
        return ranks.read_ranks(data, options), TransformersConfig(folder, optional=True)
    if path.suffix.lower() == ".json" and b"{" in data and b'":' in data:
        raise TokenizerError("something stands before the JSON's first {; remove it")
    config = TransformersConfig(path.parent)
    return vocabularies.read_vocab_txt(text_of(data), config, options), config


def _read_complete(content: dict[str, Any], options: Options) -> dict[str, Any] | None:
    """None unless the JSON describes a whole tokenizer."""
    if isinstance(content.get("model"), dict):
        options.allow_only("a tokenizer.json")
        return content
    if isinstance(content.get("config"), dict) and "vocab" in content:
        options.allow_only("a tekken.json")
        return read_tekken(content)
    return None


def _merges(vocabulary: dict[str, Any], path: Path) -> str:
    if strays := [key for key, value in vocabulary.items() if type(value) is not int]:
        raise TokenizerError(
            f"this JSON is neither a tokenizer nor a vocabulary, as {strays[0][:50]!r} has no "
            "whole number for an id; mend that, or name the model's folder"
        )
    vocabularies.check_byte_level(vocabulary)
    merges = _beside(path, MERGES, "vocab.bpe")
    with reading(merges.name):
        return text_of(content_of(merges))


def _read_bpe(
    vocabulary: dict[str, int], merges: str, path: Path, options: Options
) -> tuple[dict[str, Any], TransformersConfig]:
    config = TransformersConfig(path.parent)
    return vocabularies.read_vocab_json(vocabulary, merges, config, options), config


def _beside(path: Path, *names: str) -> Path:
    """The other half of a pair of files, which may share a prefix, as in `small-vocab.json`."""
    prefix = re.sub(r"(vocab|merges|encoder)?\.\w+$", "", path.name)
    for name in [prefix + names[0], *names]:
        if path.with_name(name).is_file():
            return path.with_name(name)
    raise TokenizerError(f"this is half of a BPE model; put its {names[0]} in the same folder")
