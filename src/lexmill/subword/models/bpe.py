"""BPE as tokenizer.json lists it, as tiktoken ranks it, and as sentencepiece scores it."""

from collections.abc import Iterable
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexmill.subword.characters import BYTE_CHARACTERS, read_bytes, spell_bytes
from lexmill.subword.errors import TokenizerError, unsupported
from lexmill.subword.kernels.bpe import Bpe
from lexmill.subword.kernels.constants import NO_ID
from lexmill.subword.kernels.merge_lists import derive_merges, listed_merges, resolve_merges
from lexmill.subword.kernels.pairs import Merges
from lexmill.subword.kernels.shortcuts import Shortcuts
from lexmill.subword.kernels.steps import Pieces
from lexmill.subword.kernels.trie import Trie
from lexmill.subword.models.base import Model, checked_ids
from lexmill.subword.models.word_pattern import word_pattern

UTF8_BYTES = [*range(0xC0), *range(0xC2, 0xF5)]


class ListedBpe(Model):
    @cached_property
    def affixes(self) -> tuple[str, str]:
        prefix, suffix = map(self.spec.get, ["continuing_subword_prefix", "end_of_word_suffix"])
        return prefix or "", suffix or ""

    @cached_property
    def merges(self) -> Merges:
        merges: Merges = listed_merges(self._pairs)
        return merges

    @cached_property
    def _pairs(self) -> NDArray[np.int32]:
        """A row of left, right and resulting id for each merge."""
        if self.spec.get("dropout"):
            raise unsupported("BPE dropout")
        prefix = self.affixes[0].encode()
        rows = resolve_merges(list(self.spec["merges"]), list(self.ids), self.id_array, prefix)
        return np.compress(self.visible(rows[:, 2]) != NO_ID, rows, axis=0)

    def kernel(self) -> Bpe:
        kernel = self._character_kernel(self.merges)
        return self._with_whole_words(kernel, (token.encode() for token in self.ids))

    def byte_kernel(self, with_offsets: bool) -> Bpe | None:
        lacks_bytes = any(BYTE_CHARACTERS[byte] not in self.ids for byte in UTF8_BYTES)
        stands_in = self.spec.get("unk_token") is not None or self.spec.get("byte_fallback")
        if any(self.affixes) or (lacks_bytes and (with_offsets or stands_in)):
            return None
        return self._byte_kernel

    @cached_property
    def _byte_kernel(self) -> Bpe:
        symbols = [self.ids.get(character, NO_ID) for character in BYTE_CHARACTERS]
        words = (word if spell_bytes(word := read_bytes(t)) == t else b"" for t in self.ids)
        kernel = Bpe(self.merges, symbols)
        if np.bincount(self.id_array).max() == 1:
            kernel.shortcuts = Shortcuts(self.merges, symbols, self._pairs, self.size)
        return self._with_whole_words(kernel, words)

    def word_pattern(self, marker: str) -> str | None:
        if any(self.affixes) or self.spec.get("ignore_merges"):
            return None
        by_bytes = bool(self.spec.get("byte_fallback")) and NO_ID not in self.byte_ids()
        stand_ins = [self.unknown_id()] if self.spec.get("unk_token") is not None else []
        if not (by_bytes or stand_ins):
            return None
        if np.isin(self._pairs[:, :2], self.byte_ids() if by_bytes else stand_ins).any():
            return None
        made = list(compress(self.ids, np.isin(self.id_array, self._pairs[:, 2]).tolist()))
        alphabet = None if by_bytes else [token for token in self.ids if len(token) == 1]
        return word_pattern(made, marker, alphabet)

    def _character_kernel(self, merges: Merges) -> Bpe:
        prefix, suffix = self.affixes
        places = [("", "")]
        byte_ids = self.byte_ids() if self.spec.get("byte_fallback") else [NO_ID] * 256
        if prefix or suffix:
            places += [(prefix, ""), ("", suffix), (prefix, suffix)]
            if self.spec.get("byte_fallback"):
                raise unsupported("byte_fallback with a subword prefix or suffix")
        unknown = NO_ID if self.spec.get("unk_token") is None else self.unknown_id()
        alphabets = [self._alphabet(*place) for place in places]
        return Bpe(merges, byte_ids, alphabets, unknown, bool(self.spec.get("fuse_unk")))

    def _alphabet(self, prefix: str, suffix: str) -> dict[str, int]:
        size = len(prefix) + 1 + len(suffix)
        return {
            token[len(prefix)]: self.ids[token]
            for token in self.ids
            if len(token) == size and token.startswith(prefix) and token.endswith(suffix)
        }

    def _with_whole_words(self, kernel: Bpe, words: Iterable[bytes]) -> Bpe:
        """With `ignore_merges` a token is taken whole, which matters only if merges miss it."""
        if self.spec.get("ignore_merges"):
            pieces = Pieces(words)
            ids, ends = kernel.encode_words(pieces)
            reached = (np.diff(ends, prepend=0) == 1) & (ids[ends - 1] == self.id_array)
            _take_whole(kernel, pieces, np.where(reached, NO_ID, self.visible(self.id_array)))
        return kernel


class ScoredBpe(ListedBpe):
    """The key `sentencepiece` gives each id's rank, which others may share, or else -1."""

    def kernel(self) -> Bpe:
        return self._derived[0]

    def byte_kernel(self, with_offsets: bool) -> None:
        return None

    def to_json(self) -> dict[str, Any]:
        pairs = [[self.tokens[left], self.tokens[right]] for left, right, _ in self._pairs.tolist()]
        return {**self.spec, "merges": pairs}

    @cached_property
    def _pairs(self) -> NDArray[np.int32]:
        return self._derived[1]

    @cached_property
    def _derived(self) -> tuple[Bpe, NDArray[np.int32]]:
        ranks = np.array(self.spec["sentencepiece"]["ranks"], np.int32)[self.id_array]
        merges = Merges(self.count, self.size)
        for rank in np.flatnonzero(np.bincount(ranks[ranks >= 0]) > 1):
            merges.tie(rank)
        kernel = self._character_kernel(merges)
        lengths = np.fromiter(map(len, self.ids), np.int64, self.count)
        pieces = Pieces(self.ids)
        wanted = np.flatnonzero((ranks >= 0) & (lengths > 1))
        order = wanted[pieces.lengths()[wanted].argsort(kind="stable")]
        halves = derive_merges(kernel, pieces, self.id_array, ranks, order)
        letters = set("".join(compress(self.ids, (ranks >= 0).tolist())))
        if strays := sorted(letter for letter in letters if letter not in self.ids):
            raise unsupported(f"a piece with {strays[0]!r}, which is not itself a piece,")
        # A list of merges has no ties; trying the longer token first comes nearest to them.
        order = np.lexsort((-lengths, ranks))
        return kernel, np.column_stack([halves, self.id_array])[order[halves[order, 1] != NO_ID]]


class RankedBpe(Model):
    """A rank file: `tokens` as bytes and their `ranks`, which are their ids; and `specials`."""

    @cached_property
    def ranks(self) -> NDArray[np.int32]:
        return checked_ids(self.spec["ranks"])

    @cached_property
    def id_array(self) -> NDArray[np.int32]:
        ids = np.concatenate([self.ranks, checked_ids(self.spec["specials"].values())])
        if (uses := np.bincount(ids)).max(initial=0) > 1:
            raise TokenizerError(f"id {uses.argmax()} is given to two tokens; give each its own")
        return ids

    @cached_property
    def ids(self) -> dict[str, int]:
        spelled = map(spell_bytes, self.spec["tokens"])
        return {**dict(zip(spelled, self.ranks.tolist(), strict=True)), **self.spec["specials"]}

    @cached_property
    def _rows(self) -> NDArray[np.int64]:
        rows = np.full(self.size, -1)
        rows[self.ranks] = np.arange(len(self.ranks))
        return rows

    def id_of(self, token: str) -> int | None:
        number: int | None = self.spec["specials"].get(token)
        return self.ids.get(token) if number is None else number

    def token_of(self, number: int) -> str | None:
        if 0 <= number < self.size and self._rows[number] >= 0:
            return spell_bytes(self.spec["tokens"][self._rows[number]])
        return None

    def byte_kernel(self, with_offsets: bool) -> Bpe:
        return self._derived[0]

    def to_json(self) -> dict[str, Any]:
        halves = self._derived[1][self.ranks.argsort()]
        pairs = halves[halves[:, 1] != NO_ID].tolist()
        merges = [[self.tokens[left], self.tokens[right]] for left, right in pairs]
        return {"type": "BPE", "ignore_merges": True, "vocab": self.ids, "merges": merges}

    @cached_property
    def _derived(self) -> tuple[Bpe, NDArray[np.int32]]:
        pieces = Pieces(self.spec["tokens"])
        lengths = pieces.lengths()
        symbols = [NO_ID] * 256
        for row in np.flatnonzero(lengths == 1):
            symbols[pieces[row][0]] = self.ranks[row]
        if lacking := [byte for byte in UTF8_BYTES if symbols[byte] == NO_ID]:
            raise TokenizerError(f"byte {lacking[0]:#04x} has no rank; is the file cut short?")
        merges = Merges(len(pieces), self.size)
        kernel = Bpe(merges, symbols)
        order = np.minimum(lengths, 0xFFFF).astype(np.uint16).argsort(kind="stable")
        halves = derive_merges(kernel, pieces, self.ranks, self.ranks, order)
        rows = np.compress(halves[:, 1] != NO_ID, np.column_stack([halves, self.ranks]), axis=0)
        kernel.shortcuts = Shortcuts(merges, symbols, rows, self.size)
        _take_whole(kernel, pieces, np.where(halves[:, 0] == NO_ID, self.ranks, NO_ID))
        return kernel, halves


def _take_whole(kernel: Bpe, words: Pieces, ids: NDArray[np.int32]) -> None:
    if (ids != NO_ID).any():
        kernel.whole_words = Trie(words, ids.astype(np.int32))
