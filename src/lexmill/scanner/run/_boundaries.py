"""Reads from a scanner's DFA whether a text may be scanned in two halves.

All that is known of the text is the character on each side of the place, so every state counts as
one that the DFA may be in. `subword/encode/split_points.py` has the argument for this.
"""

import cython
from cython import NULL, bint, cast
from cython.cimports.lexmill.core.structs import NEWLINE
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.scanner.run._tables import Tables
from cython.cimports.lexmill.scanner.structs import *


def is_analyzable(tables: Tables) -> bool:
    """Not if `regex` matches a rule, or spans are joined: either may reach any distance."""
    return tables.join_steps == NULL and not any(tables.candidates)


def is_boundary(tables: Tables, last: cython.Py_UCS4, first: cython.Py_UCS4) -> bool:
    """Whether the matches on each side of the place are those that the side has alone."""
    left: int_t = tables.classes[cast(int_t, last)]
    right: int_t = tables.classes[cast(int_t, first)]
    if not is_analyzable(tables) or ("\n" in (last, first) and _tests_final_newline(tables)):
        return False
    # The right side begins as it would at the start of a text.
    inside = tables.starts[left] * tables.width + right
    alone = tables.starts[tables.edge] * tables.width + right
    if tables.targets[inside] != tables.targets[alone]:
        return False
    row: int_t
    for row in range(0, tables.targets.shape[0], tables.width):
        state = tables.targets[row + left]
        # The left side ends as it would at the end of one, and no rule reads on.
        if _accepted(tables, state, right) != _accepted(tables, state, tables.edge):
            return False
        state = tables.targets[state * tables.width + right]
        # Only a run of characters that begin no rule is still a gap after two of them.
        if state != DEAD and _accepted(tables, state, tables.edge) != tables.gap:
            return False
    return True


def may_join_gaps(tables: Tables, last: cython.Py_UCS4, first: cython.Py_UCS4) -> bool:
    """Whether unmatched text is kept, and may lie on both sides of a boundary as one span."""
    return bool(
        tables.kept[tables.gap] and _may_be_gap(tables, last) and _may_be_gap(tables, first)
    )


@cython.cfunc
def _may_be_gap(tables: Tables, point: int_t) -> bint:
    before: int_t
    after: int_t
    for before in range(tables.width):
        row = tables.starts[before] * tables.width
        state = tables.targets[row + tables.classes[point]]
        for after in range(tables.width):
            if _accepted(tables, state, after) == tables.gap:
                return True
    return False


@cython.cfunc
def _tests_final_newline(tables: Tables) -> bint:
    """Whether a line end that closes the text differs from any other, as it does for `$`."""
    row: int_t
    for row in range(0, tables.targets.shape[0], tables.width):
        plain = row + tables.classes[NEWLINE]
        final = row + tables.final_newline
        if tables.targets[plain] != tables.targets[final]:
            return True
        if tables.accepts[plain] != tables.accepts[final]:
            return True
    return False


@cython.cfunc
def _accepted(tables: Tables, state: int_t, column: int_t) -> int_t:
    return tables.accepts[state * tables.width + column]
