"""Exact, fast tokenization: text in; tokens, ids and vectors out."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lexmill.corpus import ReadError as ReadError
    from lexmill.corpus import ReadWarning as ReadWarning
    from lexmill.corpus import read as read

# Each name is imported on first use, so that a small lexer never waits for SciPy or Arrow.
_HOMES: dict[str, str] = {
    "ReadError": "corpus",
    "ReadWarning": "corpus",
    "read": "corpus",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'lexmill' has no attribute {name!r}")
    value = globals()[name] = getattr(importlib.import_module(f"lexmill.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted(_HOMES)
