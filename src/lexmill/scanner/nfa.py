"""The rules as one graph whose forks are ordered, so that a pattern's preferences survive."""

from collections.abc import Iterator
from typing import NamedTuple

from lexmill.scanner.alphabet import Alphabet
from lexmill.scanner.tree import Chain, Chars, Choice, Look, Node, Repeat, can_be_empty

READ, ACCEPT, FORK, AHEAD, BEHIND, ENTER_LOOP, END_LOOP = range(7)


class Step(NamedTuple):
    """A node of the graph. `mask` holds the classes that READ, AHEAD and BEHIND let through."""

    action: int
    rule: int
    targets: tuple[int, ...] = ()
    mask: int = 0


class Nfa:
    def __init__(self, alphabet: Alphabet) -> None:
        self.alphabet = alphabet
        self.steps: list[Step] = []
        self.entries: list[int] = []
        self._rule = 0

    def add_rule(self, rule: int, tree: Node) -> None:
        self._rule = rule
        self.entries.append(self._build(tree, self._add(ACCEPT)))

    def add_gap_rule(self, rule: int, beginnings: int) -> None:
        """The last resort: a run of characters that begin no rule, or else any one character."""
        self._rule = rule
        characters = self.alphabet.everything & ~(1 << self.alphabet.edge)
        accept = self._add(ACCEPT)
        again = self._add(FORK)
        run = self._add(READ, (again,), characters & ~beginnings)
        self.steps[again] = Step(FORK, rule, (run, accept))
        self.entries.append(self._add(FORK, (run, self._add(READ, (accept,), characters))))

    def closure(self, threads: tuple[int, ...], before: int) -> Iterator[tuple[Step, int]]:
        """The READ and ACCEPT steps that the threads reach after class `before`, best first.

        Each comes with the classes that may stand next for it to be reached. `fresh` counts the
        loops entered since the last character: as in `re`, an empty round is a loop's last.
        """
        seen: dict[tuple[int, int], int] = {}
        pending = [(thread, self.alphabet.everything, 0) for thread in reversed(threads)]
        while pending:
            index, ahead, fresh = pending.pop()
            step = self.steps[index]
            action, _, targets, mask = step
            key = (index, fresh if action > ACCEPT else 0)
            covered = seen.get(key, 0)
            ahead &= ~covered
            if not ahead:
                continue
            seen[key] = covered | ahead
            if action <= ACCEPT:
                yield step, ahead
            elif action == FORK:
                pending += [(target, ahead, fresh) for target in reversed(targets)]
            elif action == AHEAD:
                pending.append((targets[0], ahead & mask, fresh))
            elif action == BEHIND:
                pending.append((targets[0], ahead * (mask >> before & 1), fresh))
            elif action == ENTER_LOOP:
                pending.append((targets[0], ahead, fresh + 1))
            else:
                pending.append((targets[1], ahead, fresh - 1) if fresh else (targets[0], ahead, 0))

    def masks_behind(self, threads: tuple[int, ...]) -> set[int]:
        """The tests that the threads may put to the character before them."""
        masks = set()
        seen = set(threads)
        pending = list(threads)
        while pending:
            action, _, targets, mask = self.steps[pending.pop()]
            if action == BEHIND:
                masks.add(mask)
            if action != READ:
                pending += set(targets) - seen
                seen.update(targets)
        return masks

    def _add(self, action: int, targets: tuple[int, ...] = (), mask: int = 0) -> int:
        self.steps.append(Step(action, self._rule, targets, mask))
        return len(self.steps) - 1

    def _build(self, node: Node, after: int) -> int:
        match node:
            case Chars():
                return self._add(READ, (after,), self.alphabet.masks[node])
            case Look(chars, behind, negated):
                mask = self.alphabet.masks[chars] ^ (self.alphabet.everything * negated)
                return self._add(BEHIND if behind else AHEAD, (after,), mask)
            case Chain(parts):
                for part in reversed(parts):
                    after = self._build(part, after)
                return after
            case Choice(parts):
                return self._add(FORK, tuple(self._build(part, after) for part in parts))
        assert isinstance(node, Repeat)
        return self._build_repeat(node, after)

    def _build_repeat(self, node: Repeat, after: int) -> int:
        body, least, most, lazy = node
        nullable = can_be_empty(body)
        entry = after
        for _ in range(1 if most is None else most - least):
            fork = self._add(FORK)
            again = fork if most is None else entry
            if nullable:
                end = self._add(END_LOOP, (again, after))
                round_ = self._add(ENTER_LOOP, (self._build(body, end),))
            else:
                round_ = self._build(body, again)
            self.steps[fork] = Step(FORK, self._rule, (after, round_) if lazy else (round_, after))
            entry = fork
            if most is None and least and not nullable:
                # The loop's own body serves as the last required round.
                entry = round_
                least -= 1
        for _ in range(least):
            entry = self._build(body, entry)
        return entry
