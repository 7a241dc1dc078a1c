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
    """A construct that no automaton holds. `outline` matches all that it does, and maybe more.

    With `ahead`, the text from here on must begin with a match of that, and no more is known.
    """

    reason: str
    outline: "Node"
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
        case Repeat(body=child) | Opaque(outline=child):
            return (child,)
    return ()


def can_be_empty(node: Node) -> bool:
    match node:
        case Chars():
            return False
        case Choice(parts):
            return any(map(can_be_empty, parts))
        case Repeat(least=0):
            return True
    return all(map(can_be_empty, children(node)))


def least_length(node: Node) -> int:
    """A number of characters that no match falls short of."""
    match node:
        case Chars():
            return 1
        case Choice(parts):
            return min(map(least_length, parts))
        case Repeat(body, least):
            return least * least_length(body)
    return sum(map(least_length, children(node)))


def most_length(node: Node) -> int:
    """A number of characters that no match exceeds; UNLIMITED or more if there is none."""
    match node:
        case Chars():
            return 1
        case Choice(parts):
            return max(map(most_length, parts), default=0)
        case Repeat(body, most=most):
            return (UNLIMITED if most is None else most) * most_length(body)
    return sum(map(most_length, children(node)))


def first_sets(node: Node) -> Iterator[Chars]:
    """The sets that hold every character with which a match can begin."""
    if isinstance(node, Chars):
        yield node
    for child in children(node):
        yield from first_sets(child)
        if isinstance(node, Chain) and not can_be_empty(child):
            return
