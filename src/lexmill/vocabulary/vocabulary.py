import json
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from lexmill.core.errors import InputError
from lexmill.core.files import written_whole
from lexmill.core.headers import format_of, intact, read_header, vocabulary_settings
from lexmill.vocabulary._tokens import assign_ids, decode, encode

if TYPE_CHECKING:
    from scipy.sparse import csr_array

VERSION = 1
FORMAT = format_of("vocabulary", VERSION)
END_BYTES = 1 << 14


class Vocabulary:
    """Gives each distinct token an id: `specials` first, as given, then `tokens`, sorted.

    >>> vocabulary = Vocabulary(["the", "cat", "the"], unknown="<unk>")
    >>> vocabulary.encode(["the", "dog"])
    [2, 0]

    `unknown` is a special token that stands for any other; without it, those are an error.
    """

    __module__ = "lexmill"
    __slots__ = ("_ids", "_specials", "_tokens", "_unknown_id")

    def __init__(
        self, tokens: Iterable[str], *, specials: Iterable[str] = (), unknown: str | None = None
    ) -> None:
        self._tokens, self._specials, self._ids = assign_ids(tokens, specials, unknown)
        self._unknown_id = None if unknown is None else self._ids[unknown]

    @property
    def tokens(self) -> tuple[str, ...]:
        """Every token, by id."""
        return self._tokens

    @property
    def specials(self) -> tuple[str, ...]:
        """The special tokens, `unknown` among them. They have the lowest ids."""
        return self._specials

    @property
    def unknown(self) -> str | None:
        """The token that stands for any other, if there is one."""
        return None if self._unknown_id is None else self._tokens[self._unknown_id]

    def __len__(self) -> int:
        return len(self._tokens)

    def __iter__(self) -> Iterator[str]:
        return iter(self._tokens)

    def __contains__(self, token: object) -> bool:
        return token in self._ids

    def __getitem__(self, token: str) -> int:
        """The token's own id; a `KeyError` if it has none, even with `unknown`."""
        return self._ids[token]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Vocabulary) and self.settings == other.settings

    def __hash__(self) -> int:
        return hash(self._tokens)

    def __repr__(self) -> str:
        return f"<Vocabulary of {len(self):,} tokens>"

    def encode(self, tokens: Iterable[str]) -> list[int]:
        """The id of each of `tokens`, a list or column of strings.

        >>> Vocabulary(["red", "fox"]).encode(["red", "red", "fox"])
        [1, 1, 0]
        """
        return encode(self._ids, self._unknown_id, tokens)

    def decode(self, ids: Iterable[int]) -> list[str]:
        """The token for each of `ids`, a list or array of integers.

        >>> Vocabulary(["red", "fox"]).decode([1, 0])
        ['red', 'fox']
        """
        return decode(self._tokens, ids.tolist() if hasattr(ids, "tolist") else ids)

    def one_hot(self, tokens: Iterable[str]) -> "csr_array":
        """A sparse row for each of `tokens`, with a 1 in the column of its id.

        >>> Vocabulary(["red", "fox"]).one_hot(["red"]).toarray().tolist()
        [[0, 1]]
        """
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
            "unknown": self.unknown,
            "tokens": list(self._tokens[len(self._specials) :]),
        }

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the vocabulary to `path` as JSON, which `load` and `-t` read."""
        # A token a line; `indent` would give that too, by a far slower encoder.
        document = json.dumps({**FORMAT, **self.settings}, separators=(",\n", ": "))
        with written_whole(path) as file:
            file.write(document.encode() + b"\n")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """The vocabulary that `save` wrote to `path`. A damaged file is an `InputError`."""
        content = Path(path).read_bytes()
        with intact(path, "vocabulary", "Vocabulary.save"):
            settings = vocabulary_settings(read_header(content, "vocabulary", VERSION))
            vocabulary = cls(**settings)
            if vocabulary.settings != settings:
                raise InputError("tokens are missing, repeated or out of order, so ids would move")
            return vocabulary


def is_vocabulary_file(path: str | os.PathLike[str]) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        # The tokens may come first, in a file that another program has written again.
        ends = file.read(END_BYTES)
        file.seek(max(os.path.getsize(path) - END_BYTES, 0))
        ends += file.read()
    return re.search(rf'"format"\s*:\s*"{FORMAT["format"]}"'.encode(), ends) is not None
