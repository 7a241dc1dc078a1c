"""Finds a tokenizer's main file: in a folder, among OpenAI's encodings, or on the hub."""

import errno
import os
import re
from pathlib import Path

from lexmill.core.links import without_secrets
from lexmill.subword.errors import TokenizerError
from lexmill.subword.formats import ranks
from lexmill.subword.formats import transformers_config as config

# Of a model's files, the first of these that is there is the tokenizer.
FILE_NAMES = [
    "tokenizer.json",
    "tekken.json",
    "tokenizer.model",
    "spiece.model",
    "sentencepiece.bpe.model",
    "spm.model",
    "vocab.json",
    "vocab.txt",
]
COMPLETE_FILES = FILE_NAMES[:2]
MERGES = "merges.txt"
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_FILE_ENDING = re.compile(r"\.(json|txt|model|tiktoken|bpe|toml)$", re.IGNORECASE)


def main_file(source: str, revision: str | None) -> tuple[Path, str | None]:
    """The file, and the reason if some of its configuration could not be had."""
    path = Path(os.path.expanduser(source))
    local = bool(source) and path.exists()
    if revision is not None and (local or source in ranks.ENCODINGS):
        raise TokenizerError(f"{source} is not taken from the hub; leave revision= out")
    if local:
        return _in_folder(path) if path.is_dir() else path, None
    if encoding := ranks.ENCODINGS.get(source):
        from lexmill.core.download import download

        address = ranks.ADDRESS.format(encoding.file or source)
        return download(address, sha256=encoding.sha256), None
    if not _HUB_NAME.fullmatch(source) or _FILE_ENDING.search(source):
        raise FileNotFoundError(errno.ENOENT, "No such file or folder", without_secrets(source))
    return _from_hub(source, revision)


def _in_folder(folder: Path) -> Path:
    found = [folder / name for name in FILE_NAMES if (folder / name).is_file()]
    found = found[:1] or [*folder.glob("*.tiktoken"), *folder.glob("*.model")]
    if len(found) != 1:
        raise TokenizerError(
            f"{folder} holds none of {', '.join(FILE_NAMES)}; name the tokenizer's file itself"
        )
    return found[0]


def _from_hub(model: str, revision: str | None) -> tuple[Path, str | None]:
    from lexmill.subword.formats.hub import fetch_beside, fetch_first

    path = fetch_first(model, FILE_NAMES, revision)
    if path is None:
        raise FileNotFoundError(
            f"{model!r} is no file or folder, nor a model on the Hugging Face hub with one of "
            f"{', '.join(FILE_NAMES)}; check the name"
        )
    settings = [config.OWN, config.SPECIALS, config.MODEL]
    if path.name in COMPLETE_FILES:
        return path, fetch_beside(model, path, [], [*settings, config.TEMPLATE])
    needed = [*[MERGES] * (path.name == "vocab.json"), *settings, config.NUMBERED]
    return path, fetch_beside(model, path, needed, [config.TEMPLATE])
