"""Finds the most frequent pair of symbols, and merges it, again and again.

All the places of a pair come about in one merge, that of its newer symbol. So its list of places is
written once, and its count can only fall. So the priority queue is lazy: a pair is counted anew
when it comes to the head, and goes back if its count was too high.
"""

from typing import Any

import cython
import numpy as np
from cython import address, bint, cast, pointer, sizeof, void
from cython.cimports.lexmill.core._buffer import Buffer, address_of
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.subword.training._queue import Queue
from cython.cimports.lexmill.subword.training.structs import *


@cython.final
@cython.cclass
class Merger:
    """Works in `text`, whose symbols are below `alphabet`.

    Merges number on from there, up to `symbols`; none has more than `longest` letters.
    """

    arrays: list[Any]
    text: pointer[uint32_t]
    text_length: intp_t
    lengths: pointer[uint32_t]  # of each symbol, in letters
    symbol_count: intp_t
    pool: pointer[uint32_t]  # the pairs' lists of places; item 0 takes those of pairs not kept
    pool_size: int64_t
    buckets: pointer[Bucket]  # by neighbour
    neighbours: pointer[uint32_t]  # those whose buckets are in use
    occurrences: Buffer
    queue: Queue
    longest: int64_t
    chosen: Pair

    def __init__(self, text: Any, alphabet: int, symbols: int, longest: int) -> None:
        self.longest = min(longest, len(text))
        self.arrays = [text]
        self.text = cast(pointer[uint32_t], address_of(text))
        self.text_length = len(text)
        self.symbol_count = alphabet
        self.lengths = self.hold(np.ones(symbols, np.uint32))
        # A merge's pairs to the right take over its list, so each join adds one place at most.
        self.pool = self.hold(np.zeros(2 * len(text) + PREFETCH_DISTANCE, np.uint32))
        self.neighbours = self.hold(np.empty(symbols + 1, np.uint32))
        buckets = np.zeros(symbols * sizeof(Bucket), np.uint8)
        self.buckets = cast(pointer[Bucket], self.hold(buckets))
        self.occurrences = Buffer(np.uint64)
        self.queue = Queue(1)

    @cython.cfunc
    def hold(self, array: Any) -> pointer[uint32_t]:
        self.arrays.append(array)
        return cast(pointer[uint32_t], address_of(array))

    def gather(self, floor: int64_t) -> None:
        """Queue every pair afresh. From now on, one with a count below `floor` is ignored."""
        self.queue = Queue(floor)
        self.pool_size = 1
        ends: int64_t[::1] = self.sort_by_symbol()
        symbol: intp_t
        index: intp_t
        for symbol in range(SEPARATOR + 1, self.symbol_count):
            places = self.pool + ends[symbol - 1]
            size: intp_t = ends[symbol] - ends[symbol - 1]
            after = self.text + self.lengths[symbol]
            occurrences = cast(pointer[Occurrence], self.occurrences.reserve(size))
            for index in range(size):
                prefetch(after + places[index + PREFETCH_DISTANCE])
                occurrences[index] = Occurrence(places[index], after[places[index]])
            self.pool_size = self.list_pairs(symbol, occurrences, size, False, self.pool_size)

    @cython.cfunc
    def sort_by_symbol(self) -> Any:
        """Fill the pool with each symbol's positions in turn, and return where each list ends."""
        sizes = np.zeros(self.symbol_count, np.int64)
        cursors: int64_t[::1] = sizes
        position: intp_t = 0
        merged: bint = self.lengths[self.symbol_count - 1] > 1
        symbol: uint32_t
        while position < self.text_length:
            symbol = self.text[position] >> WEIGHT_BITS
            cursors[symbol] += 1
            position += self.lengths[symbol] if merged else 1
        ends = np.cumsum(sizes) - sizes
        cursors = ends
        position = 0
        while position < self.text_length:
            symbol = self.text[position] >> WEIGHT_BITS
            self.pool[cursors[symbol]] = position
            cursors[symbol] += 1
            position += self.lengths[symbol] if merged else 1
        return ends

    def choose(self) -> tuple[int, int] | None:
        """Take the best pair off the queue. It need not be merged."""
        while self.queue.heap.size or self.queue.bands:
            if not self.queue.heap.size:
                self.requeue(self.queue.bands.pop())
                continue
            self.chosen = self.queue.pop()
            queued = self.chosen.count
            self.fetch(address(self.chosen))
            self.recount(address(self.chosen))
            if self.chosen.count == queued:
                return self.chosen.symbols >> 32, cast(uint32_t, self.chosen.symbols)
            self.queue.push(self.chosen)
        return None

    @cython.cfunc
    @cython.exceptval(-1)
    def requeue(self, band: Buffer) -> int_t:
        """Count a band's pairs anew, fetching the lists and symbols of those that come next."""
        pairs = cast(pointer[Pair], band.data)
        last = band.size - 1
        index: intp_t
        for index in range(band.size):
            prefetch(self.pool + pairs[min(index + PREFETCH_DISTANCE, last)].start)
            self.fetch(pairs + min(index + PAIRS_AHEAD, last))
            self.recount(pairs + index)
            self.queue.push(pairs[index])
        return 0

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def fetch(self, pair: pointer[Pair]) -> void:
        index: intp_t
        for index in range(PREFETCH_DISTANCE):
            prefetch(self.text + self.pool[pair.start + min(index, pair.size - 1)])

    @cython.cfunc
    @cython.exceptval(check=False)
    def recount(self, pair: pointer[Pair]) -> void:
        """Drop the places where the pair no longer stands."""
        left: uint32_t = pair.symbols >> 32
        right = cast(uint32_t, pair.symbols)
        text = self.text
        after = text + self.lengths[left]
        places = self.pool + pair.start
        count: int64_t = 0
        kept: intp_t = 0
        index: intp_t
        for index in range(pair.size):
            prefetch(text + places[index + PREFETCH_DISTANCE])
            position = places[index]
            entry = text[position]
            following = after[position] >> WEIGHT_BITS
            stands: int64_t = (entry >> WEIGHT_BITS == left) & (following == right)
            count += _weight(entry) & -stands
            places[kept] = position
            kept += stands
        pair.count = count
        pair.size = kept

    def merge(self) -> int:
        """Make the pair just chosen the next symbol, and return its count."""
        pair: Pair = self.chosen
        new: uint32_t = self.symbol_count
        self.symbol_count += 1
        text = self.text
        lengths = self.lengths
        middle = lengths[pair.symbols >> 32]
        length = middle + lengths[cast(uint32_t, pair.symbols)]
        lengths[new] = length
        places = self.pool + pair.start
        before = cast(pointer[Occurrence], self.occurrences.reserve(2 * pair.size))
        after = before + pair.size
        size: intp_t = 0
        count: int64_t = 0
        last_end: uint32_t = 0
        index: intp_t
        for index in range(pair.size):
            prefetch(text + places[index + PREFETCH_DISTANCE])
            position = places[index]
            if position < last_end:  # the second pair of `aaa`
                continue
            entry = new << WEIGHT_BITS | text[position] & WEIGHT_MASK
            previous = text[position - 1]
            if position == last_end:  # `abab` makes one new pair, not two
                after[size - 1].neighbour = entry
                previous = SEPARATOR
            last_end = position + length
            text[position] = entry
            text[position + middle] = entry
            text[last_end - 1] = entry
            before[size] = Occurrence(position - lengths[previous >> WEIGHT_BITS], previous)
            after[size] = Occurrence(position, text[last_end])
            size += 1
            count += _weight(entry)
        self.list_pairs(new, after, size, False, pair.start)
        self.pool_size = self.list_pairs(new, before, size, True, self.pool_size)
        return count

    @cython.cfunc
    @cython.exceptval(-1)
    def list_pairs(
        self,
        symbol: uint64_t,
        occurrences: pointer[Occurrence],
        size: intp_t,
        on_left: bint,
        start: int64_t,
    ) -> int64_t:
        """Queue the pairs that `symbol` is in. Their lists run from `start` to the result."""
        buckets = self.buckets
        neighbours = self.neighbours
        pool = self.pool
        distinct: intp_t = 0
        index: intp_t
        bucket: pointer[Bucket]
        for index in range(size):
            entry = occurrences[index].neighbour
            bucket = buckets + (entry >> WEIGHT_BITS)
            neighbours[distinct] = entry >> WEIGHT_BITS
            distinct += bucket.size == 0
            bucket.size += 1
            bucket.count += _weight(entry)
        buckets[SEPARATOR].count = 0
        room = self.longest - self.lengths[symbol]
        for index in range(distinct):
            neighbour: uint64_t = neighbours[index]
            bucket = buckets + neighbour
            if bucket.count < self.queue.floor or self.lengths[neighbour] > room:
                bucket[0] = Bucket(0, 0, 0)
                continue
            symbols: uint64_t = neighbour << 32 | symbol if on_left else symbol << 32 | neighbour
            self.queue.push(Pair(bucket.count, symbols, start, bucket.size))
            bucket.count = start
            bucket.step = 1
            start += bucket.size
        for index in range(size):
            bucket = buckets + (occurrences[index].neighbour >> WEIGHT_BITS)
            pool[bucket.count] = occurrences[index].position
            bucket.count += bucket.step
        for index in range(distinct):
            buckets[neighbours[index]] = Bucket(0, 0, 0)
        return start


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _weight(entry: uint32_t) -> int64_t:
    return cast(int64_t, entry & 0xFF) << 8 * ((entry & WEIGHT_MASK) >> 8)
