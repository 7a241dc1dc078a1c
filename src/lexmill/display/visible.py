"""Spells out whatever a screen would hide or act on."""

from collections.abc import Iterator

import regex

SPACE, NEWLINE, TAB, EMPTY = "␣", "↵", "⇥", "∅"
MARKS = {" ": SPACE, "\n": NEWLINE, "\t": TAB}
# What a combining mark sits on when its letter is in another token.
DOTTED_CIRCLE = "◌"
LONGEST_LABEL = 40

# The joiners, selectors and tags inside an emoji stay, since the picture shows their effect.
_EMOJI = r"""
    🏴 [\U000E0061-\U000E007A]{5} \U000E007F
  | [#*0-9] \uFE0F \u20E3
  | \p{ExtPict} (?: \uFE0F | \p{EMod} )? (?: \u200D \p{ExtPict} (?: \uFE0F | \p{EMod} )? )*
"""
# A mark in the text itself is spelled out too, so that a mark always means what it stands for.
_HIDDEN = regex.compile(
    rf"""(?: {_EMOJI} ) (*SKIP)(*FAIL)
      | (?P<bytes> [\uDC80-\uDCFF]+ )
      | [\p{{C}}\p{{Z}}\p{{Default_Ignorable_Code_Point}}{SPACE}{NEWLINE}{TAB}]""",
    regex.VERBOSE,
)
_LOOSE_MARK = regex.compile(r"\p{M}")


def parts(text: str) -> Iterator[tuple[str, bool]]:
    """What to show, in turn, and whether it is a mark that stands for something."""
    position = 0
    for hidden in _HIDDEN.finditer(text):
        yield from _plain(text[position : hidden.start()])
        if hidden["bytes"]:
            yield f"‹{hidden[0].encode(errors='surrogateescape').hex(' ').upper()}›", True
        else:
            yield MARKS.get(hidden[0]) or hidden[0].encode("unicode_escape").decode(), True
        position = hidden.end()
    yield from _plain(text[position:])


def _plain(text: str) -> Iterator[tuple[str, bool]]:
    if text:
        yield DOTTED_CIRCLE + text if _LOOSE_MARK.match(text) else text, False


def visible(text: str) -> str:
    return "".join(shown for shown, _ in parts(text))


def readable(text: str) -> str:
    """Like `visible`, for running text, whose spaces need no mark."""
    return visible(text).replace(SPACE, " ")


def label(token: str) -> str:
    """A token for a list: short, and never blank."""
    return visible(token[:LONGEST_LABEL]) + "…" * (len(token) > LONGEST_LABEL) or EMPTY
