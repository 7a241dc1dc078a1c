"""Documents as one stream of integers, and then each word's occurrences in it."""

from typing import Any

import cython
from cython.cimports.lexmill.scanner.kernels.buffer import (
    Buffer,
    address_of,
    int32_buffer,
    int64_buffer,
)
from cython.cimports.lexmill.scanner.kernels.layout import prefetch
from cython.cimports.lexmill.scanner.kernels.signals import heed_signals
from cython.cimports.lexmill.vectors.kernels.layout import BARRIER, Occurrence
from cython.cimports.lexmill.vectors.kernels.lexicon import Stream
from cython.cimports.lexmill.vocabulary.kernels.words import WordList
from cython.cimports.libc.stdint import int32_t, int64_t

from lexmill.vectors.kernels.lexicon import MAX_TOKENS

FETCH_AHEAD = cython.declare(cython.Py_ssize_t, 16)


class Corpus:
    """`stream` holds ranks in the sorted `words`, with a BARRIER at the end of each row."""

    def __init__(self, words: WordList, size: cython.Py_ssize_t) -> None:
        """`size` is the length of all the streams to come."""
        if size > MAX_TOKENS:
            raise ValueError(
                f"there are more than {MAX_TOKENS:,} tokens; use partial_fit, and then transform"
            )
        self.words = words
        self.stream = int32_buffer(size)
        self.row_ends = int64_buffer(0)

    def extend(self, batch: Stream, rank_array: Any) -> None:
        """The int32 `rank_array` has -1, and then a rank or -1 for each word of the lexicon."""
        ranks = cython.cast(cython.pointer[int32_t], address_of(rank_array)) + 1
        numbers = cython.cast(cython.pointer[int32_t], batch.numbers.data)
        their_ends = cython.cast(cython.pointer[int64_t], batch.row_ends.data)
        stream = cython.cast(cython.pointer[int32_t], self.stream.reserve(batch.numbers.size))
        ends = cython.cast(cython.pointer[int64_t], self.row_ends.reserve(batch.row_ends.size))
        index: cython.Py_ssize_t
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
        starts = cython.cast(cython.pointer[int64_t], self.group_starts.zeros(self.words.count + 1))
        place_buffer: Buffer = int64_buffer(self.words.count + 1)
        places = cython.cast(cython.pointer[int64_t], place_buffer.data) + 1
        rank: cython.Py_ssize_t
        for rank in range(self.words.count):
            places[rank] = starts[rank]
            starts[rank + 1] = starts[rank] + counts[rank]
        self.occurrences = int64_buffer(starts[self.words.count])
        self.occurrences.size = places[BARRIER] = starts[self.words.count]
        with cython.nogil:
            _scatter(self, places)

    def shares(self, size: cython.Py_ssize_t) -> list[tuple[int, int]]:
        """Ranges of ranks, with about `size` occurrences in each."""
        starts = cython.cast(cython.pointer[int64_t], self.group_starts.data)
        cuts: list[int] = [0]
        cut: cython.Py_ssize_t = 0
        rank: cython.Py_ssize_t
        for rank in range(1, self.words.count):
            if starts[rank] - starts[cut] >= size:
                cut = rank
                cuts.append(cut)
        return list(zip(cuts, [*cuts[1:], self.words.count], strict=True))


@cython.cfunc
@cython.nogil
@cython.exceptval(-1)
def _scatter(corpus: Corpus, places: cython.pointer[int64_t]) -> cython.int:
    """Barriers are written to the buffer's slack, which saves a branch."""
    stream = cython.cast(cython.pointer[int32_t], corpus.stream.data)
    ends = cython.cast(cython.pointer[int64_t], corpus.row_ends.data)
    occurrences = cython.cast(cython.pointer[Occurrence], corpus.occurrences.data)
    last: cython.Py_ssize_t = corpus.stream.size - 1
    work: cython.Py_ssize_t = 0
    row: cython.Py_ssize_t
    position: cython.Py_ssize_t
    for row in range(corpus.row_ends.size):
        start: int64_t = ends[row - 1] if row else 0
        heed_signals(cython.address(work), ends[row] - start)
        for position in range(start, ends[row]):
            prefetch(occurrences + places[stream[min(position + FETCH_AHEAD, last)]])
            rank: int32_t = stream[position]
            occurrences[places[rank]] = Occurrence(row, position)
            places[rank] += rank != BARRIER
    return 0
