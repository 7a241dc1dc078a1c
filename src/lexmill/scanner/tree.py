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
    """A construct that no automaton holds. `outline` matches all that it does, and maybe more."""

    reason: str
    outline: "Node"


Node: TypeAlias = Chars | Look | Chain | Choice | Repeat | Opaque

EMPTY = Chain(())
ANY = Chars(".", "s")
NEWLINE = Chars("\n")
# Two sets that only a `Look` can name: what lies outside the text, and a "\n" that ends it.
EDGE = Chars("<edge>")
FINAL_NEWLINE = Chars("<final newline>")


def children(node: Node) -> tuple[Node, ...]:
    match node:
        case Chain(parts) | Choice(parts):
            return parts
        case Repeat(body=child) | Opaque(outline=child):
            return (child,)
    return ()


def walk(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        pending.extend(reversed(children(node)))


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


def first_sets(node: Node) -> Iterator[Chars]:
    """The sets that hold every character with which a match can begin."""
    if isinstance(node, Chars):
        yield node
    for child in children(node):
        yield from first_sets(child)
        if isinstance(node, Chain) and not can_be_empty(child):
            return


def unrolled_size(node: Node, *, optional: bool = True) -> int:
    """The size with counted repeats written out; without their `optional` copies, if so asked."""
    size = sum(unrolled_size(child, optional=optional) for child in children(node))
    if isinstance(node, Repeat):
        size *= (node.most or node.least + 1) if optional else max(node.least, 1)
    return size + 1
