"""Explains the marks that a view has used, and no others."""

from collections.abc import Iterable

import regex

from lexmill.display.visible import DOTTED_CIRCLE, EMPTY, NEWLINE, SPACE, TAB

# A pattern that finds the mark, an example of it, and what it means.
MARKS = [
    (SPACE, SPACE, "A space"),
    (NEWLINE, NEWLINE, "A line feed"),
    (TAB, TAB, "A tab"),
    (r"\\(?:r|[xuU][0-9a-f]{2})", r"\u200b", "An invisible character, by its code"),
    (r"‹[0-9A-F]{2}", "‹E0 B8›", "Part of a character, as UTF-8 bytes"),
    (DOTTED_CIRCLE, DOTTED_CIRCLE, "Holds a mark that has no letter"),
    (EMPTY, EMPTY, "A token with no text"),
]
AFFIXES = [
    (r"^##\w", "##", "The token continues a word"),
    ("▁", "▁", "The model's sign for a space"),
    (".</w>$", "</w>", "The token ends a word"),
]


def key_to(drawn: str, subwords: Iterable[str] = ()) -> dict[str, str]:
    """Meanings by mark. `subwords` are the tokens shown that come from a model's vocabulary."""
    key = {}
    for entries, text in ((MARKS, drawn), (AFFIXES, "\n".join(subwords))):
        for pattern, mark, meaning in entries:
            if regex.search(pattern, text, regex.MULTILINE):
                key[mark] = meaning
    return key
