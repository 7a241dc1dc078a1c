"""The names in a folder of shards, and its manifest."""

import dataclasses
import json
import re
from pathlib import Path
from typing import Annotated, Any, Final, Literal, TypeVar

import msgspec

from lexmill.core.errors import InputError
from lexmill.core.headers import intact, read_header
from lexmill.corpus.options import Options
from lexmill.corpus.report import Report
from lexmill.shards.fingerprints import Fingerprint

FORMAT = "lexmill shards"
VERSION: Final = 1
MANIFEST = "manifest.json"
UNFINISHED = "lexmill-unfinished"
SPLITS = ("train", "validation")
INDEX_TYPE = "<u8"
OWN_FILE = rf"({'|'.join(SPLITS)})(-[0-9]{{1,20}}\.bin|\.idx)"

Record = TypeVar("Record")
Count = Annotated[int, msgspec.Meta(ge=0)]


class ShardError(InputError):
    """A folder of shards is unfinished, damaged, in use, or holds something else."""

    __module__ = "lexmill"


class File(msgspec.Struct):
    name: Annotated[str, msgspec.Meta(pattern=rf"\A{OWN_FILE}\Z")]
    bytes: Count
    sha256: str


class Split(msgspec.Struct):
    documents: Count
    tokens: Count
    index: File
    shards: list[File]


class Input(msgspec.Struct):
    """All but the name are None for a pipe."""

    name: str
    bytes: int | None
    modified_ns: int | None
    # Tells apart files of one name, size and time. 0.1.0 did not write it.
    sample_sha256: str | None = None

    def is_same(self, now: "Input") -> bool:
        sample = self.sample_sha256 or now.sample_sha256
        return now == msgspec.structs.replace(self, sample_sha256=sample)


class Job(msgspec.Struct, kw_only=True):
    """All that decides the output."""

    format: str = FORMAT
    version: Literal[1] = VERSION
    tokenizer_sha256: str
    vocab_size: int
    dtype: Literal["uint8", "uint16", "uint32"]
    separator: int
    allow_special: bool | list[str]
    shard_tokens: Annotated[int, msgspec.Meta(ge=1)]
    validation: float
    read_options: dict[str, Any]
    inputs: list[Input]

    @property
    def has_pipe(self) -> bool:
        return any(source.bytes is None for source in self.inputs)

    @property
    def split_names(self) -> tuple[str, ...]:
        return SPLITS[: 2 if self.validation else 1]

    def differences(self, now: "Job", fingerprint: Fingerprint) -> list[str]:
        """How this stored job differs from one whose tokenizer has that, in a user's words."""
        ours, theirs = _settings(self), _settings(now)
        same_count = len(self.inputs) == len(now.inputs)
        agree = {
            "tokenizer": fingerprint.matches(self.tokenizer_sha256),
            "inputs": same_count and all(map(Input.is_same, self.inputs, now.inputs)),
            **{name: ours.get(name) == theirs.get(name) for name in ours | theirs},
        }
        return [name.replace("_", "-") for name in agree if not agree[name]]


class Manifest(Job, kw_only=True):
    report: Report
    splits: dict[str, Split]

    def files(self) -> list[File]:
        return [file for split in self.splits.values() for file in (*split.shards, split.index)]


def _settings(job: Job) -> dict[str, Any]:
    """A reading option that is younger than the job had its default."""
    names = ["dtype", "separator", "allow_special", "shard_tokens", "validation"]
    own = {name: getattr(job, name) for name in names}
    return {**dataclasses.asdict(Options()), **job.read_options, **own}


def shard_name(split: str, number: int) -> str:
    return f"{split}-{number:06}.bin"


def index_name(split: str) -> str:
    return f"{split}.idx"


def is_own_name(name: str) -> bool:
    return name == MANIFEST or re.fullmatch(OWN_FILE, name) is not None


def to_json(record: object, indent: int | None = None) -> bytes:
    """Through `json`, which can spell a file name that is not UTF-8."""
    return json.dumps(msgspec.to_builtins(record), indent=indent).encode() + b"\n"


def load(path: Path, kind: type[Record]) -> Record:
    """A file that holds a `Job` or a `Manifest`."""
    with intact(path, "manifest", "lexmill pack, or restore it", ShardError):
        if not path.is_file():
            raise InputError("it is no plain file")
        return msgspec.convert(read_header(path.read_bytes(), "shards", VERSION), kind)
