"""BPE as tokenizer.json lists it, as tiktoken ranks it, and as sentencepiece scores it."""

from collections.abc import Collection
from typing import Annotated, Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from lexmill.core.threads import cached_property
from lexmill.subword._constants import NO_ID, NO_SYMBOL
from lexmill.subword._steps import Pieces
from lexmill.subword.characters import BYTE_CHARACTERS
from lexmill.subword.configuration import convert
from lexmill.subword.errors import TokenizerError, unsupported
from lexmill.subword.models._letters import (
    UnionFind,
    as_pieces,
    character_counts,
    spelled,
    unspelled,
)
from lexmill.subword.models._trie import Trie
from lexmill.subword.models.base import Model, ModelConfig, checked_ids
from lexmill.subword.models.bpe._bpe import Bpe
from lexmill.subword.models.bpe._merge_lists import derive_merges, listed_merges, resolve_merges
from lexmill.subword.models.bpe._pairs import Merges
from lexmill.subword.models.bpe._shortcuts import Shortcuts
from lexmill.subword.models.bpe.word_pattern import word_pattern
from lexmill.wordtable._words import WordList

UTF8_BYTES = [*range(0xC0), *range(0xC2, 0xF5)]


class PieceRanks(msgspec.Struct):
    ranks: Any  # by id: a rank, which others may share, or else -1


class BpeConfig(ModelConfig, tag="BPE"):
    merges: Any = None  # pairs of tokens, or an array as `ListedBpe` keeps it
    dropout: float | None = None
    continuing_subword_prefix: str | None = None
    end_of_word_suffix: str | None = None
    fuse_unk: bool | None = None
    ignore_merges: bool | None = None
    sentencepiece: PieceRanks | None = None  # our own key, which takes the place of `merges`

    def check_tables(self) -> None:
        super().check_tables()
        if not isinstance(self.merges, np.ndarray):
            convert("merges", self.merges, list[str | tuple[str, str]])


class RanksConfig(ModelConfig, tag="Ranks"):
    """A rank file, as our reader makes it: its `vocab` holds raw bytes."""

    ranks: Any  # an array of each token's rank, which is its id
    specials: dict[str, int]


class ListedBpe(Model):
    """Its `merges` are kept as an array, with a row of left, right and resulting id for each."""

    config: BpeConfig

    def __init__(self, config: BpeConfig, specials: Collection[str]) -> None:
        super().__init__(config, specials)
        if config.dropout:
            raise unsupported("BPE dropout")
        self.affixes = config.continuing_subword_prefix or "", config.end_of_word_suffix or ""
        if not isinstance(config.merges, np.ndarray):
            prefix = self.affixes[0].encode()
            config.merges = resolve_merges(config.merges, self.words, self.id_array, prefix)

    @cached_property
    def merges(self) -> Merges:
        merges: Merges = listed_merges(self._pairs)
        return merges

    def arrays(self) -> dict[str, Any]:
        return {"merges": self.config.merges}

    def to_json(self, content: dict[str, Any]) -> dict[str, Any]:
        return content | {"merges": _listed(self.config.merges, self.tokens)}

    @cached_property
    def _pairs(self) -> NDArray[np.int32]:
        rows = self.config.merges
        return np.compress(self.without_specials(rows[:, 2]) != NO_ID, rows, axis=0)

    def kernel(self) -> Bpe:
        return self._with_whole_words(self._character_kernel(self.merges), spelt=True)

    def byte_kernel(self, with_offsets: bool) -> Bpe | None:
        lacks_bytes = any(BYTE_CHARACTERS[byte] not in self.ids for byte in UTF8_BYTES)
        stands_in = self.config.unk_token is not None or self.config.byte_fallback
        if any(self.affixes) or (lacks_bytes and (with_offsets or stands_in)):
            return None
        return self._byte_kernel

    @cached_property
    def _byte_kernel(self) -> Bpe:
        symbols = [self.ids.get(character, NO_ID) for character in BYTE_CHARACTERS]
        kernel = Bpe(self.merges, symbols)
        kernel.shortcuts = Shortcuts(self.merges, symbols, self._pairs, self.size)
        return self._with_whole_words(kernel, spelt=False)

    def word_pattern(self, marker: str) -> str | None:
        if any(self.affixes) or self.config.ignore_merges:
            return None
        # Gemma has a token for the tab, and so none for its byte.
        lacking = (byte for byte in UTF8_BYTES if self.byte_ids[byte] == NO_ID)
        by_bytes = all(byte < 0x80 and chr(byte) in self._letters for byte in lacking)
        if not by_bytes and (self.unknown_id == NO_ID or marker not in self._letters):
            return None
        stand_ins = np.zeros(self.size, bool)
        stand_ins[list({*self.byte_ids, NO_ID if by_bytes else self.unknown_id} - {NO_ID})] = True
        if stand_ins[self._pairs[:, :2]].any():
            return None
        made = np.zeros(self.size, bool)
        made[self._pairs[:, 2]] = True
        tokens = self.words.take(np.flatnonzero(made[self.id_array]))
        return word_pattern(tokens, marker, None if by_bytes else list(self._letters))

    def _character_kernel(self, merges: Merges) -> Bpe:
        prefix, suffix = self.affixes
        alphabets = [self._letters]
        if prefix or suffix:
            places = [(prefix, ""), ("", suffix), (prefix, suffix)]
            alphabets += [self._alphabet(*place) for place in places]
            if self.config.byte_fallback:
                raise unsupported("byte_fallback with a subword prefix or suffix")
        fuses = bool(self.config.fuse_unk)
        return Bpe(merges, self.byte_ids, alphabets, self.unknown_id, fuses)

    @cached_property
    def _lengths(self) -> NDArray[np.int32]:
        lengths: NDArray[np.int32] = character_counts(self.words)
        return lengths

    @cached_property
    def _letters(self) -> dict[str, int]:
        return self._alphabet("", "")

    def _alphabet(self, prefix: str, suffix: str) -> dict[str, int]:
        rows = np.flatnonzero(self._lengths == len(prefix) + 1 + len(suffix))
        tokens = zip(self.words.take(rows).strings(), self.id_array[rows].tolist(), strict=True)
        if not (prefix or suffix):
            return dict(tokens)
        return {t[len(prefix)]: n for t, n in tokens if t.startswith(prefix) and t.endswith(suffix)}

    def _with_whole_words(self, kernel: Bpe, spelt: bool) -> Bpe:
        """With `ignore_merges` a token is taken whole, which matters only if merges miss it."""
        if self.config.ignore_merges:
            pieces = as_pieces(self.words if spelt else unspelled(self.words, BYTE_CHARACTERS))
            ids, ends = kernel.encode_words(pieces)
            alone = np.flatnonzero(np.diff(ends, prepend=0) == 1)
            missed = self.without_specials(self.id_array)
            missed[alone[ids[ends[alone] - 1] == self.id_array[alone]]] = NO_ID
            missed[pieces.lengths() == 0] = NO_ID
            _take_whole(kernel, pieces, missed)
        return kernel


class ScoredBpe(ListedBpe):
    """sentencepiece's, whose merges follow from the ranks of its pieces."""

    is_sentencepiece = True

    def __init__(self, config: BpeConfig, specials: Collection[str]) -> None:
        assert config.sentencepiece
        config.merges = np.empty((0, 3), np.int32)
        super().__init__(config, specials)
        self._ranks_by_id = config.sentencepiece.ranks
        if isinstance(config.vocab, dict):
            rank = Annotated[int, msgspec.Meta(ge=-1, lt=NO_SYMBOL - 1)]
            listed = convert("sentencepiece.ranks", self._ranks_by_id, list[rank])
            if not self.size == self.count <= len(listed):
                raise TokenizerError("the ids must have no gaps, and each needs a rank")

    def kernel(self) -> Bpe:
        return self._derived[0]

    def byte_kernel(self, with_offsets: bool) -> None:
        return None

    def to_json(self, content: dict[str, Any]) -> dict[str, Any]:
        # A list of merges has no ties; trying the longer token first comes nearest to them.
        rows = self._derived[2]
        pairs = self._pairs[np.lexsort((-self._lengths[rows], self._ranks[rows]))]
        ranks = np.asarray(self._ranks_by_id).tolist()
        listed = {"vocab": self.ids, "merges": _listed(pairs, self.tokens)}
        return {**content, **listed, "sentencepiece": {"ranks": ranks}}

    @cached_property
    def _pairs(self) -> NDArray[np.int32]:
        return self._derived[1]

    @cached_property
    def _ranks(self) -> NDArray[np.int32]:
        ranks = checked_ids(np.asarray(self._ranks_by_id) + 1) - 1
        return ranks[self.id_array]

    @cached_property
    def _derived(self) -> tuple[Bpe, NDArray[np.int32], NDArray[np.int64]]:
        """The kernel, its merges, and the row in the vocabulary of what each makes."""
        ranks = self._ranks
        merges = Merges(self.count, self.size)
        for rank in np.flatnonzero(np.bincount(ranks[ranks >= 0]) > 1):
            merges.tie(rank)
        kernel = self._character_kernel(merges)
        wanted = np.flatnonzero((ranks >= 0) & (self._lengths > 1))
        used = UnionFind(self.words.take(wanted), " ").groups()
        if strays := {letter for group in used for letter in group} - self._letters.keys():
            raise unsupported(f"a piece with {min(strays)!r}, which is not itself a piece,")
        pieces = as_pieces(self.words)
        order = wanted[_shortest_first(pieces.lengths()[wanted])]
        halves = derive_merges(kernel, pieces, self.id_array, ranks, order)
        rows = np.flatnonzero(halves[:, 1] != NO_ID)
        return kernel, np.column_stack([halves, self.id_array]).take(rows, axis=0), rows


class RankedBpe(Model):
    """tiktoken's, whose merges follow from the ranks of its tokens."""

    config: RanksConfig

    @cached_property
    def ranks(self) -> NDArray[np.int32]:
        return checked_ids(self.config.ranks)

    @cached_property
    def id_array(self) -> NDArray[np.int32]:
        if not isinstance(self.config.vocab, WordList):
            raise unsupported("the model 'Ranks'")
        return np.concatenate([self.ranks, checked_ids(self.config.specials.values())])

    @cached_property
    def words(self) -> WordList:
        words: WordList = spelled(self.config.vocab, BYTE_CHARACTERS)
        words.extend(WordList.of(list(self.config.specials)))
        return words

    @cached_property
    def ids(self) -> dict[str, int]:
        return dict(zip(self.words.strings(), self.id_array.tolist(), strict=True))

    def find(self, tokens: list[str]) -> list[int]:
        specials = self.config.specials
        return [specials[t] if t in specials else self.ids.get(t, NO_ID) for t in tokens]

    def kernel(self) -> Bpe:
        raise unsupported("a rank file for anything but bytes")

    def byte_kernel(self, with_offsets: bool) -> Bpe:
        return self._derived[0]

    def to_json(self, content: dict[str, Any]) -> dict[str, Any]:
        halves = self._derived[1][self.ranks.argsort()]
        merges = _listed(halves[halves[:, 1] != NO_ID], self.tokens)
        return {"type": "BPE", "ignore_merges": True, "vocab": self.ids, "merges": merges}

    @cached_property
    def _derived(self) -> tuple[Bpe, NDArray[np.int32]]:
        pieces = as_pieces(self.config.vocab)
        lengths = pieces.lengths()
        symbols = [NO_ID] * 256
        for row in np.flatnonzero(lengths == 1):
            symbols[pieces[row][0]] = self.ranks[row]
        if lacking := [byte for byte in UTF8_BYTES if symbols[byte] == NO_ID]:
            raise TokenizerError(f"byte {lacking[0]:#04x} has no rank; is the file cut short?")
        merges = Merges(len(pieces), self.size)
        kernel = Bpe(merges, symbols)
        halves = derive_merges(kernel, pieces, self.ranks, self.ranks, _shortest_first(lengths))
        rows = np.compress(halves[:, 1] != NO_ID, np.column_stack([halves, self.ranks]), axis=0)
        kernel.shortcuts = Shortcuts(merges, symbols, rows, self.size)
        _take_whole(kernel, pieces, np.where(halves[:, 0] == NO_ID, self.ranks, NO_ID))
        return kernel, halves


def _take_whole(kernel: Bpe, words: Pieces, ids: NDArray[np.int32]) -> None:
    if (ids != NO_ID).any():
        kernel.whole_words = Trie(words, ids.astype(np.int32))


def _shortest_first(lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    """NumPy sorts 16-bit numbers by radix."""
    narrow = lengths.max(initial=0) <= np.iinfo(np.uint16).max
    return lengths.astype(np.uint16 if narrow else np.int64).argsort(kind="stable")


def _listed(merges: NDArray[np.int32], tokens: list[str | None]) -> list[tuple[Any, Any]]:
    lefts, rights = (map(tokens.__getitem__, merges[:, side].tolist()) for side in (0, 1))
    return list(zip(lefts, rights, strict=True))
