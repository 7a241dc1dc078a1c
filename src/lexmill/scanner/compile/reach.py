"""How much of the text around a token a slow rule looks at: what a window on a file must hold."""

from itertools import pairwise
from typing import NamedTuple

from lexmill.scanner.compile.syntax import Parser, UnknownSyntax
from lexmill.scanner.compile.tree import UNLIMITED

# Always true, but reads two characters ahead: `$` depends on that many.
_PEEK = "(?!(?s:..)(*FAIL))"


class Reach(NamedTuple):
    """The rule looks at most `behind` characters back; UNLIMITED if it needs the whole text.

    Otherwise `probe` has a partial match wherever the search for a match may come to the end.
    """

    behind: int
    probe: str


def reach_of(pattern: str) -> Reach:
    parser = Parser(pattern)
    try:
        parser.whole()
    except UnknownSyntax:
        return Reach(UNLIMITED, "")
    # `regex` reports no partial match for an anchor at the end, nor always for a repeated group.
    cuts = sorted([0, *parser.end_anchors, *parser.group_starts, len(pattern)])
    body = _PEEK.join(pattern[start:end] for start, end in pairwise(cuts))
    # `regex` prefers any whole match to a partial one, so all whole ones must fail. The line end
    # closes a last comment.
    return Reach(min(parser.behind + 1, UNLIMITED), f"(?>{body}(?x)\n)(*FAIL)")
