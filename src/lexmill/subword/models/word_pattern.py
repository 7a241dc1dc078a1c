"""Finds words for a BPE model that has no pre-tokenizer, so that they can be cached.

No merge reaches across two characters that stand side by side in no token. Characters that do are
put in one family, and a word is some spaces and then a run of one family.
"""

from collections import defaultdict

import numpy as np

from lexmill.subword.characters import source_of

MOST_FAMILIES = 6


def word_pattern(tokens: list[str], marker: str, alphabet: list[str] | None) -> str:
    """Characters outside `alphabet`, if given, fuse into one token, so they stay together."""
    families, before_space = _families(tokens, marker)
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


def _families(tokens: list[str], marker: str) -> tuple[list[list[str]], set[str]]:
    """The families, busiest first, and the characters that a token has before a space."""
    points = np.frombuffer("".join(tokens).encode("utf-32-le"), "<u4").astype(np.int64)
    ends = np.cumsum(np.fromiter(map(len, tokens), np.int64, len(tokens)))
    pairs = np.sort(np.delete(points[:-1] << 32 | points[1:], ends[:-1] - 1))
    pairs = pairs[np.diff(pairs, prepend=-1) != 0]
    parents: dict[str, str] = {}

    def root(character: str) -> str:
        while (parent := parents.setdefault(character, character)) != character:
            parents[character] = character = parents[parent]
        return character

    before_space = set()
    for pair in pairs.tolist():
        left, right = chr(pair >> 32), chr(pair & 0xFFFFFFFF)
        if left in (" ", marker):
            continue
        if right in (" ", marker):
            before_space.add(left)
        else:
            parents[root(left)] = root(right)
    families = defaultdict(list)
    for character in list(parents):
        families[root(character)].append(character)
    return sorted(families.values(), key=len, reverse=True), before_space
