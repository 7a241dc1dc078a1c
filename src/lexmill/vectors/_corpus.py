"""Documents as one stream of integers, and then each word's occurrences in it."""

from typing import Any

import cython
from cython import address, cast, declare, pointer
from cython.cimports.lexmill.core._buffer import Buffer, address_of, int32_buffer, int64_buffer
from cython.cimports.lexmill.core._signals import check_signals
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.vectors._lexicon import Stream
from cython.cimports.lexmill.vectors.structs import BARRIER, Occurrence
from cython.cimports.lexmill.wordtable._words import WordList

from lexmill.core.errors import InputError
from lexmill.vectors._lexicon import MAX_TOKENS

FETCH_AHEAD = declare(intp_t, 16)


class Corpus:
    """`stream` holds ranks in the sorted `words`, with a BARRIER at the end of each row."""

    def __init__(self, words: WordList, size: intp_t) -> None:
        """`size` is the length of all the streams to come."""
        if size > MAX_TOKENS:
            raise InputError(
                f"there are more than {MAX_TOKENS:,} tokens; use partial_fit, and then transform"
            )
        self.words = words
        self.stream = int32_buffer(size)
        self.row_ends = int64_buffer(0)

    def extend(self, batch: Stream, rank_array: Any) -> None:
        """The int32 `rank_array` has -1, and then a rank or -1 for each word of the lexicon."""
        ranks = cast(pointer[int32_t], address_of(rank_array)) + 1
        numbers = batch.numbers.int32s
        their_ends = batch.row_ends.int64s
        stream = self.stream.reserve_int32s(batch.numbers.size)
        ends = self.row_ends.reserve_int64s(batch.row_ends.size)
        index: intp_t
        with cython.nogil:
            for index in range(batch.numbers.size):
                stream[index] = ranks[numbers[index]]
            for index in range(batch.row_ends.size):
                ends[index] = self.stream.size + their_ends[index]
        self.stream.size += batch.numbers.size
        self.row_ends.size += batch.row_ends.size

    def group(self, counts: cython.const[int64_t][:]) -> None:
        """List each word's `occurrences`, in the order of the text, from its `group_starts` on."""
        self.group_starts = int64_buffer(self.words.count + 1)
        starts = cast(pointer[int64_t], self.group_starts.zeros(self.words.count + 1))
        place_buffer: Buffer = int64_buffer(self.words.count + 1)
        places = place_buffer.int64s + 1
        rank: intp_t
        for rank in range(self.words.count):
            places[rank] = starts[rank]
            starts[rank + 1] = starts[rank] + counts[rank]
        self.occurrences = int64_buffer(starts[self.words.count])
        self.occurrences.size = places[BARRIER] = starts[self.words.count]
        with cython.nogil:
            _scatter(self, places)

    def shares(self, size: intp_t) -> list[tuple[int, int]]:
        """Ranges of ranks, with about `size` occurrences in each."""
        starts = self.group_starts.int64s
        cuts: list[int] = [0]
        cut: intp_t = 0
        rank: intp_t
        for rank in range(1, self.words.count):
            if starts[rank] - starts[cut] >= size:
                cut = rank
                cuts.append(cut)
        return list(zip(cuts, [*cuts[1:], self.words.count], strict=True))


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def _scatter(corpus: Corpus, places: pointer[int64_t]) -> int_t:
    """Barriers are written to the buffer's slack, which saves a branch."""
    stream = corpus.stream.int32s
    ends = corpus.row_ends.int64s
    occurrences = cast(pointer[Occurrence], corpus.occurrences.data)
    last = corpus.stream.size - 1
    work: intp_t = 0
    row: intp_t
    position: intp_t
    for row in range(corpus.row_ends.size):
        start: int64_t = ends[row - 1] if row else 0
        check_signals(address(work), ends[row] - start)
        for position in range(start, ends[row]):
            prefetch(occurrences + places[stream[min(position + FETCH_AHEAD, last)]])
            rank = stream[position]
            occurrences[places[rank]] = Occurrence(row, position)
            places[rank] += rank != BARRIER
    return 0
