"""The deterministic automaton that finds one token.

A state is an ordered list of NFA threads, and a class that stands for the character before it.
Acceptance is decided on the next character, which is what gives `\\b`, `$` and look-ahead.
"""

import functools
from array import array
from collections import Counter
from itertools import groupby

from lexmill.scanner.alphabet import bits
from lexmill.scanner.nfa import ACCEPT, BEHIND, Nfa

DEAD = 0
NO_RULE = -1
MAX_CELLS = 1 << 23
# Words and counted repeats need a state for each step; far more than that is an explosion.
SPARE_STATES = 10_000
STATES_PER_STEP = 4
MAX_THREADS = 2_000_000


class TooManyStates(Exception):
    """`suspects` lists the rules, with the likeliest cause first."""

    def __init__(self, suspects: list[int]) -> None:
        self.suspects = suspects


class Dfa:
    """`targets` and `accepts` have a row a state and a column a class.

    `accepts` is the rule whose match ends before a character of that class, or NO_RULE.
    `starts` gives the state in which a token begins after each class.
    """

    def __init__(self, nfa: Nfa, *, first_wins: bool) -> None:
        self._nfa = nfa
        self._first_wins = first_wins
        self._width = nfa.alphabet.size
        self._bits = functools.cache(bits)
        self._parts = functools.cache(self._classes_told_apart)
        self._looks_behind = any(step.action == BEHIND for step in nfa.steps)
        self._states: list[tuple[tuple[int, ...], int]] = [((), 0)]
        self._numbers = {self._states[DEAD]: DEAD}
        self._parents: dict[int, tuple[int, int]] = {}
        self._losses: dict[int, tuple[int, int]] = {}
        self._wins: list[tuple[int, int, int]] = []
        self.targets = array("i")
        self.accepts = array("i")
        self.starts = array("i", [DEAD] * self._width)
        self._fill(self.starts, tuple(nfa.entries), nfa.alphabet.everything, None)

        limit = min(SPARE_STATES + STATES_PER_STEP * len(nfa.steps), MAX_CELLS // self._width)
        work = 0
        for state, (threads, before) in enumerate(self._states):
            work += len(threads)
            if len(self._states) > limit or work > MAX_THREADS:
                raise TooManyStates(self._suspects())
            self._add_row(state, threads, before)
        # A token in a sure state ends here or later, whatever comes next.
        self.sure = bytes(
            NO_RULE not in self.accepts[row : row + self._width]
            for row in range(0, len(self.accepts), self._width)
        )
        self.leading_rules = [
            nfa.steps[threads[0]].rule if threads else NO_RULE for threads, _ in self._states
        ]

    def winners(self) -> set[int]:
        """The rules whose match is, on some text, not overtaken by a better one."""
        return {
            rule
            for rule, state, classes in self._wins
            if not all(
                self.sure[self.targets[state * self._width + c]] for c in self._bits(classes)
            )
        }

    def defeat(self, rule: int) -> tuple[int, str] | None:
        """A rule that beats this one, and a text on which it does."""
        if rule not in self._losses:
            return None
        rival, state = self._losses[rule]
        text = ""
        while state in self._parents:
            state, column = self._parents[state]
            text = self._nfa.alphabet.samples[column] + text
        return rival, text

    def _add_row(self, state: int, threads: tuple[int, ...], before: int) -> None:
        accepts = array("i", [NO_RULE]) * self._width
        accepted = 0
        # A match ends the threads that its own rule likes less; with `first_wins`, all later ones.
        ended: dict[int, int] = {}
        groups: dict[int, list[int]] = {self._nfa.alphabet.everything: []}
        for (action, rule, targets, mask), ahead in self._nfa.closure(threads, before):
            lost = ahead & accepted if action == ACCEPT or self._first_wins else 0
            if lost and (rival := accepts[lost.bit_length() - 1]) != rule:
                self._losses.setdefault(rule, (rival, state))
            ahead &= ~(lost | ended.get(rule, 0))
            if action == ACCEPT:
                for column in self._bits(ahead):
                    accepts[column] = rule
                accepted |= ahead
                ended[rule] = ended.get(rule, 0) | ahead | lost
                self._wins.append((rule, state, ahead))
            elif ahead & mask:
                _extend(groups, ahead & mask, targets[0])

        row = array("i", [DEAD]) * self._width
        for classes, following in groups.items():
            if following:
                self._fill(row, tuple(dict.fromkeys(following)), classes, state)
        self.targets += row
        self.accepts += accepts

    def _fill(
        self, row: "array[int]", threads: tuple[int, ...], classes: int, parent: int | None
    ) -> None:
        """Point the classes' columns at the state that the threads make after each of them."""
        for part in self._parts(threads):
            if columns := self._bits(part & classes):
                key = (threads, part.bit_length() - 1)
                number = self._numbers.setdefault(key, len(self._states))
                if number == len(self._states):
                    self._states.append(key)
                    if parent is not None:
                        self._parents[number] = (parent, columns[0])
                for column in columns:
                    row[column] = number

    def _classes_told_apart(self, threads: tuple[int, ...]) -> list[int]:
        """The groups of classes that the threads' look-behinds can tell apart."""
        parts = [self._nfa.alphabet.everything]
        for test in self._nfa.masks_behind(threads) if self._looks_behind else ():
            parts = [half for part in parts for half in (part & test, part & ~test) if half]
        return parts

    def _suspects(self) -> list[int]:
        steps = self._nfa.steps
        situations = {
            (rule, tuple(own))
            for threads, _ in self._states
            for rule, own in groupby(threads, lambda thread: steps[thread].rule)
        }
        sizes = Counter(step.rule for step in steps)
        load: Counter[int] = Counter()
        for rule, own in situations:
            load[rule] += len(own)
        return sorted(load, key=lambda rule: (load[rule] / sizes[rule], sizes[rule]), reverse=True)


def _extend(groups: dict[int, list[int]], classes: int, thread: int) -> None:
    """Add a thread for some classes, splitting each group that they cover only in part."""
    if classes in groups:
        groups[classes].append(thread)
        return
    for group in [group for group in groups if group & classes]:
        threads = groups.pop(group)
        if group & ~classes:
            groups[group & ~classes] = threads.copy()
        threads.append(thread)
        groups[group & classes] = threads
