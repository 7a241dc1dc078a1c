"""Shows whatever a screen would hide or act on as a mark, such as ␣ for a space."""

from collections.abc import Iterable, Iterator
from itertools import accumulate

import regex

SPACE, NEWLINE, TAB, EMPTY = "␣", "↵", "⇥", "∅"
MARKS = {" ": SPACE, "\n": NEWLINE, "\t": TAB}
# What a combining mark sits on when its letter is in another token.
DOTTED_CIRCLE = "◌"
LONGEST_LABEL = 40
# A grapheme cluster can be of any length, but no real one is longer.
LONGEST_CLUSTER = 32

# The joiners, selectors and tags inside an emoji stay, since the picture shows their effect.
_EMOJI = r"""
    🏴 [\U000E0061-\U000E007A]{5} \U000E007F
  | [#*0-9] \uFE0F \u20E3
  | \p{ExtPict} (?: [\uFE0E\uFE0F] | \p{EMod} )? (?: \u200D \p{ExtPict} (?: \uFE0F | \p{EMod} )? )*
"""
# So do those that a script spells with: one joiner after a cursive letter or beside a virama, one
# selector after an ideograph or a Mongolian letter, and an Arabic sign that spans a number.
_SPELLING = r"""
    (?= [\u200C\u200D] ) (?<= [\p{jt=D}\p{jt=R}] [^\P{Mn}\p{DI}]{0,4} | \p{ccc=Virama} ) .
  | \u200D \p{ccc=Virama}
  | \p{Variation_Selector} (?<= [\p{Ideographic}\u1820-\u18AA] . )
  | \p{Prepended_Concatenation_Mark} \d
"""
# A mark in the text itself is spelled out too, so that a mark always means what it stands for.
_HIDDEN = regex.compile(
    rf"""(?: {_EMOJI} | {_SPELLING} ) (*SKIP)(*FAIL)
      | (?P<bytes> [\uDC80-\uDCFF]+ )
      | [\p{{C}}\p{{Z}}\p{{Default_Ignorable_Code_Point}}{SPACE}{NEWLINE}{TAB}]""",
    regex.VERBOSE,
)
_LOOSE_MARK = regex.compile(r"\p{M}")
_CLUSTER = regex.compile(r"\X")
# A pattern that finds the mark, an example of it, and what it means.
_MARK_LEGEND = [
    (SPACE, SPACE, "A space"),
    (NEWLINE, NEWLINE, "A line feed"),
    (TAB, TAB, "A tab"),
    (r"\\(?:r|[xuU][0-9a-f]{2})", r"\u200b", "An invisible character, by its code"),
    (r"‹[0-9A-F]{2}", "‹E0 B8›", "Part of a character, as UTF-8 bytes"),
    (DOTTED_CIRCLE, DOTTED_CIRCLE, "Holds a mark that has no letter"),
    (EMPTY, EMPTY, "A token with no text"),
]
_AFFIX_LEGEND = [
    (r"^##\w", "##", "The token continues a word"),
    ("▁", "▁", "The model's sign for a space"),
    (".</w>$", "</w>", "The token ends a word"),
]


def clusters(text: str) -> list[str]:
    """The grapheme clusters. A character that is spelled out is one by itself."""
    found: list[str] = []
    position = 0
    for hidden in _HIDDEN.finditer(text):
        found += [*_CLUSTER.findall(text[position : hidden.start()]), *hidden[0]]
        position = hidden.end()
    return found + _CLUSTER.findall(text[position:])


def start_of(text: str, size: int) -> str:
    """The first `size` characters, and the rest of the cluster that they end in."""
    if len(text) <= size:
        return text
    ends = accumulate(map(len, clusters(text[: size + LONGEST_CLUSTER])), initial=0)
    return text[: next(end for end in ends if end >= size)]


def parts(text: str) -> Iterator[tuple[str, bool]]:
    """What to show, in turn, and whether it is a mark that stands for something."""
    position = 0
    for hidden in _HIDDEN.finditer(text):
        yield from _plain(text[position : hidden.start()])
        if hidden["bytes"]:
            yield f"‹{hidden[0].encode(errors='surrogateescape').hex(' ').upper()}›", True
        else:
            yield MARKS.get(hidden[0]) or _escaped(hidden[0]), True
        position = hidden.end()
    yield from _plain(text[position:])


def _plain(text: str) -> Iterator[tuple[str, bool]]:
    if text:
        yield DOTTED_CIRCLE + text if _LOOSE_MARK.match(text) else text, False


def _escaped(text: str) -> str:
    return text.encode("unicode_escape").decode()


def visible(text: str) -> str:
    return "".join(shown for shown, _ in parts(text))


def readable(text: str) -> str:
    """Like `visible`, for running text, whose spaces need no mark."""
    return visible(text).replace(SPACE, " ")


def label_parts(token: str) -> list[tuple[str, bool]]:
    """The `parts` of a token for a list: short, and never blank."""
    start = start_of(token, LONGEST_LABEL)
    # With no letter after it, a joiner might have no effect to see.
    body = start.rstrip("\u200c\u200d")
    ending = _escaped(start[len(body) :]) + "…" * (start != token) + EMPTY * (not token)
    return [*parts(body), *[(ending, True)] * bool(ending)]


def label(token: str) -> str:
    return "".join(shown for shown, _ in label_parts(token))


def legend_for(drawn: str, subwords: Iterable[str] = ()) -> dict[str, str]:
    """The meanings of the marks in `drawn`, and of the affixes of a model's `subwords`."""
    return {
        mark: meaning
        for entries, text in ((_MARK_LEGEND, drawn), (_AFFIX_LEGEND, "\n".join(subwords)))
        for pattern, mark, meaning in entries
        if regex.search(pattern, text, regex.MULTILINE)
    }
