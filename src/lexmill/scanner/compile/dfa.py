"""The deterministic automaton that finds one token.

A state is an ordered list of NFA threads, and a class that stands for the character before it.
Acceptance is decided on the next character, which is what gives `\\b`, `$` and look-ahead.
"""

from array import array
from collections import Counter
from itertools import groupby

from lexmill.scanner.compile._subsets import Subsets, always_accepting, winning_rules
from lexmill.scanner.compile.nfa import Nfa

NO_RULE = -1
MAX_CELLS = 1 << 24
# Words and counted repeats need a state for each step; far more than that is an explosion.
SPARE_STATES = 10_000
STATES_PER_STEP = 4


class TooManyStates(Exception):
    """`loads` says for each rule how much of the automaton is of its making."""

    def __init__(self, loads: Counter[int]) -> None:
        self.loads = loads


class Dfa:
    """`targets` and `accepts` have a row a state and a column a class.

    `accepts` is the rule whose match ends before a character of that class, or NO_RULE.
    `starts` gives the state in which a token begins after each class. In a state that
    `always_accepts`, a token ends there or later, whatever comes next. A token that reaches a
    `fallback` state needs `regex`.
    """

    def __init__(self, nfa: Nfa, *, first_wins: bool) -> None:
        self.first_wins = first_wins
        self._samples = nfa.alphabet.samples
        self._subsets = subsets = Subsets(nfa, first_wins)
        width = nfa.alphabet.size
        rules = [rule for _, rule, _, _ in nfa.steps]
        max_states = min(SPARE_STATES + STATES_PER_STEP * len(rules), MAX_CELLS // width)
        if not subsets.explore(max_states):
            raise TooManyStates(_loads(subsets, rules))
        self.starts = subsets.starts
        self.targets = subsets.targets
        self.accepts = subsets.accepts
        self.always_accepts = always_accepting(self.accepts, width)
        self.fallback = bytes(len(self.always_accepts))
        if steps := nfa.fallback_steps:
            self.fallback = bytes(not steps.isdisjoint(array("i", t)) for t, _ in subsets.states)
        self.leading_rules = [
            rules[int.from_bytes(threads[:4], "little")] if threads else NO_RULE
            for threads, _ in subsets.states
        ]

    def winners(self) -> set[int]:
        """The rules whose match is, on some text, not overtaken by a better one."""
        return winning_rules(self.targets, self.accepts, self.always_accepts)

    def defeat(self, rule: int) -> tuple[int, str] | None:
        """A rule that beats this one, and a text on which it does."""
        if rule not in self._subsets.losses:
            return None
        rival, state = self._subsets.losses[rule]
        text = ""
        while parent := self._subsets.parents[state]:
            state, column = parent
            text = self._samples[column] + text
        return rival, text


def _loads(subsets: Subsets, rules: list[int]) -> Counter[int]:
    """A rule's threads, summed over the different ways in which they stand."""
    situations = {
        (rule, tuple(own))
        for threads, _ in subsets.states
        for rule, own in groupby(array("i", threads), rules.__getitem__)
    }
    load: Counter[int] = Counter()
    for rule, own in situations:
        load[rule] += len(own)
    return load
