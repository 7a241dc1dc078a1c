"""Keeps a job from reading what it writes, and from writing over what it reads."""

import os
import stat
from collections.abc import Callable, Iterable

from lexmill.core.errors import InputError
from lexmill.core.links import is_link, without_secrets
from lexmill.corpus.documents import Documents
from lexmill.display import printable

STANDARD_INPUT = 0


def without_outputs(
    documents: Documents,
    outputs: Iterable[str | os.PathLike[str] | int],
    is_own: Callable[[str], bool],
) -> Documents:
    """The documents, less an earlier run's outputs that a folder or a glob took in.

    `outputs` are paths or file descriptors. `is_own(path)` says whether the file that stands
    there now was written by such a run. Any other input among the outputs is an error.
    """
    written = {identity for output in outputs if (identity := _identity(output))}
    if not written:
        return documents
    kept = []
    for source in documents.sources:
        if _identity(source.path or STANDARD_INPUT) not in written:
            kept.append(source)
        elif not (source.found and is_own(source.path or "")):
            name = printable(source.name) if source.path else "the file on standard input"
            raise InputError(
                f"the output would replace {name}, which is an input; name another output"
            )
    if not kept:
        raise InputError("there is nothing to read but the job's own output; name other inputs")
    return documents.only(kept)


def check_local(output: str | os.PathLike[str]) -> None:
    """Else s3://bucket would be made here, as a folder named s3:."""
    if is_link(name := os.fspath(output)):
        raise InputError(
            f"cannot write to {printable(without_secrets(name))}; name a path on this machine"
        )


def _identity(file: str | os.PathLike[str] | int) -> tuple[int, int] | None:
    """The same for every name of a regular file, and None for anything else."""
    try:
        status = os.stat(file)
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
