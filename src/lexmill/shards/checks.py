"""Whether a folder holds what its manifest says."""

import hashlib
from functools import partial
from pathlib import Path

import numpy as np

from lexmill.core.threads import map_in_order, stop_if_abandoned
from lexmill.shards.manifest import INDEX_TYPE, File, Manifest, index_name, shard_name

READ_BYTES = 1 << 18


def faults(folder: Path, manifest: Manifest, *, thorough: bool) -> list[str]:
    """How the files differ from the manifest: in size, or if `thorough`, in any byte."""
    check = partial(file_fault, folder, thorough=thorough)
    found = list(filter(None, map_in_order(check, manifest.files(), None if thorough else 1)))
    if thorough:
        listed = {file.name for file in manifest.files()}
        strays = sorted({path.name for path in folder.glob("*.bin")} - listed)
        found += [f"{name} is not in the manifest" for name in strays]
    return found or _contradictions(manifest)


def file_fault(folder: Path, file: File, *, thorough: bool) -> str | None:
    path = folder / file.name
    if not path.is_file():
        return f"{file.name} is missing"
    if (size := path.stat().st_size) != file.bytes:
        return f"{file.name} has {size:,} bytes, not {file.bytes:,}"
    if thorough and _checksum(path) != file.sha256:
        return f"{file.name} does not match its checksum"
    return None


def _checksum(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while data := file.read(READ_BYTES):
            stop_if_abandoned()
            digest.update(data)
    return digest.hexdigest()


def _contradictions(manifest: Manifest) -> list[str]:
    if set(manifest.splits) != set(manifest.split_names):
        return ["the manifest's splits do not fit its options"]
    id_size = np.dtype(manifest.dtype).itemsize
    shard_size = manifest.shard_tokens * id_size
    found = []
    for name, split in manifest.splits.items():
        total = split.tokens * id_size
        expected = [
            (shard_name(name, number), min(shard_size, total - number * shard_size))
            for number in range(len(split.shards))
        ]
        expected.append((index_name(name), split.documents * np.dtype(INDEX_TYPE).itemsize))
        fits = expected == [(file.name, file.bytes) for file in (*split.shards, split.index)]
        if not fits or len(split.shards) != -(-total // shard_size):
            found.append(f"the manifest's counts for {name} do not fit its files")
    return found
