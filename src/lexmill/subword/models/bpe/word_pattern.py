"""Finds words for a BPE model that has no pre-tokenizer, so that they can be cached.

No merge reaches across two characters that stand side by side in no token. Characters that do are
put in one group, by union-find, and a word is some spaces and then a run of one group.
"""

from lexmill.subword.characters import source_of
from lexmill.subword.models._letters import UnionFind
from lexmill.wordtable._words import WordList

MOST_GROUPS = 6


def word_pattern(tokens: WordList, marker: str, alphabet: list[str] | None) -> str:
    """Characters outside `alphabet`, if given, fuse into one token, so they stay together."""
    found = UnionFind(tokens, marker)
    groups, before_space = found.groups(), found.before_space
    space = source_of(" " + marker)
    # The small groups are lumped together, which splits less often but keeps the scanner small.
    lump = [character for group in groups[MOST_GROUPS - 1 :] for character in group]
    sets = [source_of(group) for group in [*groups[: MOST_GROUPS - 1], lump] if group]
    runs = [f"[{members}]+" for members in sets]
    if alphabet is not None:
        runs.append(f"[^{space}{source_of(alphabet)}]+")
    word = f"[{space}]*(?:{'|'.join([*runs, f'[^{space}]'])})|[{space}]+"
    if not before_space:
        return word
    return f"(?:{word})(?:(?<=[{source_of(before_space)}])(?=[{space}])(?:{word}))*"
