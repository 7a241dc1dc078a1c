"""Everything that the kernels need of a lexer, laid out for C. Never changed once built."""

from array import array
from itertools import accumulate, chain
from typing import Any

import cython
from cython import cast, p_char, pointer, void
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.lexer import structs as layout
from cython.cimports.lexmill.lexer.structs import ModeRule, Role
from cython.cimports.lexmill.scanner.run._tables import Tables


class Plan:
    """Made from a `lexmill.lexer.grammar.Grammar`."""

    def __init__(self, grammar: Any) -> None:
        self.grammar = grammar
        self.error = grammar.error
        self.newline = grammar.newline
        self.switches = grammar.switches
        self.converters = tuple(grammar.converters)
        self.tables = tuple([scanner.tables for scanner in grammar.scanners])
        faults = layout.UNMATCHED_IN_MODE + len(self.tables)
        self.types = (*grammar.types[: self.error], "ERROR", "INDENT", "DEDENT")
        self.types += ("ERROR",) * (faults - layout.STRAY_POP)

        handling: bytes = bytes(
            [layout.PLAIN if convert is None else layout.CONVERT for convert in self.converters]
            + [
                layout.FAULT if name == "ERROR" else layout.PLAIN
                for name in self.types[self.error :]
            ]
        )
        rules: bytes = _packed(_mode_rules(grammar))
        roles: bytes = _packed(grammar.roles + [(0, 0, 0, 0)] * faults)
        self._owners: tuple[bytes, ...] = (handling, rules, roles)
        self.handling = handling
        self.rules = cast(pointer[ModeRule], cast(p_char, rules))
        if grammar.roles:
            self.roles = cast(pointer[Role], cast(p_char, roles))
        _lay_out_modes(self)


def _packed(rows: Any) -> bytes:
    return array("i", chain.from_iterable(rows)).tobytes()


def _mode_rules(grammar: Any) -> list[tuple[int, ...]]:
    rows: list[tuple[int, ...]] = []
    for mode, rules in enumerate(grammar.actions):
        tables: Tables = grammar.scanners[mode].tables
        gap = (grammar.error + layout.UNMATCHED_IN_MODE + mode, 0, None)
        for rule, (kind, pop, push) in enumerate([*rules, gap]):
            rows.append((kind, pop, push is not None, push or 0, mode, tables.kept[rule]))
    return rows


@cython.cfunc
def _lay_out_modes(plan: Plan) -> void:
    actions = plan.grammar.actions
    plan.mode_count = len(actions)
    plan.first_rules = (0, *accumulate([len(rules) + 1 for rules in actions]))
    plan.machine = plan.tables[0]
    plan.context_length = 1
    if not plan.switches:
        return
    from lexmill.lexer._folding import fold

    plan.machine, contexts = fold(plan.grammar, plan.first_rules)
    plan.context_length = contexts.length
    pushed: bytes = _packed(
        [
            [contexts.after(number, False, mode) for mode in range(plan.mode_count)]
            for number in range(len(contexts.all) if contexts.length > 1 else 0)
        ]
    )
    plan.pushed = cast(pointer[int32_t], cast(p_char, pushed))
    plan._owners += (pushed,)
