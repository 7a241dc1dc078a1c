"""Finds words for a BPE model that has no pre-tokenizer, so that they can be cached.

No merge reaches across two characters that stand side by side in no token. Characters that do are
put in one family, and a word is some spaces and then a run of one family.
"""

from lexmill.subword.characters import source_of
from lexmill.subword.models._letters import UnionFind
from lexmill.wordtable._words import WordList

MOST_FAMILIES = 6


def word_pattern(tokens: WordList, marker: str, alphabet: list[str] | None) -> str:
    """Characters outside `alphabet`, if given, fuse into one token, so they stay together."""
    found = UnionFind(tokens, marker)
    families, before_space = found.groups(), found.before_space
    space = source_of(" " + marker)
    # The small families are lumped together, which cuts less often but keeps the scanner small.
    lump = [character for family in families[MOST_FAMILIES - 1 :] for character in family]
    sets = [source_of(family) for family in [*families[: MOST_FAMILIES - 1], lump] if family]
    runs = [f"[{members}]+" for members in sets]
    if alphabet is not None:
        runs.append(f"[^{space}{source_of(alphabet)}]+")
    word = f"[{space}]*(?:{'|'.join([*runs, f'[^{space}]'])})|[{space}]+"
    if not before_space:
        return word
    return f"(?:{word})(?:(?<=[{source_of(before_space)}])(?=[{space}])(?:{word}))*"
