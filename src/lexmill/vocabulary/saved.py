"""What the files of vocabularies and vectorizers share: a name, a version, and their errors."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class _LaterVersionError(Exception):
    pass


def format_of(kind: str, version: int) -> dict[str, Any]:
    return {"format": f"lexmill {kind}", "version": version}


def check_format(header: Any, kind: str, version: int) -> None:
    if not isinstance(header, dict) or header.get("format") != format_of(kind, version)["format"]:
        raise ValueError("it does not name that format")
    found = header["version"]
    if isinstance(found, int) and found > version:
        raise _LaterVersionError(found)
    if found != version:
        raise ValueError(f"its version is {found!r}, not the number {version}")


@contextmanager
def intact(path: str | os.PathLike[str], kind: str, writer: str) -> Iterator[None]:
    """Turn whatever goes wrong in reading an open file into an error that names it."""
    name = os.fspath(path)
    try:
        yield
    except _LaterVersionError as error:
        raise ValueError(f"{name} is of version {error}; upgrade lexmill to read it") from None
    except MemoryError:
        raise
    except Exception as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise ValueError(
            f"{name} is no intact lexmill {kind} ({reason[:300]}); write one with {writer}"
        ) from error
