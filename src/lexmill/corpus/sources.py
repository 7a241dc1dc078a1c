"""From what the user named to the files that it stands for."""

import glob
import os
import re
import stat
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lexmill.corpus.options import Options
from lexmill.display import printable

STANDARD_INPUT = "<stdin>"
LINK = re.compile(r"https?://", re.I)
COMPRESSION_SUFFIX = re.compile(r"\.(gz|gzip|zst|zstd|bz2|xz)$")
PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
# Spark and Dask leave these beside their tables.
BOOKKEEPING = {"_SUCCESS", "_metadata", "_common_metadata"}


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
    if LINK.match(given):
        return [_downloaded(given, options)]
    path = given if os.path.exists(given) else os.path.expanduser(given)
    if os.path.isdir(path):
        paths, absence = [path], "the folder has no files, hidden ones aside"
    elif os.path.exists(path):
        return [Source(path, os.path.abspath(path), _suffix(path))]
    elif glob.escape(path) != path:
        paths, absence = glob.glob(path, recursive=True), "no file matches this pattern"
    else:
        paths, absence = [], "no such file or folder"
    # A set, because `**` matches both a folder and the files in it.
    files = sorted({file for path in paths for file in _files(path)}, key=lambda f: f.split(os.sep))
    if not files:
        remedy = "Give a file, a folder, a glob or an http(s) link, or pipe the text in."
        raise FileNotFoundError(f"{printable(given[:200])}: {absence}. {remedy}")
    return [Source(file, os.path.abspath(file), _suffix(file), found=True) for file in files]


def _files(path: str, parents: tuple[str, ...] = ()) -> Iterator[str]:
    if not os.path.isdir(path):
        if os.path.basename(path) not in BOOKKEEPING:
            yield path
    elif (real := os.path.realpath(path)) not in parents:  # A link may lead back up.
        for name in os.listdir(path):
            if not name.startswith("."):
                yield from _files(os.path.join(path, name), (*parents, real))


def _downloaded(url: str, options: Options) -> Source:
    from urllib.parse import urlsplit

    from lexmill.download import download, without_secrets

    try:
        suffix = _suffix(urlsplit(url).path)
    except ValueError as error:
        raise ValueError(
            f"a link among the inputs is not valid ({error}); check its host"
        ) from None
    wants_page = suffix in PAGE_SUFFIXES or (options.format == "text" and not suffix)
    path = download(url, refresh=options.refresh, allow_html=wants_page)
    return Source(without_secrets(url), str(path), suffix)


def _suffix(path: str) -> str:
    return os.path.splitext(COMPRESSION_SUFFIX.sub("", path.lower()))[1]
