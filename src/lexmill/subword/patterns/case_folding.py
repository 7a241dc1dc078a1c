"""Unicode's case folding, by which the flag i is written out as sets.

The `regex` package cannot be left to it: it takes the Turkish dotless and dotted i for cases of i.
"""

import functools

import regex

from lexmill.core._text import code_point_range

_PAST_CASED = 0x1F000
# What the table would say of ASCII, which spares the usual patterns the time to make it.
_ASCII_EXTRAS = {"k": "\u212a", "s": "\u017f"}
_ASCII_PAIRS = ("ff", "fi", "fl", "ss", "st")


@functools.cache
def _by_folding() -> dict[str, str]:
    """The characters that fold to each text, such as ß and ẞ for "ss"."""
    table: dict[str, str] = {}
    for character in regex.findall(r"[\p{CWCF}\p{CWCM}]", code_point_range(_PAST_CASED)):
        folded = character.casefold()
        table[folded] = table.get(folded, "") + character
    return table


def cases_of(character: str) -> str:
    """The character in all its cases."""
    folded = character.casefold()
    if not character.isascii():
        return _by_folding().get(folded, character)
    return folded + folded.upper() * folded.isalpha() + _ASCII_EXTRAS.get(folded, "")


def folding_to(text: str) -> str:
    """The single characters that fold as this text does."""
    return _by_folding()[text.casefold()]


def begins_long_folding(pair: str) -> bool:
    """Whether a single character folds to several that begin with these two, as ß does to ss."""
    folded = pair.casefold()
    if folded.isascii():
        return folded in _ASCII_PAIRS
    return any(text.startswith(folded) for text in _by_folding())


def closure(pattern: str, any_length: bool) -> tuple[str, list[str]]:
    """The other cases of a set's members, and what its members fold to that is longer than one.

    With `any_length`, those texts are left out that a run of members matches anyway.
    """
    holds = regex.compile(pattern).match
    touched = {text: cases for text, cases in _by_folding().items() if any(map(holds, cases))}
    others = "".join(case for case in "".join(touched.values()) if not holds(case))
    texts = [text for text in touched if text[1:] and not (any_length and all(map(holds, text)))]
    return others, sorted(texts, key=len)
