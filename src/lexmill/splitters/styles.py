"""The styles, as tables of rules. The longest match wins, and the earlier rule wins a tie."""

import functools
from typing import NamedTuple

from lexmill.scanner import Scanner
from lexmill.splitters import unicode


class Style(NamedTuple):
    """`rules` pairs a kind with a pattern. Unmatched text is of the kind `between`, or dropped."""

    rules: tuple[tuple[str, str], ...]
    skip: tuple[str, ...] = ()
    between: str | None = None

    @property
    def types(self) -> tuple[str, ...]:
        kinds = tuple(kind for kind, _ in self.rules)
        return kinds if self.between is None else (*kinds, self.between)


STYLES = {
    "whitespace": Style((("word", r"[^\s\x1c-\x1f]+"),)),
    "punctuation": Style(
        (
            ("word", r"""(?:[^\s\x1c-\x1f,.:;?_!"()'*-]|-(?!-))+"""),
            ("punctuation", r"""--|[,.:;?_!"()'*]"""),
        )
    ),
    "words": Style(
        (
            ("space", unicode.SPACE_SEGMENT),
            ("emoji", unicode.EMOJI),
            ("punctuation", unicode.PUNCTUATION),
            ("number", unicode.NUMBER),
            ("word", unicode.WORD),
            ("other", unicode.WORD_SEGMENT),
        ),
        skip=("space",),
    ),
    "characters": Style((("character", unicode.GRAPHEME),)),
}


@functools.lru_cache(maxsize=64)
def scanner_for(style: Style) -> Scanner:
    return Scanner(
        [pattern for _, pattern in style.rules],
        skip=[index for index, (kind, _) in enumerate(style.rules) if kind in style.skip],
        keep_gaps=style.between is not None,
    )
