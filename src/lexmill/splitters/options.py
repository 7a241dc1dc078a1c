"""Checks a style's options, and puts them in a form that JSON can hold."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from lexmill.core.errors import InputError

MAX_ENTRIES = 10_000
MAX_ENTRY_LENGTH = 64


def checked_options(
    name: str, style: Callable[..., object], options: dict[str, Any]
) -> dict[str, Any]:
    """Those that differ from the style's defaults, each of which is False or an empty list."""
    defaults = style.__kwdefaults__ or {}
    checked: dict[str, Any] = {}
    for option, value in options.items():
        if option not in defaults:
            remedy = f"its options are {', '.join(defaults)}" if defaults else "it takes none"
            raise InputError(f"the style {name!r} has no option {option!r}; {remedy}")
        if defaults[option] is not False:
            value = _entries(option, () if value is None else value)
        elif value not in (True, False):
            raise InputError(f"{option} must be True or False, not {value!r}")
        if value:
            checked[option] = value if isinstance(value, list) else True
    return checked


def _entries(option: str, value: object) -> list[str]:
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable):
        raise InputError(f"{option} must be a list of strings, not a {type(value).__name__}")
    entries = set()
    for entry in value:
        if not isinstance(entry, str) or len(entry.split()) > 1:
            raise InputError(f"{option} has {entry!r}; give strings with no white space inside")
        if len(entry) > MAX_ENTRY_LENGTH:
            raise InputError(f"{option} has {entry!r}; keep to {MAX_ENTRY_LENGTH} characters")
        entries.update(entry.split())
    if len(entries) > MAX_ENTRIES:
        raise InputError(f"{option} has more than {MAX_ENTRIES:,} entries; leave out the rarest")
    return sorted(entries)
