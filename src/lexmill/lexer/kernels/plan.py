"""Everything that the kernels need of a lexer, laid out for C. Never changed once built."""

from array import array
from itertools import chain
from typing import Any

import cython
from cython.cimports.lexmill.lexer.kernels import layout
from cython.cimports.lexmill.lexer.kernels.layout import Mode, ModeRule, Role
from cython.cimports.lexmill.scanner.kernels.matcher import Matcher
from cython.cimports.lexmill.scanner.kernels.tables import Tables
from cython.cimports.lexmill.scanner.kernels.text import view
from cython.cimports.libc.stdlib import calloc, free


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
        self._owners = (handling, rules, roles)
        self.handling = handling
        self.rules = cython.cast(cython.pointer[ModeRule], cython.cast(cython.p_char, rules))
        if grammar.roles:
            self.roles = cython.cast(cython.pointer[Role], cython.cast(cython.p_char, roles))
        _lay_out_modes(self)

    def __dealloc__(self) -> None:
        free(self.modes)


def first_match(tables: Tables, text: str) -> tuple[int, int]:
    """The rule that takes the start of a text, which is not empty, and where its token ends."""
    matcher: Matcher = Matcher.__new__(Matcher, tables)
    matcher.open(view(text))
    matcher.match(0)
    return matcher.kind, matcher.end


def _packed(rows: Any) -> bytes:
    return array("i", chain.from_iterable(rows)).tobytes()


def _mode_rules(grammar: Any) -> list[tuple[int, ...]]:
    rows: list[tuple[int, ...]] = []
    for mode, rules in enumerate(grammar.actions):
        rows += [(kind, pop, push is not None, push or 0) for kind, pop, push in rules]
        rows.append((grammar.error + layout.UNMATCHED_IN_MODE + mode, 0, 0, 0))
    return rows


@cython.cfunc
def _lay_out_modes(plan: Plan) -> cython.void:
    plan.modes = cython.cast(cython.pointer[Mode], calloc(len(plan.tables), cython.sizeof(Mode)))
    if plan.modes == cython.NULL:
        raise MemoryError
    mode: cython.pointer[Mode] = plan.modes
    first_rule: cython.Py_ssize_t = 0
    tables: Tables
    for tables in plan.tables:
        mode.moves = cython.address(tables.moves[0])
        mode.first_rows = cython.address(tables.first_rows[0])
        mode.classes = tables.classes
        mode.first_rule = first_rule
        mode.width = tables.width
        first_rule += tables.gap + 1
        mode += 1
