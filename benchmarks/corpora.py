"""The texts to race on: any folder of JSON Lines or text files, and subfolders of text files."""

import functools
import gzip
import json
from pathlib import Path


class Corpora:
    def __init__(self, folder, megabytes=None, scale=1):
        paths = sorted(path for path in Path(folder).iterdir() if not path.name.startswith("."))
        self.paths = {path.name.partition(".")[0]: path for path in paths}
        self.megabytes = megabytes
        self.scale = scale
        self.texts = functools.cache(self._texts)

    def names(self, *, code=None):
        """All the corpora, or only those that are, or are not, named for code, if there are any."""
        chosen = [name for name in self.paths if code is None or ("code" in name) == code]
        return chosen or list(self.paths)

    def _texts(self, name):
        texts = _read(self.paths[name])
        if self.megabytes:
            texts = texts[:: max(round(byte_size(texts) / 1e6 / self.megabytes), 1)]
        return texts * self.scale

    def lines(self, name, count=100_000, length=None):
        """Short strings: the corpus's lines, or their first `length` characters."""
        lines = (line.strip() for text in self.texts(name) for line in text.splitlines())
        long_enough = [line[:length] for line in lines if len(line) >= (length or 1)]
        return long_enough[:count]

    def pieces(self, name, count, size):
        """Texts of `size` bytes that begin at even steps through the corpus, taken as a ring."""
        data = "\n".join(self.texts(name)).encode()
        starts = [len(data) * number // count for number in range(count)]
        data += (data * (size // len(data) + 1))[:size]
        return [data[start : start + size].decode(errors="ignore") for start in starts]


def _read(path):
    if path.is_dir():
        return [text for child in sorted(path.iterdir()) for text in _read(child)]
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        if ".jsonl" in path.suffixes:
            return [json.loads(line)["text"] for line in file if line.strip()]
        return [file.read()]


def byte_size(texts):
    return sum(len(text.encode()) for text in texts)


def fresh(texts):
    """New `str` objects, since CPython caches the UTF-8 and the hash of old ones."""
    return [text.encode().decode() for text in texts]
