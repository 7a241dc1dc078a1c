"""Token objects, and the iterator that makes them from a driver's spans."""

from collections.abc import Iterator
from typing import Any

import cython
from cython import address, bint, cast, declare, p_void, pointer, sizeof, void
from cython.cimports.cpython.object import PyObject_RichCompare, PyTypeObject
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.lexer._driver import Driver
from cython.cimports.lexmill.lexer._plan import Plan
from cython.cimports.lexmill.lexer._source import Source
from cython.cimports.lexmill.lexer.members import *
from cython.cimports.lexmill.lexer.structs import *
from cython.cimports.lexmill.scanner.run._strings import substring

from lexmill.core.errors import InputError
from lexmill.lexer.errors import LexError, error_at, quoted

LONGEST_REASON = 200


@cython.final
@cython.no_gc
@cython.freelist(16)
@cython.cclass
class Token:
    r"""A rule's name as `type`, and the text that it matched, or its converter made, as `value`.

    It unpacks and compares as `(type, value)`. It came from `text[start:end]`, at `line` and
    `column`, which count from 1.

    >>> token = list(lm.Lexer({"NUM": "[0-9]+", "END": "\n"}).tokenize("1\n23"))[-1]
    >>> tuple(token), token.start, token.end, token.line, token.column
    (('NUM', '23'), 2, 4, 2, 1)
    """

    type: str = declare(object, visibility="readonly")
    value: Any = declare(object, visibility="readonly")
    start: int = declare(intp_t, visibility="readonly")
    end: int = declare(intp_t, visibility="readonly")
    source: Source = declare(Source, visibility="readonly")  # for lexmill's own use

    __match_args__ = ("type", "value")

    def __init__(
        self, type: Any, value: Any, start: int = 0, end: int = 0, line: int = 1, column: int = 1
    ) -> None:
        self.type = type
        self.value = value
        self.start = start
        self.end = end
        self.source = Source("", None, start, line, column)

    @property
    def line(self) -> int:
        return self.source.locate(self.start).line

    @property
    def column(self) -> int:
        return self.source.locate(self.start).column

    @property
    def lineno(self) -> int:
        """SLY's name for `line`."""
        return self.source.locate(self.start).line

    @property
    def index(self) -> int:
        """SLY's name for `start`."""
        return self.start

    def error(self, problem: Any) -> LexError:
        """A `LexError` that states `problem` and points at this token, for a parser to raise."""
        return error_at(self.source, self.start, problem)

    def __iter__(self) -> Iterator[Any]:
        return iter((self.type, self.value))

    def __len__(self) -> int:
        return 2

    @cython.boundscheck(True)
    @cython.wraparound(True)
    def __getitem__(self, index: Any) -> Any:
        return (self.type, self.value)[index]

    def __richcmp__(self, other: object, operation: int_t) -> Any:
        if not isinstance(other, (Token, tuple)):
            return NotImplemented
        return PyObject_RichCompare((self.type, self.value), tuple(other), operation)

    def __hash__(self) -> int:
        return hash((self.type, self.value))

    def __reduce__(self) -> tuple[Any, ...]:
        return Token, (self.type, self.value, self.start, self.end, self.line, self.column)

    def __repr__(self) -> str:
        return f"Token(type={self.type!r}, value={self.value!r})"


_members = declare(PyMemberDef[2])


@cython.cfunc
def _expose_as_slot(index: intp_t, name: cython.p_const_char) -> void:
    """CPython reads a member descriptor inline, but calls a function for Cython's attributes.

    Cython does not tell a field's offset. If a probe does not hold the field at `index` after the
    object's header, Cython's attribute stays, which is only slower.
    """
    probe = Token(b"type", b"value")
    offset: intp_t = object.__basicsize__ + index * sizeof(p_void)
    words = cast(pointer[p_void], cast(p_void, probe))
    value = getattr(probe, name.decode())
    if offset < Token.__basicsize__ and words[offset // sizeof(p_void)] == cast(p_void, value):
        _members[index] = PyMemberDef(name, T_OBJECT_EX, offset, READONLY, "")
        attributes = cast(dict, cast(pointer[PyTypeObject], Token).tp_dict)
        attributes[name.decode()] = PyDescr_NewMember(Token, address(_members[index]))
        PyType_Modified(Token)


_expose_as_slot(0, "type")
_expose_as_slot(1, "value")


@cython.final
@cython.cclass
class TokenIterator(Driver):
    """After a `LexError`, it goes on with the next token."""

    index: intp_t  # of the next among the reader's `count` spans
    count: intp_t
    reading: bint  # within `_refill`

    def __iter__(self) -> "TokenIterator":
        return self

    def __next__(self) -> Token:
        if self.index >= self.count and not _refill(self):
            raise StopIteration
        kind: int_t = self.reader.kinds[self.index]
        start: intp_t = self.reader.starts[self.index]
        end: intp_t = self.reader.ends[self.index]
        self.index += 1
        token: Token = Token.__new__(Token)
        token.type = self.plan.types[kind]
        token.value = substring(address(self.reader.text), start, end)
        token.start = self.source.origin + start
        token.end = self.source.origin + end
        token.source = self.source
        if self.plan.handling[kind] != PLAIN:
            _finish(self, token, kind)
        return token


def tokenize(plan: Plan, text: object, file: object, lenient: bint) -> TokenIterator:
    tokens: TokenIterator = TokenIterator.__new__(TokenIterator)
    tokens.begin(plan, text, file, lenient)
    return tokens


def find_errors(tokens: TokenIterator) -> Iterator[Any]:
    """The error for each fault and each token that its converter refuses."""
    while tokens.index < tokens.count or _refill(tokens):
        kind: int_t = tokens.reader.kinds[tokens.index]
        if tokens.plan.handling[kind] == PLAIN:
            tokens.index += 1
            continue
        try:
            next(tokens)
        except LexError as error:
            yield error
            if kind == tokens.plan.error + TOO_DEEP:
                return


@cython.cfunc
def _refill(tokens: TokenIterator) -> bint:
    """Reading may let other threads run, and loses its spans if it is interrupted."""
    if tokens.reading:
        raise InputError(
            "this iterator is already reading, or was interrupted while it did; "
            "call tokenize again, and once for each thread"
        )
    tokens.reading = True
    tokens.index = 0
    tokens.count = 0
    while not tokens.reader.read() and tokens.next_window():
        pass
    tokens.count = tokens.reader.count
    tokens.reading = False
    return tokens.count > 0


@cython.cfunc
def _finish(tokens: TokenIterator, token: Token, kind: int_t) -> void:
    """Convert a token's value, or raise if the token is a fault."""
    if tokens.plan.handling[kind] == CONVERT:
        try:
            token.value = tokens.plan.converters[kind](token.value)
        except Exception as error:
            if not tokens.lenient:
                reason = str(error)[:LONGEST_REASON] or type(error).__name__
                problem = f"{quoted(token.value)} is no valid {token.type}: {reason}"
                raise token.error(problem) from error
            token.type = "ERROR"
    elif tokens.is_fatal(kind):
        origin = tokens.source.origin
        raise tokens.error(kind, token.start - origin, token.end - origin)
