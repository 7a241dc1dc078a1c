"""The tops of the mode stack that the machine keeps in its state, so that a switch costs nothing.

A context is the innermost few modes, the innermost last. A push shifts the outermost one out. A pop
must shift one in, and guesses the likeliest; the reader keeps the true stack, and checks.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lexmill.lexer.grammar import Action

MAX_LENGTH = 4
# Longer contexts are guessed wrong less often, but each has its own copy of its mode's moves.
SPARE_CELLS = 1 << 19
MAX_CONTEXTS = 256

Context = tuple[int, ...]


class Contexts:
    """`all` lists the contexts, of `length` modes each. Context `m` is the likeliest for mode `m`.

    `sizes` has the number of cells in each mode's table.
    """

    def __init__(self, actions: Sequence[Sequence["Action"]], sizes: Sequence[int]) -> None:
        self._below = _modes_below(actions)
        self._likeliest = [
            min(below - {mode} if mode else below) for mode, below in enumerate(self._below)
        ]
        likeliest: list[Context] = [(mode,) for mode in range(len(actions))]
        self.all = likeliest
        for _ in range(MAX_LENGTH - 1):
            longer = [(mode, *context) for context in self.all for mode in self._below[context[0]]]
            cells = sum(sizes[context[-1]] for context in longer)
            if len(longer) > MAX_CONTEXTS or cells > SPARE_CELLS + 2 * sum(sizes):
                break
            likeliest = list(map(self._lengthened, likeliest))
            self.all = list(dict.fromkeys([*likeliest, *longer]))
        self.length = len(self.all[0])
        self._numbers = {context: number for number, context in enumerate(self.all)}

    def after(self, number: int, pop: bool, push: int | None) -> int:
        """The context that a switch leads to. One that cannot happen leads to any of its mode."""
        context = self.all[number]
        if pop:
            context = self._lengthened(context)[:-1]
        if push is not None:
            context = (*context, push)[1:]
        return self._numbers.get(context, context[-1])

    def _lengthened(self, context: Context) -> Context:
        return (self._likeliest[context[0]], *context)


def _modes_below(actions: Sequence[Sequence["Action"]]) -> list[set[int]]:
    """For each mode, those on which it can stand in the stack; never none."""
    below: list[set[int]] = [set() for _ in actions]
    replacements: list[set[int]] = [set() for _ in actions]
    pending = []
    for mode, rules in enumerate(actions):
        for _, pop, push in rules:
            if push is not None and pop:
                replacements[mode].add(push)
            elif push is not None:
                pending.append((push, mode))
    while pending:
        mode, parent = pending.pop()
        if parent not in below[mode]:
            below[mode].add(parent)
            pending += [(other, parent) for other in replacements[mode]]
    return [modes if modes - {mode} else modes | {0} for mode, modes in enumerate(below)]
