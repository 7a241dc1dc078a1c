"""Token objects, and the iterator that makes them from a reader's spans."""

from collections.abc import Iterator
from typing import Any

import cython
from cython.cimports.cpython.object import PyObject, PyObject_RichCompare
from cython.cimports.lexmill.lexer.kernels.members import (
    READONLY,
    T_OBJECT_EX,
    PyDescr_NewMember,
    PyMemberDef,
    PyObject_GenericGetDict,
    PyType_Modified,
)
from cython.cimports.lexmill.scanner.kernels.layout import Text
from cython.cimports.lexmill.scanner.kernels.lines import Lines
from cython.cimports.lexmill.scanner.kernels.reader import Reader
from cython.cimports.lexmill.scanner.kernels.strings import substring
from cython.cimports.lexmill.scanner.kernels.tables import Tables
from cython.cimports.lexmill.scanner.kernels.text import view


@cython.final
@cython.no_gc
@cython.freelist(16)
@cython.cclass
class Token:
    """Unpacks and compares as `(type, value)`; `text[start:end]` is where it came from."""

    type: str = cython.declare(object, visibility="readonly")
    value: Any = cython.declare(object, visibility="readonly")
    start: int = cython.declare(cython.Py_ssize_t, visibility="readonly")
    end: int = cython.declare(cython.Py_ssize_t, visibility="readonly")
    lines: Lines

    __match_args__ = ("type", "value")

    def __init__(
        self, type: Any, value: Any, start: int = 0, end: int = 0, line: int = 1, column: int = 1
    ) -> None:
        self.type = type
        self.value = value
        self.start = start
        self.end = end
        self.lines = Lines("", start, line, column)

    @property
    def line(self) -> int:
        self.lines.locate(self.start)
        return self.lines.line

    @property
    def column(self) -> int:
        self.lines.locate(self.start)
        return self.lines.column

    def __iter__(self) -> Iterator[Any]:
        return iter((self.type, self.value))

    def __len__(self) -> int:
        return 2

    @cython.boundscheck(True)
    @cython.wraparound(True)
    def __getitem__(self, index: Any) -> Any:
        return (self.type, self.value)[index]

    def __richcmp__(self, other: object, operation: cython.int) -> Any:
        if not isinstance(other, (Token, tuple)):
            return NotImplemented
        return PyObject_RichCompare((self.type, self.value), tuple(other), operation)

    def __hash__(self) -> int:
        return hash((self.type, self.value))

    def __reduce__(self) -> tuple[Any, ...]:
        return Token, (self.type, self.value, self.start, self.end, self.line, self.column)

    def __repr__(self) -> str:
        return f"Token(type={self.type!r}, value={self.value!r})"


_members = cython.declare(PyMemberDef[2])


@cython.cfunc
def _expose_as_slot(member: cython.pointer[PyMemberDef], name: cython.p_const_char) -> cython.void:
    """The interpreter reads a slot inline, but calls a function for an attribute of Cython's."""
    probe: Token = Token(b"type", b"value")
    field = getattr(probe, name.decode())
    fields = cython.cast(
        cython.pointer[cython.pointer[PyObject]], cython.cast(cython.p_void, probe)
    )
    index: cython.Py_ssize_t = 0
    while fields[index] != cython.cast(cython.pointer[PyObject], field):
        index += 1
    member[0] = PyMemberDef(name, T_OBJECT_EX, index * cython.sizeof(cython.p_void), READONLY, "")
    PyObject_GenericGetDict(Token, cython.NULL)[name.decode()] = PyDescr_NewMember(Token, member)
    PyType_Modified(Token)


_expose_as_slot(_members, "type")
_expose_as_slot(_members + 1, "value")


@cython.final
@cython.cclass
class TokenIterator:
    """At unmatched text, raises `error_at(text, offset)`; without that, yields it as a token."""

    reader: Reader
    text: Text
    string: object
    lines: Lines
    types: tuple[str, ...]
    error_at: Any
    fatal_kind: cython.int
    index: cython.Py_ssize_t
    count: cython.Py_ssize_t

    def __init__(
        self, tables: Tables, types: tuple[str, ...], string: object, error_at: Any
    ) -> None:
        self.text = view(string)
        self.string = string
        self.lines = Lines(string)
        self.types = types
        self.error_at = error_at
        self.fatal_kind = -1 if error_at is None else tables.gap
        self.reader = Reader(tables)
        self.reader.open(self.text)

    def __iter__(self) -> "TokenIterator":
        return self

    def __next__(self) -> Token:
        if self.index >= self.count:
            self.count = self.reader.read()
            self.index = 0
            if self.count == 0:
                raise StopIteration
        kind: cython.int = self.reader.kinds[self.index]
        start: cython.Py_ssize_t = self.reader.starts[self.index]
        end: cython.Py_ssize_t = self.reader.ends[self.index]
        self.index += 1
        if kind == self.fatal_kind:
            raise self.error_at(self.string, start)
        token: Token = Token.__new__(Token)
        token.type = self.types[kind]
        token.value = substring(cython.address(self.text), start, end)
        token.start = start
        token.end = end
        token.lines = self.lines
        return token
