"""Writes the shards and indexes, with a journal from which a later run can go on.

After each partition the journal gets a line with a checkpoint for each writer: its size and
checksum. A run resumes at the last line that the files bear out, so nothing has to reach the disk
in any particular order. Each line opens with a checksum of the journal up to its own end.
"""

import hashlib
import json
import os
import sys
from functools import partial
from pathlib import Path

import msgspec
import numpy as np

from lexmill.corpus.report import Report
from lexmill.jobs.partitions import Cursor
from lexmill.shards.encoding import Rows
from lexmill.shards.manifest import (
    INDEX_TYPE,
    File,
    Job,
    Manifest,
    Split,
    index_name,
    shard_name,
    to_json,
)
from lexmill.shards.shard_writer import CHECKSUM_DIGITS, ShardWriter

JOURNAL = "journal"


class Entry(msgspec.Struct):
    after: Cursor
    report: Report  # Of the partition alone.
    split: int  # Of the latest document, which may go on in the next partition.
    checkpoints: list[tuple[int, str]]


class JournaledWriter:
    """Picks up whatever a former run of the same job left in `folder`."""

    def __init__(self, folder: Path, job: Job) -> None:
        self.folder = folder
        self.job = job
        self.cursor = Cursor()
        self.report = Report()
        self._id_size = np.dtype(job.dtype).itemsize
        self._split = 0
        self._checksum = b""
        self._names = job.split_names
        shard_size = job.shard_tokens * self._id_size
        # Each split's ids, then each one's index.
        self._writers = [
            ShardWriter(folder, partial(shard_name, name), shard_size) for name in self._names
        ]
        self._writers += [
            ShardWriter(folder, partial(_one_file, name), sys.maxsize) for name in self._names
        ]
        self._resume()

    @property
    def tokens(self) -> int:
        return sum(writer.size for writer in self._writers[: len(self._names)]) // self._id_size

    def add(self, rows: Rows) -> None:
        self._split = self._split if rows.split is None else rows.split
        ids, index = self._writers[self._split :: len(self._names)]
        index.append((rows.ends + ids.size // self._id_size).astype(INDEX_TYPE))
        ids.append(rows.ids)

    def commit(self, after: Cursor, report: Report) -> None:
        entry = Entry(after, report, self._split, [writer.checkpoint() for writer in self._writers])
        record = to_json(entry)
        self._checksum = self._chained(record)
        with (self.folder / JOURNAL).open("ab") as journal:
            journal.write(self._checksum + b" " + record)

    def manifest(self) -> Manifest:
        splits = {}
        for number, name in enumerate(self._names):
            ids, index = self._writers[number :: len(self._names)]
            (self.folder / index_name(name)).touch()
            (file,) = index.files() or [File(index_name(name), 0, hashlib.sha256().hexdigest())]
            documents = index.size // np.dtype(INDEX_TYPE).itemsize
            splits[name] = Split(documents, ids.size // self._id_size, file, ids.files())
        return Manifest(**msgspec.structs.asdict(self.job), report=self.report, splits=splits)

    def _resume(self) -> None:
        path = self.folder / JOURNAL
        path.touch()
        sound = 0
        with path.open("rb") as journal:
            for line in journal:
                if not self._replay(line):
                    break
                sound += len(line)
        os.truncate(path, sound)
        for writer in self._writers:
            writer.truncate()

    def _replay(self, line: bytes) -> bool:
        checksum, _, record = line.partition(b" ")
        if checksum != self._chained(record):
            return False
        entry = msgspec.convert(json.loads(record), Entry)
        pairs = zip(self._writers, entry.checkpoints, strict=True)
        writers = list(filter(None, (writer.replayed(checkpoint) for writer, checkpoint in pairs)))
        if len(writers) < len(self._writers):
            return False
        self._writers, self.cursor, self._split = writers, entry.after, entry.split
        self._checksum = checksum
        self.report.add(entry.report)
        return True

    def _chained(self, record: bytes) -> bytes:
        return hashlib.sha256(self._checksum + record).hexdigest()[:CHECKSUM_DIGITS].encode()


def _one_file(split: str, number: int) -> str:
    return index_name(split) + (f".{number}" if number else "")
