"""Merges the machines of all modes into one, with a copy of a mode's rows for each of its contexts.

A move that finishes a switch would stop its own machine. Here it goes on in the next context, as
that one's first move would. Kinds become numbers in one list of all modes' rules.
"""

from array import array
from itertools import accumulate, chain
from typing import Any

import cython
from cython import cast, declare, void
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.scanner.run._tables import Tables
from cython.cimports.lexmill.scanner.structs import (
    GIVE_UP,
    KIND_SHIFT,
    MACHINE_KINDS,
    ROW_SHIFT,
    STEP_MASK,
    STOP_SHIFT,
)

from lexmill.lexer.contexts import Contexts
from lexmill.scanner import RuleError
from lexmill.scanner.compile.alphabet import Alphabet

MAX_CELLS = 1 << 26
UNSEEN = declare(int_t, -1)
UNCERTAIN = declare(int_t, -2)


@cython.final
@cython.cclass
class ModeMachine:
    """One mode's machine, read with the classes that tell apart what any mode does."""

    tables: Tables
    columns: int_t[::1]  # its own column for each of the common classes
    stride: uint32_t  # the length of one of its own rows
    rows: intp_t
    width: intp_t  # the number of common classes

    def __init__(self, tables: Tables, alphabet: Any) -> None:
        columns = array("i")
        for sample in alphabet.samples[: alphabet.final_newline]:
            columns.append(tables.classes[cast(intp_t, ord(sample))])
        self.columns = columns + array("i", [tables.final_newline, tables.edge, tables.width])
        self.tables = tables
        self.stride = tables.width + 1
        self.rows = len(tables.moves) // self.stride
        self.width = alphabet.size

    @cython.cfunc
    def move(self, row: intp_t, column: intp_t) -> uint64_t:
        return self.tables.moves[row * self.stride + self.columns[column]]

    @cython.cfunc
    def row_after(self, move: uint64_t) -> intp_t:
        return cast(uint32_t, move >> ROW_SHIFT) // self.stride

    @cython.cfunc
    def first_row(self, before: intp_t) -> intp_t:
        return self.tables.first_rows[self.columns[before]] // self.stride


def merge_machines(grammar: Any, first_rules: tuple[int, ...]) -> tuple[Any, Any]:
    """The machine, as `Tables` for `run_machine` alone, and its `Contexts`.

    `first_rows` has a run of entries for each context.
    """
    alphabet = Alphabet(chain.from_iterable([scanner.sets for scanner in grammar.scanners]))
    parts = [ModeMachine(scanner.tables, alphabet) for scanner in grammar.scanners]
    width: intp_t = alphabet.size
    part: ModeMachine
    sizes = [part.rows * (width + 1) for part in parts]
    if sum(sizes) > MAX_CELLS or first_rules[len(parts)] > MACHINE_KINDS:
        raise RuleError("the modes together make too large a table; use fewer modes or rules")
    contexts = Contexts(grammar.actions, sizes)
    modes = [context[len(context) - 1] for context in contexts.all]
    offsets = [0, *accumulate([sizes[mode] for mode in modes])]
    befores = _classes_before(parts)

    moves = array("Q", [0]) * offsets[len(modes)]
    cells: uint64_t[::1] = moves
    first_rows = array("I")
    for number, mode in enumerate(modes):
        part = parts[mode]
        following = {}
        for rule, (_, pop, push) in enumerate(grammar.actions[mode]):
            if pop or push is not None:
                after = contexts.after(number, pop, push)
                following[rule] = (parts[modes[after]], offsets[after])
        _copy_rows(part, cells, offsets[number], first_rules[mode], befores[mode], following)
        first_rows.extend([offsets[number] + part.first_row(c) * (width + 1) for c in range(width)])

    machine: Tables = Tables.__new__(Tables)
    machine.set_alphabet(alphabet)
    machine.set_machine(moves, first_rows)
    return machine, contexts


@cython.cfunc
def _copy_rows(
    part: ModeMachine,
    cells: uint64_t[::1],
    offset: intp_t,
    first_rule: uint64_t,
    befores: int_t[::1],
    following: dict[int, Any],
) -> void:
    """`following` has for each switch the part that it leads to, and the offset of that copy."""
    stride = part.width + 1
    row: intp_t
    column: intp_t
    other: ModeMachine
    other_offset: intp_t
    for row in range(part.rows):
        for column in range(stride):
            move = part.move(row, column)
            target = offset + part.row_after(move) * stride
            if move >> STOP_SHIFT & 1 and befores[row] >= 0:
                other, other_offset = following[cast(uint16_t, move) >> KIND_SHIFT]
                first_move = other.move(other.first_row(befores[row]), column)
                target = other_offset + other.row_after(first_move) * stride
            code: uint16_t = move
            if column < part.width and code & STEP_MASK != GIVE_UP:
                code += first_rule << KIND_SHIFT
            cells[offset + row * stride + column] = target << ROW_SHIFT | code


@cython.cfunc
def _classes_before(parts: list[Any]) -> list[Any]:
    """For each part and row, a class that stands for the character just read, or UNCERTAIN.

    The next mode's look-behinds may ask about it. Where it is uncertain, the machine still stops.
    """
    part: ModeMachine = parts[0]
    width = part.width
    row: intp_t
    column: intp_t
    kinds: dict[Any, int] = {}
    alike: int_t[::1] = array("i", [0]) * width
    for column in range(width):
        alike[column] = kinds.setdefault(tuple([part.first_row(column) for part in parts]), column)

    result = []
    for part in parts:
        befores: int_t[::1] = array("i", [UNSEEN]) * part.rows
        for row in range(part.rows):
            for column in range(width - 1):
                target = part.row_after(part.move(row, column))
                agrees = befores[target] in (UNSEEN, alike[column])
                befores[target] = alike[column] if agrees else UNCERTAIN
        result.append(befores)
    return result
