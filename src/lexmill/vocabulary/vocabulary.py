import json
import operator
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from lexmill.files import written_whole

if TYPE_CHECKING:
    from scipy.sparse import csr_array

FORMAT = "lexmill vocabulary"
VERSION = 1


class Vocabulary:
    """Gives each distinct token an id: the special ones first, as given, then the rest, sorted.

    >>> vocabulary = Vocabulary(["the", "cat", "the"], unknown="<unk>")
    >>> vocabulary.encode(["the", "dog"])
    [2, 0]

    `unknown` is a special token that stands for any other; without it, those are an error.
    """

    __module__ = "lexmill"
    __slots__ = ("_ids", "_specials", "_tokens", "_unknown")

    def __init__(
        self, tokens: Iterable[str], *, specials: Iterable[str] = (), unknown: str | None = None
    ) -> None:
        reserved = [*_not_a_string(specials, "specials"), *([] if unknown is None else [unknown])]
        self._specials = tuple(dict.fromkeys(_all_strings(reserved)))
        ordinary = _all_strings(set(_not_a_string(tokens, "tokens")) - set(reserved))
        self._tokens = (*self._specials, *sorted(ordinary))
        self._ids = {token: number for number, token in enumerate(self._tokens)}
        self._unknown = unknown

    @property
    def tokens(self) -> tuple[str, ...]:
        """Every token, by id."""
        return self._tokens

    @property
    def specials(self) -> tuple[str, ...]:
        return self._specials

    @property
    def unknown(self) -> str | None:
        return self._unknown

    def __len__(self) -> int:
        return len(self._tokens)

    def __iter__(self) -> Iterator[str]:
        return iter(self._tokens)

    def __contains__(self, token: object) -> bool:
        return token in self._ids

    def __getitem__(self, token: str) -> int:
        """The token's own id."""
        return self._ids[token]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Vocabulary) and self.settings == other.settings

    def __hash__(self) -> int:
        return hash(self._tokens)

    def __repr__(self) -> str:
        return f"<Vocabulary of {len(self):,} tokens>"

    def encode(self, tokens: Iterable[str]) -> list[int]:
        tokens = list(_not_a_string(tokens, "tokens"))
        if self._unknown is not None:
            unknown = self._ids[self._unknown]
            return [self._ids.get(token, unknown) for token in _all_strings(tokens)]
        try:
            return list(map(self._ids.__getitem__, tokens))
        except KeyError as error:
            (token,) = error.args
            raise ValueError(
                f"token {tokens.index(token)}, {token!r}, is not in the vocabulary; "
                "add it, or build the vocabulary with unknown='<unk>'"
            ) from None

    def decode(self, ids: Iterable[int]) -> list[str]:
        numbers = list(map(operator.index, ids))
        for extreme in (min(numbers), max(numbers)) if numbers else ():
            if not 0 <= extreme < len(self):
                raise ValueError(
                    f"id {extreme}, at position {numbers.index(extreme)}, is not between 0 and "
                    f"{len(self) - 1}; decode with the vocabulary that made the ids"
                )
        return list(map(self._tokens.__getitem__, numbers))

    def one_hot(self, tokens: Iterable[str]) -> "csr_array":
        """A sparse row for each token, with a 1 in the column of its id."""
        import numpy as np
        from scipy.sparse import csr_array

        columns = np.array(self.encode(tokens), np.int32)
        rows = np.arange(len(columns) + 1, dtype=np.int32 if len(columns) < 2**31 else np.int64)
        ones = np.ones(len(columns), np.int64)
        return csr_array((ones, columns, rows), shape=(len(columns), len(self)))

    @property
    def settings(self) -> dict[str, Any]:
        """The arguments that make this vocabulary again, as data that JSON can hold."""
        return {
            "specials": list(self._specials),
            "unknown": self._unknown,
            "tokens": list(self._tokens[len(self._specials) :]),
        }

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the vocabulary as JSON."""
        document = json.dumps({"format": FORMAT, "version": VERSION, **self.settings}, indent=1)
        with written_whole(path) as file:
            file.write(document.encode() + b"\n")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        try:
            document = json.loads(Path(path).read_text(encoding="utf-8-sig"))
            if document["format"] != FORMAT:
                raise ValueError(f"its format is {document['format']!r}")
            if (version := document["version"]) == VERSION:
                tokens = document["tokens"]
                vocabulary = cls(tokens, specials=document["specials"], unknown=document["unknown"])
                if vocabulary.settings["tokens"] != tokens:
                    raise ValueError("its tokens are repeated or out of order, so ids would move")
                return vocabulary
        except (ValueError, TypeError, LookupError, RecursionError) as error:
            raise ValueError(
                f"{os.fspath(path)} is no intact lexmill vocabulary ({error}); "
                "write one with Vocabulary.save"
            ) from None
        raise ValueError(f"{os.fspath(path)} is of version {version}; upgrade lexmill to read it")


def is_vocabulary_file(path: str | os.PathLike[str]) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return f'"{FORMAT}"'.encode() in file.read(100)


def _not_a_string(tokens: Iterable[str], name: str) -> Iterable[str]:
    if isinstance(tokens, str | bytes):
        raise ValueError(f"{name} must be a list of strings, not one string; split it first")
    return tokens


def _all_strings(tokens: Any) -> Any:
    for kind in set(map(type, tokens)):
        if not issubclass(kind, str):
            remedy = "pass each token's value" if kind.__name__ == "Token" else "use str()"
            raise ValueError(f"a token is of type {kind.__name__}, not str; {remedy}")
    return tokens
