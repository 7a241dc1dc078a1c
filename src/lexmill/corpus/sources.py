"""From what the user named to the files that it stands for."""

import glob
import os
import re
import stat
from collections.abc import Iterable
from typing import NamedTuple

from lexmill.core.errors import InputError
from lexmill.core.links import is_link, without_secrets
from lexmill.corpus.folders import files_in, files_matching
from lexmill.corpus.options import Options
from lexmill.display import printable

STANDARD_INPUT = "<stdin>"
LINK = re.compile(r"https?://", re.I)
COMPRESSION_SUFFIX = re.compile(r"\.(gz|gzip|zst|zstd|bz2|xz)$")
PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
# Such an ending, as in dump.1, 0.part or train.jsonl-00003-of-00010, names no format.
PART_NUMBER = re.compile(r"[-._]\d|\.part$")


class Source(NamedTuple):
    name: str  # As origins and errors show it.
    path: str | None  # None for standard input.
    suffix: str = ""  # In lower case, less any for compression.
    found: bool = False  # In a folder or by a glob, rather than named.

    def size(self) -> int | None:
        """Bytes on disk; None for a pipe."""
        status = os.stat(self.path) if self.path else None
        return status.st_size if status and stat.S_ISREG(status.st_mode) else None


def find_sources(inputs: Iterable[str | os.PathLike[str]], options: Options) -> list[Source]:
    return [source for given in inputs for source in _expand(os.fspath(given), options)]


def _expand(given: str, options: Options) -> list[Source]:
    if given == "-":
        return [Source(STANDARD_INPUT, None)]
    if LINK.match(given.strip()):
        return [_downloaded(given.strip(), options)]
    path = given if os.path.exists(given) else os.path.expanduser(given)
    if os.path.isdir(path):
        files, absence = files_in(path), "the folder has no files, hidden ones aside"
    elif os.path.exists(path):
        return [Source(path, os.path.abspath(path), _suffix(path))]
    elif is_link(given):
        files, absence = [], "links of this kind cannot be read"
    elif glob.escape(path) != path:
        files, absence = files_matching(path), "no file matches this pattern"
    else:
        files, absence = [], "no such file or folder"
    if not files:
        remedy = "Give a file, a folder, a glob or an http(s) link, or pipe the text in."
        raise FileNotFoundError(f"{printable(without_secrets(given)[:200])}: {absence}. {remedy}")
    return [Source(file, os.path.abspath(file), _suffix(file), found=True) for file in files]


def _downloaded(url: str, options: Options) -> Source:
    from urllib.parse import urlsplit

    from lexmill.core.download import download

    name = without_secrets(url)
    try:
        suffix = _suffix(urlsplit(url).path)
    except ValueError:  # Its message may quote the password.
        raise InputError(f"the link {printable(name)} is not valid; check its host") from None
    wants_page = suffix in PAGE_SUFFIXES or (options.format == "text" and not suffix)
    return Source(name, str(download(url, refresh=options.refresh, allow_html=wants_page)), suffix)


def _suffix(path: str) -> str:
    suffix = os.path.splitext(COMPRESSION_SUFFIX.sub("", path.lower()))[1]
    return "" if PART_NUMBER.search(suffix) else suffix
