"""The styles by name. Each is a function from its options to its table of rules."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from lexmill.core.errors import InputError
from lexmill.splitters import unicode
from lexmill.splitters.english.sentences import sentences
from lexmill.splitters.english.treebank import treebank
from lexmill.splitters.styles import Style

MAX_ENTRIES = 10_000
MAX_ENTRY_LENGTH = 64


def whitespace() -> Style:
    return Style((("word", r"[^\s\x1c-\x1f]+"),))


def punctuation() -> Style:
    word = r"""(?:[^\s\x1c-\x1f,.:;?_!"()'*-]|-(?!-))+"""
    return Style((("word", word), ("punctuation", r"""--|[,.:;?_!"()'*]""")))


def words() -> Style:
    rules = (
        ("space", unicode.SPACE_SEGMENT),
        ("emoji", unicode.EMOJI),
        ("punctuation", unicode.PUNCTUATION),
        ("number", unicode.NUMBER),
        ("word", unicode.WORD),
        ("other", unicode.WORD_SEGMENT),
    )
    return Style(rules, skip=("space",))


def characters() -> Style:
    return Style((("character", unicode.GRAPHEME),))


STYLES: dict[str, Callable[..., Style]] = {
    "whitespace": whitespace,
    "punctuation": punctuation,
    "words": words,
    "characters": characters,
    "treebank": treebank,
    "sentences": sentences,
}


def checked_options(name: str, options: dict[str, Any]) -> dict[str, Any]:
    """Those that differ from the style's defaults, False or empty, as data that JSON can hold."""
    defaults = STYLES[name].__kwdefaults__ or {}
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
