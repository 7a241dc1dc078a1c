"""Everything that the kernels need of a lexer, laid out for C. Never changed once built."""

from array import array
from itertools import accumulate, chain
from typing import Any

import cython
from cython import cast, p_char, p_void, pointer
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.lexer.structs import *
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
        faults = UNMATCHED_IN_MODE + len(self.tables)
        self.types = (*grammar.types[: self.error], "ERROR", "INDENT", "DEDENT")
        self.types += ("ERROR",) * (faults - STRAY_POP)
        self.mode_count = len(self.tables)
        self.first_rules = (0, *accumulate([len(rules) + 1 for rules in grammar.actions]))
        self.arrays: list[bytes] = []
        handling = [PLAIN if convert is None else CONVERT for convert in self.converters]
        handling += [FAULT if name == "ERROR" else PLAIN for name in self.types[self.error :]]
        self.handling = cast(bytes_t, _c_array(self, "B", [handling]))
        self.rules = cast(pointer[ModeRule], _c_array(self, "i", _mode_rules(grammar)))
        if grammar.roles:
            roles = grammar.roles + [(0, 0, 0, 0)] * faults
            self.roles = cast(pointer[Role], _c_array(self, "i", roles))

        self.machine = self.tables[0]
        self.context_length = 1
        if self.switches:
            from lexmill.lexer._merged_machine import merge_machines

            self.machine, contexts = merge_machines(grammar, self.first_rules)
            self.context_length = contexts.length
            pushed = [
                [contexts.after(number, False, mode) for mode in range(self.mode_count)]
                for number in range(len(contexts.all) if contexts.length > 1 else 0)
            ]
            self.pushed = cast(pointer[int32_t], _c_array(self, "i", pushed))


@cython.cfunc
def _c_array(plan: Plan, typecode: str, rows: list[Any]) -> p_void:
    """The rows end to end, in memory that lives as long as the plan."""
    data: bytes = array(typecode, chain.from_iterable(rows)).tobytes()
    plan.arrays.append(data)
    return cast(p_char, data)


def _mode_rules(grammar: Any) -> list[tuple[int, ...]]:
    rows: list[tuple[int, ...]] = []
    for mode, rules in enumerate(grammar.actions):
        tables: Tables = grammar.scanners[mode].tables
        gap = (grammar.error + UNMATCHED_IN_MODE + mode, 0, None)
        for rule, (kind, pop, push) in enumerate([*rules, gap]):
            rows.append((kind, pop, push is not None, push or 0, mode, tables.kept[rule]))
    return rows
