"""What vocabularies, vectorizers and manifests share: a name, a version, and their errors."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lexmill.core.errors import InputError


class _LaterVersionError(Exception):
    pass


def format_of(kind: str, version: int) -> dict[str, Any]:
    return {"format": f"lexmill {kind}", "version": version}


def read_header(content: bytes, kind: str, version: int) -> dict[str, Any]:
    """The JSON object that names this format, in this version or an earlier one."""
    try:
        header = json.loads(content)
    except RecursionError:
        raise InputError("its JSON is nested too deeply") from None
    if not isinstance(header, dict) or header.get("format") != format_of(kind, version)["format"]:
        raise InputError("it does not name that format")
    found = field(header, "version", int)
    if found > version:
        raise _LaterVersionError(found)
    if found < 1:
        raise InputError(f"there is no version {found}")
    return header


def field(document: dict[str, Any], name: str, *kinds: type) -> Any:
    """A value of a JSON object, which must be there, and be of one of the `kinds` if given."""
    if name not in document:
        raise InputError(f"it lacks {name!r}")
    if kinds and type(document[name]) not in kinds:
        raise InputError(f"its {name!r} cannot be {document[name]!r}")
    return document[name]


def vocabulary_settings(document: dict[str, Any]) -> dict[str, Any]:
    """The arguments of a `Vocabulary`, which checks the tokens itself."""
    return {
        "specials": field(document, "specials", list),
        "unknown": field(document, "unknown", str, type(None)),
        "tokens": field(document, "tokens", list),
    }


@contextmanager
def intact(
    path: str | os.PathLike[str], kind: str, writer: str, refusal: type[InputError] = InputError
) -> Iterator[None]:
    """Name the file in a `ValueError` about its content. Any other error is a bug, and passes."""
    name = os.fspath(path)
    try:
        yield
    except _LaterVersionError as error:
        raise refusal(f"{name} is of version {error}; upgrade lexmill to read it") from None
    except ValueError as error:
        raise refusal(
            f"{name} is no intact lexmill {kind} ({str(error)[:300]}); write one with {writer}"
        ) from error
