"""The files in a folder or matched by a glob, each once, in order."""

import glob
import os
import re
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

FIRST_DOUBLE_STAR = re.compile(r"(|.*?/)\*\*(?:/+(.*))?", re.DOTALL)
FIXED_FOLDERS = re.compile(r"(?:[^*?[]*/)?")
# Spark, Hadoop and Dask leave these beside their tables.
BOOKKEEPING = re.compile(
    r"(^|/)_((temporary|spark_metadata|delta_log)/"
    r"|(SUCCESS|(common_)?metadata|(started|committed)_(vacuum)?\d+)$)"
)
TABLE_PART = re.compile(r"part-([mr]-)?\d{5}.*|\d+\.part|.*\.(parquet|pq)", re.I | re.DOTALL)


def files_in(folder: str) -> list[str]:
    return _chosen(_files(folder), os.path.join(folder, ""))


def files_matching(pattern: str) -> list[str]:
    matches = (match for match in _matches(pattern) if not _leads_up(match))
    files = (file for match in matches for file in _files(match))
    return _chosen(files, FIXED_FOLDERS.findall(pattern)[0])


def _matches(pattern: str) -> Iterator[str]:
    """As `glob` would, but its `**` follows links round and round."""
    if not (parts := FIRST_DOUBLE_STAR.fullmatch(pattern)):
        yield from glob.glob(pattern)
        return
    head, rest = parts.groups()
    for root in glob.glob(head) if head else [""]:
        for folder, files in _walk(root):
            yield from _matches(os.path.join(glob.escape(folder), rest)) if rest else files


def _files(path: str) -> Iterable[str]:
    return (file for _, files in _walk(path) for file in files) if os.path.isdir(path) else [path]


def _walk(root: str) -> Iterator[tuple[str, list[str]]]:
    """Each folder once, with its files. Links come last, so that a folder keeps its own name."""
    waiting, seen = deque([root]), set()
    while waiting:
        folder = waiting.popleft()
        if (real := os.path.realpath(folder)) in seen:
            continue
        seen.add(real)
        files = []
        for entry in sorted(os.scandir(folder or "."), key=lambda entry: entry.name):
            path = os.path.join(folder, entry.name)
            if entry.name.startswith("."):
                continue
            if not (os.path.isdir(path) if entry.is_symlink() else entry.is_dir()):
                files.append(path)
            elif not entry.is_symlink():
                waiting.appendleft(path)
            elif not _leads_up(path):
                waiting.append(path)
        yield folder, files


def _leads_up(path: str) -> bool:
    """Whether this is a link to a folder that holds it."""
    if not (os.path.islink(path) and os.path.isdir(path)):
        return False
    target = os.path.realpath(path)
    parents = Path(os.path.abspath(path)).parents
    return any(parent.resolve().is_relative_to(target) for parent in parents)


def _chosen(files: Iterable[str], root: str) -> list[str]:
    """`root` is what the user spelled out, and so is read whatever its name."""
    below = {file: file.removeprefix(root).split(os.sep) for file in files}
    marked = {file for file, names in below.items() if any(map(_is_underscored, names))}
    others = [names[-1] for file, names in below.items() if file not in marked]
    # Beside the parts of a table every such name is bookkeeping; elsewhere it may be __init__.py.
    if not (others and all(map(TABLE_PART.fullmatch, others))):
        marked = {file for file in marked if BOOKKEEPING.search("/".join(below[file]))}
    return sorted(_without_aliases(below.keys() - marked), key=below.__getitem__)


def _is_underscored(name: str) -> bool:
    return name.startswith("_") and "=" not in name  # As in _day=5, which is a partition.


def _without_aliases(files: Iterable[str]) -> Iterable[str]:
    """Less those that are among the rest under their own names.

    Two links to one file elsewhere both stay: that is how the hub's cache holds equal files.
    """
    folders: dict[str, str] = {}
    by_place: dict[str, str] = {}
    for file in sorted(files):
        folder, name = os.path.split(file)
        real = folders.get(folder) or folders.setdefault(folder, os.path.realpath(folder))
        if (place := os.path.join(real, name)) not in by_place or place == os.path.abspath(file):
            by_place[place] = file

    def is_alias(file: str) -> bool:
        target = os.path.realpath(file) if os.path.islink(file) and os.path.exists(file) else ""
        # Under another extension it is read otherwise.
        return target in by_place and Path(target).suffix == Path(file).suffix

    return (file for file in by_place.values() if not is_alias(file))
