"""What a style is made of, and how it becomes a scanner."""

import functools
from typing import NamedTuple, TypeAlias

from lexmill.scanner import Scanner
from lexmill.scanner.compile.regrouping import Cut, Joining

# A kind and a pattern; then the length and kind of each further token cut from a match's end.
Rule: TypeAlias = tuple[str, str, *tuple[tuple[int, str], ...]]


class Style(NamedTuple):
    """The longest match wins, and the earlier rule wins a tie.

    Unmatched text is of the kind `between`, or dropped. `kinds` numbers the kinds of token where
    that is not one for each rule: where rules share a kind, have tails, or are joined.
    """

    rules: tuple[Rule, ...]
    skip: tuple[str, ...] = ()
    between: str | None = None
    kinds: tuple[str, ...] = ()
    joining: Joining | None = None

    @property
    def types(self) -> tuple[str, ...]:
        kinds = self.kinds or tuple(kind for kind, *_ in self.rules)
        return kinds if self.between is None else (*kinds, self.between)


@functools.lru_cache(maxsize=64)
def scanner_for(style: Style, *, built_in: bool = False) -> Scanner:
    return Scanner(
        [pattern for _, pattern, *_ in style.rules],
        skip=[index for index, (kind, *_) in enumerate(style.rules) if kind in style.skip],
        keep_gaps=style.between is not None,
        well_formed=built_in,
        cuts=_cuts(style) if style.kinds and not style.joining else (),
        joining=style.joining,
    )


def _cuts(style: Style) -> list[Cut]:
    numbers = dict.fromkeys(style.skip, 0) | {kind: n for n, kind in enumerate(style.kinds)}
    return [
        Cut(numbers[kind], tuple((length, numbers[tail]) for length, tail in tails))
        for kind, _, *tails in style.rules
    ]
