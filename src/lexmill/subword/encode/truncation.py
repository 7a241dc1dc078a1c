"""Encodes only as much of a long text as is needed for its first ids.

The ids of the text before a split point (split_points.py) are the first ids of the whole. A sample
from the start tells how many characters an id takes, and the text is cut at the next split point
after enough of them. If that gives too few ids after all, it is cut again further on.
"""

import codecs
import struct
from collections.abc import Sized
from typing import Any, TypeAlias

import numpy as np

from lexmill.core.batches import (
    check_container,
    is_arrow_column,
    large_strings,
    not_utf8,
    values_of,
)
from lexmill.core.errors import InputError
from lexmill.core.protocols import is_document_source
from lexmill.core.threads import thread_count
from lexmill.subword.encode._encoder import Encoder
from lexmill.subword.encode._lengths import longer_than
from lexmill.subword.encode.batch import IdBatch
from lexmill.subword.encode.pipeline_cache import Pipelines
from lexmill.subword.pretokenize.added_tokens import AllowSpecial

Text: TypeAlias = str | memoryview

# More ids than any text has.
ALL = 1 << 48
CHARACTERS_PER_ID = 6
# One thread encodes about this many characters in the time that it takes to cut a text.
WORTH_CUTTING = 8192
SAMPLE_LENGTH = 256
# A little too much text costs less than a second try.
MARGIN = 1.4
# Added to both sides of a ratio of ids, which chance would rule if they were few.
FEW_IDS = 8
# A split point is looked for in only one part in so many, since a search is slower than encoding.
SEARCHED_PART = 32
# Characters that are decoded beyond those that are wanted, so that a split point lies among them.
BLOCK_SLACK = 512
# What it costs to take a row out of an Arrow column, in bytes that could be encoded instead.
ARROW_ROW_COST = 1024


def encode(
    pipelines: Pipelines, texts: Any, count: int, allowed: AllowSpecial, threads: int | None
) -> IdBatch:
    """At least the first `count` ids of each text, or all that it has, with no template."""
    if _are_short(texts, count):
        return pipelines.encode_batch(texts, False, allowed, threads)
    column = _Column(pipelines, texts, count, allowed, threads)
    column.encode({})
    return column.batch


def encode_pairs(
    pipelines: Pipelines,
    texts: Any,
    pairs: Any,
    count: int,
    allowed: AllowSpecial,
    threads: int | None,
) -> list[IdBatch]:
    """`encode` for two columns whose rows share `count` ids.

    If that is odd, the text with more ids gets the odd one, so it must have more of them here too.
    """
    if _are_short(texts, count) and _are_short(pairs, count):
        return [
            pipelines.encode_batch(texts, False, allowed, threads),
            pipelines.encode_batch(pairs, False, allowed, threads),
        ]
    first = _Column(pipelines, texts, count, allowed, threads)
    second = _Column(pipelines, pairs, count, allowed, threads)
    for one, other in (first, second), (second, first):
        # The shorter text has to be counted to its end, and the other beyond that.
        one.encode({row: 2 * other.characters(row) for row in one.long} if count % 2 else {})
    if count % 2 and len(first.batch) == len(second.batch):
        first.extend({row: second.id_count(row) + 1 for row in first.cut})
        second.extend({row: first.id_count(row) + 1 for row in second.cut})
    return [first.batch, second.batch]


def _are_short(texts: Any, count: int) -> bool:
    """A first test, which is quick enough for a call with one short text."""
    if count >= ALL:
        return True
    if type(texts) is list or type(texts) is tuple:
        return not longer_than(texts, WORTH_CUTTING)
    arrow_size = getattr(texts, "get_total_buffer_size", None)
    return arrow_size is not None and arrow_size() <= WORTH_CUTTING


def _limit(count: int, threads: int | None, texts: object) -> int:
    """The longest text that is sooner encoded whole. Threads share the encoding, but no cutting."""
    rows = len(texts) if isinstance(texts, Sized) else 1
    sharing = min(thread_count(threads), rows) if rows > 1 else 1
    return CHARACTERS_PER_ID * count + WORTH_CUTTING * sharing


class _Column:
    """Texts, of which the `long` ones may be cut, and a `batch` with `count` or more ids of each.

    `cut` has the number of characters that were encoded of each row that is not complete.
    """

    batch: IdBatch

    def __init__(
        self,
        pipelines: Pipelines,
        texts: Any,
        count: int,
        allowed: AllowSpecial,
        threads: int | None,
    ) -> None:
        self._pipelines, self._allowed, self._threads = pipelines, allowed, threads
        self._points = pipelines.split_points(allowed)
        self._count = count
        found = _long_texts(texts, count, threads) if self._points.may_exist else (texts, {})
        self._texts, self.long = found
        self.cut: dict[int, int] = {}

    def encode(self, least: dict[int, int]) -> None:
        """Of some long rows, take at `least` so many characters."""
        for row, text in self.long.items():
            size = max(self._size_by_sample(text), least.get(row, 0))
            self._texts[row] = self._prefix(row, size)
        self.batch = self._encoded(self._texts)
        self.extend(dict.fromkeys(self.cut, self._count))

    def extend(self, wanted: dict[int, int]) -> None:
        """Encode more of the rows that are cut, until each has the `wanted` ids or is complete."""
        while rows := [row for row in self.cut if self.id_count(row) < wanted[row]]:
            sizes = [_size(wanted[row], self.cut[row], self.id_count(row)) for row in rows]
            longer = self._encoded(list(map(self._prefix, rows, sizes)))
            self.batch = _replaced(self.batch, rows, longer)

    def characters(self, row: int) -> int:
        """The text's characters or bytes. For one that is not long, 0 unless they are at hand."""
        if row in self.long:
            return len(self.long[row])
        text = self._texts[row] if type(self._texts) is list and row < len(self._texts) else None
        return len(text) if isinstance(text, str) else 0

    def id_count(self, row: int) -> int:
        """The number of the row's ids so far."""
        offsets = self.batch.offsets
        return offsets.item(row + 1) - offsets.item(row)

    def _encoded(self, texts: Any) -> IdBatch:
        return self._pipelines.encode_batch(texts, False, self._allowed, self._threads)

    def _size_by_sample(self, text: Text) -> int:
        start = text[:SAMPLE_LENGTH]
        sample = start if isinstance(start, str) else str(start, "utf-8", "ignore")
        try:
            found = self._pipelines.allowing(self._allowed).run(Encoder.count, sample, False)
        except InputError:  # A model with no unknown token may fail on the start of a word.
            found = len(sample)
        # A heading's underline, say, has far more ids than the text after it.
        least = CHARACTERS_PER_ID * self._count if sample.isascii() else 0
        return max(_size(self._count, len(sample), found), least)

    def _prefix(self, row: int, size: int) -> str:
        """The text up to a split point after `size` characters, or else all of it."""
        text = self.long[row]
        head = text if isinstance(text, str) else _decoded(text, 4 * (size + BLOCK_SLACK), row)
        reach = len(text) // SEARCHED_PART
        place = self._points.find(head, size, reach)
        if place is None and not isinstance(text, str):
            head = _decoded(text, len(text), row)
            place = self._points.find(head, size, reach)
        if place is None:
            self.cut.pop(row, None)
        else:
            self.cut[row] = place
        return head[:place]


def _size(count: int, characters: int, found: int) -> int:
    """Characters enough for `count` ids, given that so many `characters` had `found` of them."""
    return int(MARGIN * characters * (count + FEW_IDS) / (found + FEW_IDS))


def _long_texts(texts: Any, count: int, threads: int | None) -> tuple[Any, dict[int, Text]]:
    """The column, which is a new list if any text is worth cutting; and those texts by row."""
    if type(texts) is not list:
        check_container(texts)
        if is_document_source(texts):
            return texts, {}
        if is_arrow_column(texts):
            return _long_arrow_texts(texts, _limit(count, threads, texts))
        texts = list(values_of(texts))
    long = {row: texts[row] for row in longer_than(texts, _limit(count, threads, texts))}
    return texts.copy() if long else texts, long


def _long_arrow_texts(column: Any, limit: int) -> tuple[Any, dict[int, Text]]:
    """A long text stays UTF-8, of which only the part that is needed is checked and decoded."""
    chunks = list(large_strings(column))
    long: dict[int, Text] = {}
    rows = 0
    for chunk in chunks:
        for row in longer_than(chunk, limit):
            if data := _utf8(chunk, row):
                long[rows + row] = data
        rows += len(chunk)
    if long and len(long) == rows:
        return [None] * rows, long
    if long:
        # The other rows have to become `str` too, which costs about half as much as encoding them.
        saved = sum(map(len, long.values()))
        others = sum(chunk.nbytes for chunk in chunks) - saved + ARROW_ROW_COST * (rows - len(long))
        if 2 * saved > others:
            places = enumerate((chunk, at) for chunk in chunks for at in range(len(chunk)))
            return [None if row in long else chunk[at] for row, (chunk, at) in places], long
    return chunks[0] if len(chunks) == 1 else column, {}


def _utf8(strings: Any, row: int) -> memoryview | None:
    """A row's bytes where they lie, or None for a null. Indexing the array would copy them."""
    valid, offsets, data = strings.buffers()
    row += strings.offset
    if valid is not None and not valid[row // 8] >> row % 8 & 1:
        return None
    start, end = struct.unpack_from("2q", offsets, 8 * row)
    return memoryview(data)[start:end]


def _decoded(data: memoryview, size: int, row: int) -> str:
    """The whole characters among the first `size` bytes."""
    try:
        return codecs.utf_8_decode(data[:size], "strict", size >= len(data))[0]
    except UnicodeDecodeError:
        raise not_utf8(row) from None


def _replaced(batch: IdBatch, rows: list[int], others: IdBatch) -> IdBatch:
    """With `others` in the place of these rows, which are in order."""
    parts, start = [], 0
    for row, ids in zip(rows, others, strict=True):
        parts += [batch.ids[start : batch.offsets[row]], ids]
        start = batch.offsets[row + 1]
    lengths = batch.lengths
    lengths[rows] = others.lengths
    return IdBatch(np.concatenate([*parts, batch.ids[start:]]), np.append(0, lengths.cumsum()))
