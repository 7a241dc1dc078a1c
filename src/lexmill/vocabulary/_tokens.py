"""Loops over tokens that are Python objects already. They need no NumPy."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

import cython
from cython.cimports.cpython.number import PyNumber_AsSsize_t
from cython.cimports.cpython.ref import Py_INCREF
from cython.cimports.cpython.tuple import PyTuple_New, PyTuple_SET_ITEM
from cython.cimports.lexmill.core.typedefs import *

from lexmill.core.errors import InputError

Item = TypeVar("Item")


@cython.cfunc
@cython.inline
@cython.exceptval(-1)
def _check_string(token: Any) -> int_t:
    if not isinstance(token, str):
        kind = type(token).__name__
        remedy = "pass each token's value" if kind == "Token" else "use str()"
        raise InputError(f"a token is of type {kind}, not str; {remedy}")
    return 0


@cython.cfunc
def _iterable(tokens: Any, name: str) -> Any:
    if isinstance(tokens, (str, bytes)):
        raise InputError(f"{name} must be a list of strings, not one string; split it first")
    if isinstance(tokens, list) or not (hasattr(tokens, "dtype") or hasattr(tokens, "type")):
        return tokens
    # Imported only for a column, which has brought NumPy or Arrow with it.
    from lexmill.core.batches import values_of

    return values_of(tokens)


def assign_ids(
    tokens: Any, specials: Any, unknown: Any
) -> tuple[tuple[str, ...], tuple[str, ...], dict[str, int]]:
    """Each token once, the special ones before the sorted rest; those alone; and the ids."""
    ids: dict[Any, Any] = {}
    ordered: list[Any] = _add_new(ids, _iterable(specials, "specials"))
    if unknown is not None:
        ordered += _add_new(ids, [unknown])
    reserved = tuple(ordered)
    ordered += _sorted(_add_new(ids, _iterable(tokens, "tokens")))
    number: intp_t
    for number in range(len(ordered)):
        ids[ordered[number]] = number
    return tuple(ordered), reserved, ids


@cython.cfunc
def _sorted(tokens: list[Any]) -> list[Any]:
    """Python sorts a list faster if it has no wide character, and then only merges in the rest."""
    narrow: list[Any] = []
    wide: list[Any] = []
    for token in tokens:
        (narrow if token.isascii() else wide).append(token)
    narrow.sort()
    if wide:
        narrow += wide
        narrow.sort()
    return narrow


@cython.cfunc
def _add_new(ids: dict[Any, Any], tokens: Any) -> list[Any]:
    new: list[Any] = []
    for token in tokens:
        _check_string(token)
        if token not in ids:
            ids[token] = None
            new.append(token)
    return new


def encode(ids: dict[str, Any], unknown: Any, tokens: Any) -> list[Any]:
    """`unknown` is the id of any other token, or None if that is an error."""
    found: list[Any] = []
    for token in _iterable(tokens, "tokens"):
        _check_string(token)
        number = ids.get(token, unknown)
        if number is None:
            raise InputError(
                f"token {len(found)}, {token!r}, is not in the vocabulary; "
                "add it, or build the vocabulary with unknown='<unk>'"
            )
        found.append(number)
    return found


def decode(tokens: tuple[Any, ...], ids: Any) -> list[Any]:
    found: list[Any] = []
    for number in ids:
        place: intp_t = PyNumber_AsSsize_t(number, InputError)
        if not 0 <= place < len(tokens):
            raise InputError(
                f"id {number}, at position {len(found)}, is not between 0 and "
                f"{len(tokens) - 1}; decode with the vocabulary that made the ids"
            )
        found.append(tokens[place])
    return found


def ngrams(tokens: Iterable[Item], n: intp_t) -> Iterator[tuple[Item, ...]]:
    """Each run of `n` consecutive `tokens`, which may be of any type; none if there are fewer.

    >>> list(ngrams(["a", "b", "c"], 2))
    [('a', 'b'), ('b', 'c')]
    """
    if n < 1:
        raise InputError(f"n must be 1 or more, not {n}")
    windows: _SlidingWindow = _SlidingWindow.__new__(_SlidingWindow)
    windows.tokens = iter(tokens)
    windows.n = n
    return windows


@cython.final
@cython.cclass
class _SlidingWindow:
    tokens: Any
    n: intp_t
    latest: tuple[Any, ...]

    def __iter__(self) -> _SlidingWindow:
        return self

    def __next__(self) -> Any:
        if self.latest is None:
            window = tuple(islice(self.tokens, self.n))
            if len(window) < self.n:
                raise StopIteration
        else:
            token = next(self.tokens)
            window = PyTuple_New(self.n)
            index: intp_t
            for index in range(self.n):
                item = self.latest[index + 1] if index + 1 < self.n else token
                Py_INCREF(item)
                PyTuple_SET_ITEM(window, index, item)
        self.latest = window
        return window
