"""What a pattern means, as a tree, and the questions that its shape alone can answer."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias


class Chars(NamedTuple):
    """One character out of a set, kept as the pattern and flags that `regex` reads it from."""

    source: str
    flags: str = ""


class Look(NamedTuple):
    """A test of the character before or after this place."""

    chars: Chars
    behind: bool = False
    negated: bool = False


class Chain(NamedTuple):
    parts: tuple["Node", ...]


class Choice(NamedTuple):
    """Alternatives, the preferred one first."""

    parts: tuple["Node", ...]


class Repeat(NamedTuple):
    body: "Node"
    least: int
    most: int | None
    lazy: bool = False


class Opaque(NamedTuple):
    """A construct that no automaton holds. `superset` matches all that it does, and maybe more.

    With `ahead`, the text from here on must begin with a match of that, and no more is known.
    """

    reason: str
    superset: "Node"
    ahead: "Node | None" = None


Node: TypeAlias = Chars | Look | Chain | Choice | Repeat | Opaque

EMPTY = Chain(())
ANY = Chars(".", "s")
ANYTHING = Repeat(ANY, 0, None)
NEWLINE = Chars("\n")
# Two sets that only a `Look` can name: what lies outside the text, and a "\n" that ends it.
EDGE = Chars("<edge>")
FINAL_NEWLINE = Chars("<final newline>")
# More characters than any text has.
UNLIMITED = 1 << 60


def unknown(reason: str = "syntax that only the regex package knows") -> Opaque:
    return Opaque(reason, ANYTHING, ahead=EMPTY)


class Survey:
    """The `sets` and `opaque` nodes of a tree, and its `size` with counted repeats written out."""

    def __init__(self, tree: Node) -> None:
        self.sets: dict[Chars, None] = {}
        self.opaque: list[Opaque] = []
        self.size = self._visit(tree)

    @property
    def has_unknown(self) -> bool:
        return any(node.superset is ANYTHING for node in self.opaque)

    def _visit(self, node: Node) -> int:
        if isinstance(node, (Chars, Look)):
            self.sets[node if isinstance(node, Chars) else node.chars] = None
            return 1
        size = sum(map(self._visit, children(node)))
        if isinstance(node, Repeat):
            size = (size + 1) * max(node.most or 0, node.least + (node.most is None), 1)
        elif isinstance(node, Opaque):
            self.opaque.append(node)
            size += 0 if node.ahead is None else self._visit(node.ahead)
        return size + len(node.parts) if isinstance(node, Choice) else size or 1


def children(node: Node) -> tuple[Node, ...]:
    match node:
        case Chain(parts) | Choice(parts):
            return parts
        case Repeat(body=child) | Opaque(superset=child):
            return (child,)
    return ()


def nullable(node: Node) -> bool:
    """Whether it can match empty text."""
    match node:
        case Chars():
            return False
        case Choice(parts):
            return any(map(nullable, parts))
        case Repeat(least=0):
            return True
    return all(map(nullable, children(node)))


def length_bounds(node: Node) -> tuple[int, int]:
    """The least and most characters in a match; UNLIMITED or more if there is no most."""
    if isinstance(node, Chars):
        return 1, 1
    bounds = list(map(length_bounds, children(node)))
    shortest, longest = [low for low, _ in bounds], [high for _, high in bounds]
    match node:
        case Choice():
            return min(shortest, default=0), max(longest, default=0)
        case Repeat(_, least, most):
            return least * shortest[0], (UNLIMITED if most is None else most) * longest[0]
    return sum(shortest), sum(longest)


def first_sets(node: Node) -> Iterator[Chars]:
    """The sets that hold every character with which a match can begin."""
    if isinstance(node, Chars):
        yield node
    for child in children(node):
        yield from first_sets(child)
        if isinstance(node, Chain) and not nullable(child):
            return
