"""Pieces of pattern that both English styles use."""

import re
from collections.abc import Iterable
from itertools import groupby

# Each Unicode set adds a millisecond or two to building a style, so the rules make do with few.
APOSTROPHE = "['’ʼ´`]"
BLANK = r"\s\x1c-\x1f"
EMOTICON = r"(?<![\d\[])(?:>?[:;=]['’]?[-^]?(?:\)+|\(+|[\]DPpO/|])|<3+|\^_*\^|-_+-|[oO]_[oO])(?!\w)"


def one_of(*words: str) -> str:
    """A pattern for the longest of the words, which each argument gives apart by white space.

    Only capitals must match in case. It has the form of a trie, so it is quick to compile.
    """
    return _trie(sorted(set(" ".join(words).split())))


def without_periods(abbreviations: Iterable[str]) -> str:
    """A user's abbreviations, as the lists have theirs."""
    return " ".join(abbreviation.rstrip(".") for abbreviation in abbreviations)


def _trie(words: list[str]) -> str:
    branches = [
        _character(first) + _trie([word[1:] for word in group])
        for first, group in groupby(words, lambda word: word[:1])
        if first
    ]
    optional = "?" * ("" in words)
    if len(branches) > 1 or (branches and optional):
        return f"(?:{'|'.join(branches)}){optional}"
    return "".join(branches)


def _character(character: str) -> str:
    if character in "'’":
        return APOSTROPHE
    upper = character.upper()
    if upper != character and len(upper) == 1:
        return f"[{character}{upper}]"
    return re.escape(character)
