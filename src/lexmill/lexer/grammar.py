"""Checks that a lexer's rules and options fit together, numbers them, and compiles each mode."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from lexmill.lexer.rule import Rule, RuleLike, checked, expression
from lexmill.scanner import RuleError, Scanner

MAIN = "main"
MAX_MODES = 1000
MAX_RULES = 100_000
MAX_TRANSITIONS = 1 << 25
MOST_LISTED = 30


class Action(NamedTuple):
    """What a rule's match does: its span is of `kind`, and `push` is the number of a mode."""

    kind: int
    pop: bool
    push: int | None


class Grammar:
    """`types` names the kinds: the rules', then ERROR at `error`, then any INDENT and DEDENT.

    Rules of one name in several modes are of one kind, unless their converters differ. Mode 0 is
    the main one. `roles` has a row for each rule's kind, as `Role` in `structs.pxd`.
    """

    def __init__(
        self,
        rules: Mapping[str, RuleLike],
        modes: Mapping[str, Mapping[str, RuleLike]],
        skip: Iterable[str],
        match: Literal["longest", "first"],
        indent: str | None,
        brackets: Iterable[Sequence[str]],
    ) -> None:
        self.modes = _checked_modes(rules, modes)
        self.mode_names = list(self.modes)
        self._kinds: dict[tuple[str, int], int] = {}
        self.converters: list[Any] = []
        self.actions = [
            [self._action(mode, name, rule) for name, rule in rules.items()]
            for mode, rules in self.modes.items()
        ]
        self.switches = self._check_switches()
        names = [name for name, _ in self._kinds]
        self._names = dict.fromkeys(names)
        self.error = len(names)
        self.types = (*names, "ERROR", *(() if indent is None else ("INDENT", "DEDENT")))
        skip = [skip] if isinstance(skip, str) else skip
        self.skip = {self._known(name, "skip") for name in skip}
        self.match = match
        self.indent = indent
        self.brackets = [self._checked_pair(pair) for pair in brackets]
        self.closers = list(dict.fromkeys(closer for _, closer in self.brackets))
        self.roles = self._roles(names)
        self.newline = -1 if indent is None else names.index(indent)
        self.scanners: list[Scanner] = []
        for mode in self.modes:
            self.scanners.append(self._scanner(mode))
            if sum(scanner.cells for scanner in self.scanners) > MAX_TRANSITIONS:
                raise RuleError("the modes together make too large a table; use fewer or smaller")
        if indent in self.modes[MAIN]:
            self._check_line_ends()

    @property
    def look_behind(self) -> int:
        """How far before a token any slow rule may look."""
        reaches = (reach for scanner in self.scanners for reach in scanner.reaches.values())
        return max((reach.behind for reach in reaches), default=0)

    def why_unmatched(self, mode: int, text: str, index: int) -> str:
        where = f" in mode {self.mode_names[mode]}" if mode else ""
        rule = self.scanners[mode].unfinished_rule(text, index)
        if rule is None:
            return f"no rule{where} matches {text[index]!r}; remove it, or add a rule for it"
        return (
            f"rule {self.types[self.actions[mode][rule].kind]}{where} began at {text[index]!r} "
            "and did not finish; complete the token, or add a rule for what is there"
        )

    def _action(self, mode: str, name: str, rule: Rule) -> Action:
        kind = self._kinds.setdefault((name, id(rule.convert)), len(self._kinds))
        if kind == len(self.converters):
            self.converters.append(rule.convert)
        if rule.push is not None and rule.push not in self.modes:
            raise RuleError(
                f"{label(mode, name)} pushes {rule.push!r}, which is no mode; "
                f"the modes are {_listed(self.modes)}"
            )
        push = None if rule.push is None else self.mode_names.index(rule.push)
        return Action(kind, rule.pop, push)

    def _check_switches(self) -> bool:
        """Whether any rule changes the mode."""
        reached = [0]
        for number in reached:
            reached += {action.push or 0 for action in self.actions[number]}.difference(reached)
        for number, mode in enumerate(self.mode_names):
            if number not in reached:
                raise RuleError(f"nothing leads to mode {mode}; let a rule push it, or remove it")
        return any(action.pop or action.push is not None for action in self.actions[0])

    def _known(self, name: object, option: str) -> str:
        if not isinstance(name, str) or name not in self._names:
            raise RuleError(
                f"{option} names {name!r}, which is no rule; the rules are {_listed(self._names)}"
            )
        return name

    def _checked_pair(self, pair: object) -> tuple[str, str]:
        if self.indent is None:
            raise RuleError("brackets only suspend indentation; give indent too, or remove them")
        if not isinstance(pair, list | tuple) or len(pair) != 2:
            raise RuleError(f"brackets holds {pair!r}; list pairs of rules: [['LPAR', 'RPAR']]")
        return self._known(pair[0], "brackets"), self._known(pair[1], "brackets")

    def _roles(self, names: list[str]) -> list[tuple[int, int, int, int]]:
        if self.indent is None:
            return []
        roles = {self._known(self.indent, "indent"): (1, 0, 0, 0)}
        numbers = {closer: number for number, closer in enumerate(self.closers, 1)}
        wanted = [(closer, (0, 0, number, -1)) for closer, number in numbers.items()]
        wanted += [(opener, (0, numbers[closer], 0, 1)) for opener, closer in self.brackets]
        for name, role in wanted:
            if roles.setdefault(name, role) != role:
                raise RuleError(f"rule {name} has two parts in indent and brackets; give it one")
        if skipped := self.skip & roles.keys():
            raise RuleError(f"indentation needs the tokens of {min(skipped)}; take it out of skip")
        if taken := {"INDENT", "DEDENT"} & self._names.keys():
            raise RuleError(f"indent makes the {min(taken)} tokens itself; rename that rule")
        return [roles.get(name, (0, 0, 0, 0)) for name in names]

    def _scanner(self, mode: str) -> Scanner:
        rules = self.modes[mode]
        return Scanner(
            list(map(expression, rules.values())),
            match=self.match,
            skip=[number for number, name in enumerate(rules) if name in self.skip],
            stops=[n for n, rule in enumerate(rules.values()) if rule.pop or rule.push is not None],
            keep_gaps=True,
            labels=[label(mode, name) for name in rules],
            well_formed={n for n, r in enumerate(rules.values()) if isinstance(r.pattern, tuple)},
            strict=True,
        )

    def _check_line_ends(self) -> None:
        r"""A skipped `\s+` would take the line ends beside spaces, and so join lines in silence."""
        names = [*self.modes[MAIN], None]
        for text in (" \n", "\n "):
            number, end = self.scanners[0].first_token(text)
            if names[number] in self.skip and end == len(text):
                raise RuleError(
                    f"rule {names[number]} is skipped and takes {text!r}, so {self.indent} would "
                    r"miss line ends; let it match only [ \t]+"
                )


def label(mode: str, name: str) -> str:
    return f"rule {name}" if mode == MAIN else f"rule {name} of mode {mode}"


def _checked_modes(main: object, modes: object) -> dict[str, dict[str, Rule]]:
    if not isinstance(modes, Mapping):
        raise RuleError("give the modes as a dict of names and rules: {'text': {'END': '>'}}")
    if MAIN in modes:
        raise RuleError(f"{MAIN!r} is the name of the lexer's first rules; rename that mode")
    if len(modes) > MAX_MODES:
        raise RuleError(f"there are more than {MAX_MODES:,} modes; merge some")
    result = {}
    for mode, rules in {MAIN: main, **modes}.items():
        _check_name(mode, "mode")
        if not isinstance(rules, Mapping) or not rules:
            whose = "" if mode == MAIN else f" of mode {mode}"
            raise RuleError(
                f"give the rules{whose} as a dict of names and patterns: {{'NUM': '[0-9]+'}}"
            )
        for name in rules:
            _check_name(name, "rule")
        result[mode] = {name: checked(rule, label(mode, name)) for name, rule in rules.items()}
    if sum(map(len, result.values())) > MAX_RULES:
        raise RuleError(f"there are more than {MAX_RULES:,} rules; join some in lists")
    return result


def _check_name(name: object, what: str) -> None:
    if not isinstance(name, str) or not name:
        raise RuleError(f"a {what} is named {name!r}; name each with a non-empty str")


def _listed(names: Collection[str]) -> str:
    return ", ".join(list(names)[:MOST_LISTED]) + ", …" * (len(names) > MOST_LISTED)
