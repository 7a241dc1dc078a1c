from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexmill.subword.errors import TokenizerError
from lexmill.subword.kernels import model as kernels
from lexmill.subword.kernels.constants import NO_ID, NO_SYMBOL

BYTE_TOKENS = [f"<0x{byte:02X}>" for byte in range(256)]


class Model:
    """A vocabulary of `count` tokens, whose ids are below `size`.

    Tables that only some calls need are made on first use, which keeps loading quick.
    """

    def __init__(self, spec: dict[str, Any], specials: Collection[str]) -> None:
        self.spec = spec
        # A special token of one character is also a letter, without which words could not be spelt.
        self.hidden = {token for token in specials if len(token) > 1}
        self.count = len(self.id_array)
        if not self.count:
            raise TokenizerError("the vocabulary is empty; get the file again")
        self.size = int(self.id_array.max()) + 1

    @cached_property
    def ids(self) -> dict[str, int]:
        ids: dict[str, int] = self.spec["vocab"]
        return ids

    @cached_property
    def id_array(self) -> NDArray[np.int32]:
        return checked_ids(self.ids.values())

    @cached_property
    def tokens(self) -> dict[int, str]:
        return dict(zip(self.ids.values(), self.ids, strict=True))

    def id_of(self, token: str) -> int | None:
        return self.ids.get(token)

    def token_of(self, number: int) -> str | None:
        return self.tokens.get(number)

    def kernel(self) -> kernels.Model:
        """The kernel for words as the pre-tokenizer leaves them."""
        raise NotImplementedError

    def byte_kernel(self, with_offsets: bool) -> kernels.Model | None:
        """A kernel that does the same without each byte being spelt as a character, if any can."""
        return None

    def word_pattern(self, marker: str) -> str | None:
        """A pattern that cuts only where no token can reach across, if cutting changes nothing.

        It is for text in which `marker` may still be written as a space.
        """
        return None

    def to_json(self) -> dict[str, Any]:
        return self.spec

    def visible(self, ids: NDArray[np.int32]) -> NDArray[np.int32]:
        """The ids, with NO_ID for those of special tokens."""
        shown = np.ones(self.size, bool)
        shown[[n for token in self.hidden if (n := self.id_of(token)) is not None]] = False
        return np.where(shown[ids], ids, np.int32(NO_ID))

    def unknown_id(self) -> int:
        token = self.spec["unk_token"]
        if token not in self.ids:
            raise TokenizerError(f"the unknown token {token!r} is not in the vocabulary; add it")
        return self.ids[token]

    def byte_ids(self) -> list[int]:
        return [self.ids.get(token, NO_ID) for token in BYTE_TOKENS]


def checked_ids(ids: Iterable[int]) -> NDArray[np.int32]:
    array = np.array(ids if isinstance(ids, np.ndarray) else list(ids))
    if array.size and not (
        array.dtype.kind == "i" and array.ndim == 1 and 0 <= array.min() <= array.max() < NO_SYMBOL
    ):
        raise TokenizerError(f"ids must be whole numbers from 0 to {NO_SYMBOL - 1:,}")
    return array.astype(np.int32)
