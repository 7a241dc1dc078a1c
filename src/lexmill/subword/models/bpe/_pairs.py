"""BPE's merges, and the loop that applies them to many short words at once. Plainly, it is:

    while mergeable := [(ranks[p], i) for i, p in enumerate(pairwise(symbols)) if p in ranks]:
        rank, i = min(mergeable)
        symbols[i : i + 2] = [results[rank]]

For one word that is a chain of cache misses and unpredictable branches. So each word gets a `Lane`,
and all the lanes take each step together, without a branch, so that their loads overlap. No symbol
moves: a merge clears the right one's bit in `alive`. Each place has a key, with its pair's rank in
the high bits and the place in the low, so the least key is the next merge, the leftmost of equals.

With the ranks `l o` 0, `e r` 1 and `lo w` 2, here are each symbol of "lower" and its key's rank:

    place    1      2      3      4      5
             l:0    o      w      e:1    r       the least is rank 0, at place 1
             lo:2   .      w      e:1    r       rank 1, at place 4
             lo:2   .      w      er     .       rank 2, at place 1
             low    .      .      er     .       no rank is left, so the lane drops out

In each round `_choose` finds the least keys, and `_merge_chosen` merges. Only the two pairs around
the new symbol change. `_ask` lists them, and `_answer` looks them up once every lane has asked.
Lanes are grouped by width, so a short word scans few keys.
"""

import cython
import numpy as np
from cython import address, cast, declare, pointer, void
from cython.cimports.lexmill.core._pair_table import PairTable
from cython.cimports.lexmill.core.simd._primitives import simd
from cython.cimports.lexmill.core.structs import MOST_PAIRS
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.subword.models.bpe.structs import *
from cython.cimports.lexmill.subword.structs import *

from lexmill.core.errors import InputError


class Merges:
    """Which pairs of symbols merge, how early, and into what. Lower ranks go first."""

    def __init__(self, pair_count: int, rank_count: int) -> None:
        if rank_count >= NO_RANK:
            raise InputError(f"the model has {NO_RANK:,} merges or more; use a smaller one")
        self.results = np.zeros(rank_count, np.uint32)
        self.ranks = PairTable(pair_count)
        self.tied_results = PairTable(0)

    def add(self, left: uint32_t, right: uint32_t, rank: uint32_t, result: uint32_t) -> int_t:
        """Add a merge, in the place of any earlier one of the same pair."""
        if max(left, right, result) >= NO_SYMBOL or rank >= self.results.shape[0]:
            raise InputError("a merge names an id or a rank that is out of range")
        self.ranks.insert(_pair(left, right), rank)
        if self.results[rank] == TIED:
            self.tied_results.insert(_pair(left, right), result)
        else:
            self.results[rank] = result
        return 0

    def tie(self, rank: intp_t) -> None:
        """Say, before they are added, that merges with different results share this rank."""
        if 0 <= rank < self.results.shape[0]:
            self.results[rank] = TIED

    def rank(self, left: uint32_t, right: uint32_t) -> uint32_t:
        return self.ranks.find(_pair(left, right))

    def result(self, left: uint32_t, right: uint32_t, rank: uint32_t) -> uint32_t:
        if self.results[rank] == TIED:
            return self.tied_results.find(_pair(left, right))
        return self.results[rank]

    def merge_lanes(self, lanes: pointer[Lane], count: intp_t) -> void:
        """Merge up to LANE_COUNT words, whose `symbols` and `count` are set, as far as they go."""
        active = declare(ActiveByWidth)
        queries = declare(Queries)
        asked: intp_t = 0
        index: intp_t
        width: intp_t
        for width in range(WIDTHS):
            active[width].count = 0
        for index in range(count):
            lane = lanes + index
            asked = _begin(lane, address(queries), asked)
            if asked > MOST_PAIRS - LANE_PLACES:
                _answer(self, address(queries), asked)
                asked = 0
            own = active + min(lane.count // NARROW_PLACES, WIDTHS - 1)
            own.lanes[own.count] = lane
            own.count += 1
        while active[0].count + active[1].count + active[2].count:
            _answer(self, address(queries), asked)
            asked = 0
            for width in range(WIDTHS):
                if active[width].count:
                    _choose(active + width, NARROW_PLACES << width)
                if active[width].count:
                    asked = _merge_chosen(self, active + width, address(queries), asked)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _begin(lane: pointer[Lane], queries: pointer[Queries], asked: intp_t) -> intp_t:
    """Ask for the rank of each pair. Like the functions below, it returns the new `asked`."""
    count: intp_t = lane.count
    lane.symbols[0] = NO_SYMBOL
    lane.symbols[count + 1] = NO_SYMBOL
    lane.alive = (cast(uint64_t, 4) << count) - 1
    lane.keys[0] = NO_KEY
    place: intp_t
    if count < 2 * NARROW_PLACES:
        for place in range(NARROW_PLACES):
            lane.keys[count + place] = NO_KEY
    else:
        for place in range(count, LANE_PLACES):
            lane.keys[place] = NO_KEY
    for place in range(1, 0 if lane.keyed else count):
        _ask(lane, place, _pair(lane.symbols[place], lane.symbols[place + 1]), queries, asked)
        asked += 1
    return asked


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _choose(active: pointer[Active], places: intp_t) -> void:
    """Find each lane's least key, and drop the lanes that have no merge left."""
    count = active.count
    simd.find_least(cast(pointer[pointer[uint32_t]], active.lanes), count, places, active.least)
    unfinished: intp_t = 0
    index: intp_t
    for index in range(count):
        least = active.least[index]
        active.lanes[unfinished] = active.lanes[index]
        active.least[unfinished] = least
        unfinished += least < NO_KEY
    active.count = unfinished


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _merge_chosen(
    merges: Merges, active: pointer[Active], queries: pointer[Queries], asked: intp_t
) -> intp_t:
    """Make one merge in each lane, and ask about the new pairs. At an edge there is none."""
    results = address(merges.results[0])
    count = active.count
    index: intp_t
    for index in range(count):
        prefetch(results + (active.least[index] >> PLACE_BITS & NO_RANK))
    for index in range(count):
        lane = active.lanes[index]
        place: uint64_t = active.least[index] & (LANE_PLACES - 1)
        bit = cast(uint64_t, 1) << place
        above = lane.alive & -2 * bit
        absorbed: uint64_t = trailing_zeros(above)
        after: uint64_t = trailing_zeros(above & (above - 1))
        before: uint64_t = 63 - leading_zeros(lane.alive & (bit - 1))
        merged = results[active.least[index] >> PLACE_BITS & NO_RANK]
        if merged == TIED:
            merged = merges.tied_results.find(_pair(lane.symbols[place], lane.symbols[absorbed]))
        lane.alive ^= above & -above
        lane.symbols[place] = merged
        lane.keys[absorbed] = NO_KEY
        left, right = lane.symbols[before], lane.symbols[after]
        _ask(lane, before, _pair(left, merged), queries, asked)
        asked += left < NO_SYMBOL
        _ask(lane, place, _pair(merged, right), queries, asked)
        asked += right < NO_SYMBOL
    return asked


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _ask(
    lane: pointer[Lane], place: uint64_t, pair: uint64_t, queries: pointer[Queries], number: intp_t
) -> void:
    lane.keys[place] = NO_KEY | place
    queries.pairs[number] = pair
    queries.keys[number] = lane.keys + place


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _answer(merges: Merges, queries: pointer[Queries], count: intp_t) -> void:
    simd.find_pairs(address(merges.ranks.slots), queries.pairs, count, queries.ranks)
    index: intp_t
    for index in range(count):
        queries.keys[index][0] -= NO_RANK - queries.ranks[index] << PLACE_BITS


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _pair(left: uint64_t, right: uint64_t) -> uint64_t:
    return left << ID_BITS | right
