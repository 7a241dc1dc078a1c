"""Folds the machines of all modes into one, with a copy of a mode's rows for each of its contexts.

A move that finishes a switch would stop its own machine. Here it goes on in the next context, as
that one's first move would. Kinds become numbers in the one run of all modes' rules.
"""

from array import array
from itertools import accumulate, chain
from typing import Any

import cython
from cython.cimports.lexmill.scanner.kernels.layout import (
    GIVE_UP,
    KIND_SHIFT,
    MACHINE_KINDS,
    ROW_SHIFT,
    STEP_MASK,
    STOP_SHIFT,
)
from cython.cimports.lexmill.scanner.kernels.tables import Tables
from cython.cimports.libc.stdint import uint16_t, uint32_t, uint64_t

from lexmill.lexer.contexts import Contexts
from lexmill.scanner import RuleError
from lexmill.scanner.alphabet import Alphabet

MAX_CELLS = 1 << 26
UNSEEN = cython.declare(cython.int, -1)
UNCERTAIN = cython.declare(cython.int, -2)


@cython.final
@cython.cclass
class Part:
    """One mode's machine, read with the classes that tell apart what any mode does."""

    tables: Tables
    columns: cython.int[::1]
    rows: cython.Py_ssize_t
    width: cython.Py_ssize_t

    def __init__(self, tables: Tables, alphabet: Any) -> None:
        columns = array("i")
        for sample in alphabet.samples[: alphabet.final_newline]:
            columns.append(tables.classes[cython.cast(cython.Py_ssize_t, ord(sample))])
        self.columns = columns + array("i", [tables.final_newline, tables.edge, tables.width])
        self.tables = tables
        self.rows = len(tables.moves) // (tables.width + 1)
        self.width = alphabet.size

    @cython.cfunc
    @cython.exceptval(check=False)
    def move(self, row: cython.Py_ssize_t, column: cython.Py_ssize_t) -> uint64_t:
        return self.tables.moves[row * (self.tables.width + 1) + self.columns[column]]

    @cython.cfunc
    @cython.exceptval(check=False)
    def row_at(self, offset: uint32_t) -> cython.Py_ssize_t:
        return offset // cython.cast(uint32_t, self.tables.width + 1)

    @cython.cfunc
    @cython.exceptval(check=False)
    def row_after(self, move: uint64_t) -> cython.Py_ssize_t:
        return self.row_at(move >> ROW_SHIFT)

    @cython.cfunc
    @cython.exceptval(check=False)
    def first_row(self, before: cython.Py_ssize_t) -> cython.Py_ssize_t:
        return self.row_at(self.tables.first_rows[self.columns[before]])


def fold(grammar: Any, first_rules: tuple[int, ...]) -> tuple[Any, Any]:
    """The machine, as `Tables` for `run_machine` alone, and its `Contexts`.

    `first_rows` has a run of entries for each context.
    """
    alphabet = Alphabet(chain.from_iterable([scanner.sets for scanner in grammar.scanners]))
    parts = [Part(scanner.tables, alphabet) for scanner in grammar.scanners]
    width: cython.Py_ssize_t = alphabet.size
    part: Part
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
    part: Part,
    cells: uint64_t[::1],
    offset: cython.Py_ssize_t,
    first_rule: uint64_t,
    befores: cython.int[::1],
    following: dict[int, Any],
) -> cython.void:
    """`following` has for each switch the part that it leads to, and the offset of that copy."""
    stride: cython.Py_ssize_t = part.width + 1
    row: cython.Py_ssize_t
    column: cython.Py_ssize_t
    other: Part
    other_offset: cython.Py_ssize_t
    for row in range(part.rows):
        for column in range(stride):
            move: uint64_t = part.move(row, column)
            target: cython.Py_ssize_t = offset + part.row_after(move) * stride
            if move >> STOP_SHIFT & 1 and befores[row] >= 0:
                other, other_offset = following[cython.cast(uint16_t, move) >> KIND_SHIFT]
                first_move: uint64_t = other.move(other.first_row(befores[row]), column)
                target = other_offset + other.row_after(first_move) * stride
            note: uint16_t = move
            if column < part.width and note & STEP_MASK != GIVE_UP:
                note += first_rule << KIND_SHIFT
            cells[offset + row * stride + column] = target << ROW_SHIFT | note


@cython.cfunc
def _classes_before(parts: list[Any]) -> list[Any]:
    """For each part and row, a class that stands for the character just read, or UNCERTAIN.

    The next mode's look-behinds may ask about it. Where it is uncertain, the machine still stops.
    """
    part: Part = parts[0]
    width: cython.Py_ssize_t = part.width
    row: cython.Py_ssize_t
    column: cython.Py_ssize_t
    kinds: dict[Any, int] = {}
    alike: cython.int[::1] = array("i", [0]) * width
    for column in range(width):
        alike[column] = kinds.setdefault(tuple([part.first_row(column) for part in parts]), column)

    result = []
    for part in parts:
        befores: cython.int[::1] = array("i", [UNSEEN]) * part.rows
        for row in range(part.rows):
            for column in range(width - 1):
                target: cython.Py_ssize_t = part.row_after(part.move(row, column))
                agrees: cython.bint = befores[target] in (UNSEEN, alike[column])
                befores[target] = alike[column] if agrees else UNCERTAIN
        result.append(befores)
    return result
