"""Compiles a list of rules, and offers the ways to run them over text."""

import functools
from collections.abc import Collection, Sequence
from types import ModuleType
from typing import Literal

from lexmill.core.errors import InputError
from lexmill.core.threads import cached_property
from lexmill.scanner.compile import backtracking
from lexmill.scanner.compile.alphabet import Alphabet, bits
from lexmill.scanner.compile.dfa import NO_RULE, Dfa, TooManyStates
from lexmill.scanner.compile.nfa import Nfa
from lexmill.scanner.compile.reach import Reach, reach_of
from lexmill.scanner.compile.regrouping import Cut, Joining, cut_table, join_table
from lexmill.scanner.compile.rules import Pattern, check
from lexmill.scanner.compile.tree import first_sets
from lexmill.scanner.errors import RuleError
from lexmill.scanner.run._matcher import token_at
from lexmill.scanner.run._tables import Tables
from lexmill.scanner.spans import Spans

MAX_RULES = 100_000


class Scanner:
    """Rules, compiled. A span's kind is its rule's index; unmatched text is of kind `gap`.

    Spans of the kinds in `skip` are left out, and so are gaps unless `keep_gaps`. Adjacent
    unmatched characters make one gap. `labels` name the rules in errors. With `strict`, a rule
    that can never win is an error. Kernels read the spans through `Reader(scanner.tables)`.

    `cuts` has for each rule the spans, with their kinds, that a kept match becomes. `joining`
    makes longer spans of the kept ones. `well_formed` vouches for all patterns, or for
    those listed, to save time. The machine halts after a token of a kind in `stops`, so that a
    lexer can change its mode.
    """

    def __init__(
        self,
        patterns: Sequence[Pattern],
        *,
        match: Literal["longest", "first"] = "longest",
        skip: Collection[int] = (),
        stops: Collection[int] = (),
        keep_gaps: bool = False,
        labels: Sequence[str] | None = None,
        strict: bool = False,
        well_formed: bool | Collection[int] = False,
        cuts: Sequence[Cut] = (),
        joining: Joining | None = None,
    ) -> None:
        if match not in ("longest", "first"):
            raise InputError(f"match must be 'longest' or 'first', not {match!r}")
        if len(patterns) > MAX_RULES:
            raise RuleError(f"there are more than {MAX_RULES:,} rules; join some with |")
        self.gap = len(patterns)
        unchecked = range(self.gap * well_formed) if isinstance(well_formed, bool) else well_formed
        self._rules = check(patterns, labels or ["the pattern"] * self.gap, unchecked)
        alphabet = Alphabet(chars for rule in self._rules for chars in rule.sets)
        self.sets = tuple(alphabet.masks)
        dfa = self._build_dfa(alphabet, first_wins=match == "first")
        if strict:
            self._check_winners(dfa)
        self.cells = len(dfa.targets)
        self._leading_rules = dfa.leading_rules

        candidates: list[list[tuple[int, object]]] = [[] for _ in range(alphabet.size)]
        for kind in self.fallbacks:
            rule = self._rules[kind]
            candidate = (kind, backtracking.matcher(rule.source, rule.label))
            for column in bits(alphabet.union(first_sets(rule.tree))):
                candidates[column].append(candidate)
        dropped = set(skip)
        kept = bytes([*(kind not in dropped for kind in range(self.gap)), keep_gaps])
        stopping = bytes(map(set(stops).__contains__, range(self.gap + 1)))
        pieces = cut_table(self._rules, cuts) if cuts else b""
        join_steps = join_table(joining, self.gap + 1) if joining else b""
        self.tables = Tables(alphabet, dfa, candidates, kept, stopping, pieces, join_steps)

    @property
    def fallbacks(self) -> dict[int, str]:
        """The kinds that the `regex` package matches, each with the reason."""
        reasons = (rule.fallback_reason for rule in self._rules)
        return {kind: reason for kind, reason in enumerate(reasons) if reason}

    @cached_property
    def reaches(self) -> dict[int, Reach]:
        """What each of the `fallbacks` looks at."""
        return {kind: reach_of(self._rules[kind].source) for kind in self.fallbacks}

    def scan(self, text: str) -> Spans:
        """The kept spans."""
        return Spans(text, *array_kernels().scan(self.tables, text))

    def first_token(self, text: str) -> tuple[int, int]:
        """The kind and end of the token with which a text, not empty, begins."""
        return token_at(self.tables, text, 0)[:2]

    def unfinished_rule(self, text: str, position: int) -> int | None:
        """The rule that got furthest at a place where none matches, if any began there."""
        kind = self._leading_rules[token_at(self.tables, text, position)[2]]
        if kind not in (NO_RULE, self.gap, *self.fallbacks):
            return kind
        for kind in self.fallbacks:
            rule = self._rules[kind]
            compiled = backtracking.compiled(rule.source, rule.label)
            if compiled.match(text, position, position + 1, partial=True):
                return kind
        return None

    def reads_to_end(self, kind: int, text: str, position: int) -> bool:
        """Whether more text after this one could change what a fallback rule matches here."""
        probe, label = self.reaches[kind].probe, self._rules[kind].label
        return backtracking.matcher(probe, label, partial=True)(text, position) is not None

    def _build_dfa(self, alphabet: Alphabet, *, first_wins: bool) -> Dfa:
        """While the DFA is too large, leave the rules that make most of its states to `regex`."""
        beginnings = alphabet.union(s for rule in self._rules for s in first_sets(rule.tree))
        evicted = 0
        while True:
            nfa = Nfa(alphabet)
            for kind, rule in enumerate(self._rules):
                (nfa.add_prefilter if rule.fallback_reason else nfa.add_rule)(kind, rule.tree)
            nfa.add_gap_rule(self.gap, beginnings)
            try:
                return Dfa(nfa, first_wins=first_wins)
            except TooManyStates as excess:
                loads = excess.loads
            suspects = [
                kind
                for kind, _ in loads.most_common()
                if kind != self.gap and not self._rules[kind].first_sets_only
            ]
            if not suspects:
                raise RuleError("the rules together make too large a table; use fewer")
            # Evicting the like together, and ever more at once, keeps the number of tries small.
            heaviest = sum(2 * loads[kind] >= loads[suspects[0]] for kind in suspects)
            for kind in suspects[: max(heaviest, evicted // 2)]:
                self._rules[kind] = self._rules[kind].reduced_to_first_sets()
                evicted += 1

    def _check_winners(self, dfa: Dfa) -> None:
        winners = dfa.winners()
        for kind, rule in enumerate(self._rules):
            if kind in winners or rule.fallback_reason:
                continue
            if defeat := dfa.defeat(kind):
                rival, text = defeat
                raise RuleError(
                    f"{rule.label} can never win against {self._rules[rival].label}, "
                    f"which takes {text!r}; put it first, or remove it"
                )
            raise RuleError(
                f"{rule.label} can never win: it matches no text, or another rule always "
                "matches more; correct or remove it"
            )


@functools.cache
def array_kernels() -> ModuleType:
    """Imported on first use: NumPy takes longer to load than a small lexer takes to build."""
    from lexmill.scanner.run import _arrays

    return _arrays
