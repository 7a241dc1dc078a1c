"""The rules as one Thompson NFA, with ordered forks, so that a pattern's preferences survive."""

from lexmill.scanner.compile.alphabet import Alphabet
from lexmill.scanner.compile.tree import Chain, Chars, Choice, Look, Node, Opaque, Repeat, nullable

# As in `_closure.pxd`, which also says what a step's four numbers are.
READ, FALLBACK, ACCEPT, FORK, AHEAD, BEHIND, ENTER_LOOP, END_LOOP = range(8)


class Nfa:
    """`masks` numbers the sets of classes that READ, AHEAD and BEHIND let through."""

    def __init__(self, alphabet: Alphabet) -> None:
        self.alphabet = alphabet
        self.steps: list[tuple[int, int, int, int]] = []
        self.entries: list[int] = []
        self.masks: dict[int, int] = {}
        self.fallback_steps: set[int] = set()
        self._rule = 0
        self._fallback = 0

    def add_rule(self, rule: int, tree: Node) -> None:
        self._rule = rule
        self.entries.append(self._build(tree, self._add(ACCEPT)))

    def add_prefilter(self, rule: int, tree: Node) -> None:
        """A rule that `regex` matches. Where it may, a thread reaches one of `fallback_steps`."""
        self._rule = rule
        reached = self._add_test(READ, 0, 0)
        self.fallback_steps.add(reached)
        self._fallback = self._add_test(FALLBACK, reached, self.alphabet.everything)
        self.entries.append(self._build(tree, self._fallback))

    def add_gap_rule(self, rule: int, beginnings: int) -> None:
        """The last resort: a run of characters that begin no rule, or else any one character."""
        self._rule = rule
        characters = self.alphabet.everything & ~(1 << self.alphabet.edge)
        accept = self._add(ACCEPT)
        again = self._add(FORK)
        run = self._add_test(READ, again, characters & ~beginnings)
        self.steps[again] = (FORK, rule, run, accept)
        self.entries.append(self._add(FORK, run, self._add_test(READ, accept, characters)))

    def _add(self, action: int, target: int = 0, other: int = 0) -> int:
        self.steps.append((action, self._rule, target, other))
        return len(self.steps) - 1

    def _add_test(self, action: int, target: int, mask: int) -> int:
        return self._add(action, target, self.masks.setdefault(mask, len(self.masks)))

    def _build(self, node: Node, after: int) -> int:
        match node:
            case Chars():
                return self._add_test(READ, after, self.alphabet.masks[node])
            case Chain():
                for part in reversed(node.parts):
                    after = self._build(part, after)
                return after
            case Choice(()):
                return self._add_test(READ, after, 0)
            case Choice():
                entry = self._build(node.parts[-1], after)
                for part in reversed(node.parts[:-1]):
                    entry = self._add(FORK, self._build(part, after), entry)
                return entry
            case Look(chars, behind, negated):
                mask = self.alphabet.masks[chars] ^ (self.alphabet.everything * negated)
                return self._add_test(BEHIND if behind else AHEAD, after, mask)
            case Opaque(_, superset, ahead):
                if ahead is None:
                    return self._build(superset, after)
                return self._build(ahead, self._fallback)
        assert isinstance(node, Repeat)
        return self._build_repeat(node, after)

    def _build_repeat(self, node: Repeat, after: int) -> int:
        body, least, most, lazy = node
        may_be_empty = nullable(body)
        entry = after
        for _ in range(1 if most is None else most - least):
            fork = self._add(FORK)
            again = fork if most is None else entry
            if may_be_empty:
                end = self._add(END_LOOP, again, after)
                round_ = self._add(ENTER_LOOP, self._build(body, end))
            else:
                round_ = self._build(body, again)
            first, second = (after, round_) if lazy else (round_, after)
            self.steps[fork] = (FORK, self._rule, first, second)
            entry = fork
            if most is None and least and not may_be_empty:
                # The loop's own body serves as the last required round.
                entry = round_
                least -= 1
        for _ in range(least):
            entry = self._build(body, entry)
        return entry
