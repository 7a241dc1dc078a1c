"""What all models share: a vocabulary, and the calls by which encoding gets their kernels."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexmill.core.threads import cached_property
from lexmill.subword._constants import NO_ID, NO_SYMBOL
from lexmill.subword.configuration import Component, Id, convert
from lexmill.subword.errors import TokenizerError
from lexmill.subword.models import _model as kernels
from lexmill.wordtable._index import WordIndex
from lexmill.wordtable._words import WordList

BYTE_TOKENS = [f"<0x{byte:02X}>" for byte in range(256)]


class ModelConfig(Component, kw_only=True):
    """The tables, such as `vocab`, are typed `Any` so that msgspec neither reads nor copies them.

    `vocab` maps tokens to ids. From a binary file's reader or a pickle it may be a `WordList` in
    the order of the ids, which spares an object for each token.
    """

    vocab: Any
    unk_token: str | None = None
    byte_fallback: bool | None = None

    def check_tables(self) -> None:
        """Name the entry at fault, for a model that could not be built."""
        if not isinstance(self.vocab, WordList):
            for token, number in convert("vocab", self.vocab, dict).items():
                convert(f"vocab[{token!r}]", number, Id)


class Model:
    """A vocabulary of `count` tokens, whose ids are below `size`. Tables are made on first use."""

    # Whether it came from a .model file, and follows sentencepiece where `tokenizers` differs.
    is_sentencepiece = False

    def __init__(self, config: ModelConfig, specials: Collection[str]) -> None:
        if not isinstance(config.vocab, dict | WordList):
            raise TokenizerError("vocab does not map tokens to ids")
        self.config = config
        # A special token of one character is also a letter, without which words could not be spelt.
        self.hidden = [token for token in specials if len(token) > 1]
        self.count = len(self.id_array)
        if not self.count:
            raise TokenizerError("the vocabulary is empty; get the file again")
        uses = np.bincount(self.id_array)
        if uses.max() > 1:
            raise TokenizerError(f"id {uses.argmax()} is given to two tokens; give each its own")
        self.size = len(uses)

    @cached_property
    def words(self) -> WordList:
        """The tokens, in the order of `id_array`."""
        vocabulary = self.config.vocab
        return vocabulary if isinstance(vocabulary, WordList) else WordList.of(list(vocabulary))

    @cached_property
    def id_array(self) -> NDArray[np.int32]:
        if isinstance(self.config.vocab, dict):
            return checked_ids(self.ids.values())
        return checked_ids(np.arange(len(self.words)))

    @cached_property
    def ids(self) -> dict[str, int]:
        if isinstance(vocabulary := self.config.vocab, dict):
            return vocabulary
        return dict(zip(self.words.strings(), range(self.count), strict=True))

    @cached_property
    def tokens(self) -> list[str | None]:
        """By id."""
        tokens = np.full(self.size, None)
        tokens[self.id_array] = self.words.strings()
        listed: list[str | None] = tokens.tolist()
        return listed

    def find(self, tokens: list[str]) -> list[int]:
        """The id of each token, or NO_ID."""
        if isinstance(self.config.vocab, dict):
            return [self.ids.get(token, NO_ID) for token in tokens]
        # One pass over the vocabulary costs less than an index of it.
        wanted = WordIndex()
        numbers = wanted.add(WordList.of(tokens))
        places = wanted.find(self.words)
        ids = np.full(len(tokens), NO_ID)
        rows = np.flatnonzero(places >= 0)
        ids[places[rows]] = self.id_array[rows]
        found: list[int] = ids[numbers].tolist()
        return found

    def kernel(self) -> kernels.ModelKernel:
        """The kernel for words as the pre-tokenizer leaves them."""
        raise NotImplementedError

    def byte_kernel(self, with_offsets: bool) -> kernels.ModelKernel | None:
        """A kernel that does the same without each byte being spelt as a character, if any can."""
        return None

    def word_pattern(self, marker: str) -> str | None:
        """A pattern that splits only where no token can reach across, if splitting changes nothing.

        It is for text in which `marker` may still be written as a space.
        """
        return None

    def arrays(self) -> dict[str, Any]:
        """The keys of the model's JSON that are held, and pickled, in a more compact form."""
        return {}

    def to_json(self, content: dict[str, Any]) -> dict[str, Any]:
        """The model's JSON with lists and dicts in place of its arrays."""
        return content

    def without_specials(self, ids: NDArray[np.int32]) -> NDArray[np.int32]:
        """The ids, with NO_ID for those of special tokens."""
        shown = np.ones(self.size, bool)
        shown[[number for number in self.find(self.hidden) if number != NO_ID]] = False
        return np.where(shown[ids], ids, np.int32(NO_ID))

    @cached_property
    def unknown_id(self) -> int:
        """The id for what the model cannot spell, or NO_ID."""
        if (token := self.config.unk_token) is None:
            return NO_ID
        if (number := self.find([token])[0]) == NO_ID:
            raise TokenizerError(f"the unknown token {token!r} is not in the vocabulary; add it")
        return number

    @cached_property
    def byte_ids(self) -> list[int]:
        """The id that each byte falls back to, or NO_ID."""
        return self.find(BYTE_TOKENS) if self.config.byte_fallback else [NO_ID] * 256


def checked_ids(ids: Iterable[int]) -> NDArray[np.int32]:
    array = np.asarray(ids if isinstance(ids, np.ndarray) else list(ids))
    if array.size and not (
        array.dtype.kind == "i" and array.ndim == 1 and 0 <= array.min() <= array.max() < NO_SYMBOL
    ):
        raise TokenizerError(
            f"ids must be whole numbers from 0 to {NO_SYMBOL - 1:,}; correct the vocabulary"
        )
    return array.astype(np.int32)
