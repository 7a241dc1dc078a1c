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

In each round `_choose` finds the least keys, by SIMD, and `_merge_chosen` merges. Only the two
pairs around the new symbol change. `_ask` prefetches their slots in the hash table, and `_answer`
reads them once every lane has asked. Lanes are grouped by width, so a short word scans few keys.
"""

import cython
import numpy as np
from cython import address, bint, cast, declare, pointer, void
from cython.cimports.lexmill.core.structs import GOLDEN_RATIO
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.subword.models.bpe.structs import *
from cython.cimports.lexmill.subword.structs import *

from lexmill.core.errors import InputError
from lexmill.core.huge_pages import on_huge_pages

VACANT = declare(uint64_t, 0xFFFFFFFFFFFFFFFF)
FACTOR = declare(uint64_t, GOLDEN_RATIO)
SLOTS_PER_PAIR = declare(float64_t, 2.3)
MOST_EVICTIONS = declare(int_t, 500)


class Merges:
    """Which pairs of symbols merge, how early, and into what. Lower ranks go first."""

    def __init__(self, pair_count: int, rank_count: int) -> None:
        if rank_count >= NO_RANK:
            raise InputError(f"the model has {NO_RANK:,} merges or more; use a smaller one")
        results: uint32_t[::1] = np.zeros(rank_count + 1, np.uint32)
        self.results = address(results[0])
        self.rank_count = rank_count
        self.arrays = [results]
        _allocate(self, address(self.ranks), int(pair_count * SLOTS_PER_PAIR))
        _allocate(self, address(self.tied_results), 0)

    def add(self, left: uint32_t, right: uint32_t, rank: uint32_t, result: uint32_t) -> int_t:
        """Add a merge, in the place of any earlier one of the same pair."""
        if max(left, right, result) >= NO_SYMBOL or rank >= self.rank_count:
            raise InputError("a merge names an id or a rank that is out of range")
        _insert(self, address(self.ranks), _pair(left, right) | rank)
        if self.results[rank] == TIED:
            _insert(self, address(self.tied_results), _pair(left, right) | result)
        else:
            self.results[rank] = result
        return 0

    def tie(self, rank: intp_t) -> None:
        """Say, before they are added, that merges with different results share this rank."""
        if 0 <= rank < self.rank_count:
            self.results[rank] = TIED

    def rank(self, left: uint32_t, right: uint32_t) -> uint32_t:
        return _find(address(self.ranks), left, right)

    def result(self, left: uint32_t, right: uint32_t, rank: uint32_t) -> uint32_t:
        if self.results[rank] == TIED:
            return _find(address(self.tied_results), left, right)
        return self.results[rank]

    def merge_lanes(self, lanes: pointer[Lane], count: intp_t) -> void:
        """Merge up to LANE_COUNT words, whose `symbols` and `count` are set, as far as they go."""
        narrow = declare(LaneList)
        middling = declare(LaneList)
        wide = declare(LaneList)
        queries = declare(Queries)
        table: PairTable = self.ranks
        narrow_count: intp_t = 0
        middling_count: intp_t = 0
        wide_count: intp_t = 0
        asked: intp_t = 0
        index: intp_t
        for index in range(count):
            lane = lanes + index
            asked += _begin(address(table), lane, queries + asked)
            if asked > MOST_QUERIES:
                _answer(table.entries, queries, asked)
                asked = 0
            narrow[narrow_count] = lane
            middling[middling_count] = lane
            wide[wide_count] = lane
            narrow_count += lane.count < NARROW_PLACES
            middling_count += (lane.count >= NARROW_PLACES) & (lane.count < 2 * NARROW_PLACES)
            wide_count += lane.count >= 2 * NARROW_PLACES
        while narrow_count + middling_count + wide_count:
            _answer(table.entries, queries, asked)
            narrow_count = _choose(self.results, narrow, narrow_count, NARROW_PLACES)
            middling_count = _choose(self.results, middling, middling_count, 2 * NARROW_PLACES)
            wide_count = _choose(self.results, wide, wide_count, LANE_PLACES)
            asked = _merge_chosen(self, narrow, narrow_count, queries)
            asked += _merge_chosen(self, middling, middling_count, queries + asked)
            asked += _merge_chosen(self, wide, wide_count, queries + asked)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _begin(table: pointer[PairTable], lane: pointer[Lane], queries: pointer[Query]) -> intp_t:
    """Ask for the rank of each pair, and return the number of queries."""
    count: intp_t = lane.count
    lane.symbols[0] = NO_SYMBOL
    lane.symbols[count + 1] = NO_SYMBOL
    lane.alive = (cast(uint64_t, 4) << count) - 1
    lane.keys[0] = NO_KEY
    place: intp_t
    for place in range(KEY_PADDING):
        lane.keys[count + place] = NO_KEY
    if lane.keyed:
        return 0
    for place in range(1, count):
        _ask(table, lane, place, lane.symbols[place], lane.symbols[place + 1], queries + place - 1)
    return max(count - 1, 0)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _choose(
    results: pointer[uint32_t], active: pointer[pointer[Lane]], count: intp_t, places: intp_t
) -> intp_t:
    """Find each lane's `best` merge. Drop the lanes that have none, and count the others."""
    index: intp_t
    for index in range(count):
        _find_least(active[index], places)
    unfinished: intp_t = 0
    for index in range(count):
        lane = active[index]
        least = cast(pointer[uint32_t], lane.least)
        best = min(min(least[0], least[1]), min(least[2], least[3]))
        prefetch(results + (best >> PLACE_BITS & NO_RANK))
        lane.best = best
        active[unfinished] = lane
        unfinished += best < NO_KEY
    return unfinished


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _find_least(lane: pointer[Lane], places: intp_t) -> void:
    """The least key in each of four columns, in a form that compiles to SIMD."""
    keys = cast(pointer[float32_t], lane.keys)
    least = declare(float32_t[4])
    column: intp_t
    row: intp_t
    for column in range(4):
        value = keys[column]
        for row in range(4, places, 4):
            value = value if value < keys[row + column] else keys[row + column]
        least[column] = value
    for column in range(4):
        lane.least[column] = least[column]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _merge_chosen(
    merges: Merges, active: pointer[pointer[Lane]], count: intp_t, queries: pointer[Query]
) -> intp_t:
    """Make one merge in each lane, and ask about the two new pairs; return the queries' number."""
    table: PairTable = merges.ranks
    results = merges.results
    index: intp_t
    for index in range(count):
        lane = active[index]
        place: uint64_t = lane.best & (LANE_PLACES - 1)
        bit = cast(uint64_t, 1) << place
        above = lane.alive & -2 * bit
        absorbed: uint64_t = trailing_zeros(above)
        after: uint64_t = trailing_zeros(above & (above - 1))
        before: uint64_t = 63 - leading_zeros(lane.alive & (bit - 1))
        merged = results[lane.best >> PLACE_BITS & NO_RANK]
        if merged == TIED:
            tied = address(merges.tied_results)
            merged = _find(tied, lane.symbols[place], lane.symbols[absorbed])
        lane.alive ^= above & -above
        lane.symbols[place] = merged
        lane.keys[absorbed] = NO_KEY
        _ask(address(table), lane, before, lane.symbols[before], merged, queries)
        _ask(address(table), lane, place, merged, lane.symbols[after], queries + 1)
        queries += 2
    return 2 * count


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _ask(
    table: pointer[PairTable],
    lane: pointer[Lane],
    place: uint64_t,
    left: uint32_t,
    right: uint32_t,
    query: pointer[Query],
) -> void:
    pair = _pair(left, right)
    first = _slot(table, pair, False)
    second = _slot(table, pair, True)
    prefetch(table.entries + first)
    prefetch(table.entries + second)
    lane.keys[place] = KEY_BIAS | place
    query.pair = pair
    query.key = lane.keys + place
    query.slots[0] = first
    query.slots[1] = second


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _answer(entries: pointer[uint64_t], queries: pointer[Query], count: intp_t) -> void:
    index: intp_t
    for index in range(count):
        query = queries + index
        rank = _value(entries[query.slots[0]], entries[query.slots[1]], query.pair)
        query.key[0] |= rank << PLACE_BITS


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _value(first: uint64_t, second: uint64_t, pair: uint64_t) -> uint32_t:
    """The pair's value in either entry, or NO_RANK: only its own leaves so little after an XOR."""
    absent: uint64_t = NO_RANK
    return min(first ^ pair, second ^ pair, absent)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _pair(left: uint64_t, right: uint64_t) -> uint64_t:
    return (left << ID_BITS | right) << RANK_BITS


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _slot(table: pointer[PairTable], pair: uint64_t, second: bint) -> uint64_t:
    """One product gives both: every bit of a pair has a say in the top of either window."""
    mixed = (pair >> RANK_BITS) * table.factor
    window: uint64_t = cast(uint32_t, mixed >> (SECOND_WINDOW if second else 32))
    return window * table.size >> 32


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _find(table: pointer[PairTable], left: uint32_t, right: uint32_t) -> uint32_t:
    pair = _pair(left, right)
    first = table.entries[_slot(table, pair, False)]
    return _value(first, table.entries[_slot(table, pair, True)], pair)


@cython.cfunc
def _allocate(merges: Merges, table: pointer[PairTable], size: int) -> int_t:
    entries: uint64_t[::1] = on_huge_pages(size + 16, np.uint64)
    entries[:] = VACANT
    merges.arrays.append(entries)
    table.entries = address(entries[0])
    table.size = len(entries)
    table.factor = (table.factor + 1) * FACTOR | 1
    return 0


@cython.cfunc
def _insert(merges: Merges, table: pointer[PairTable], entry: uint64_t) -> int_t:
    slot = _slot(table, entry, True)
    if (table.entries[slot] ^ entry) >> RANK_BITS == 0:
        table.entries[slot] = entry
        return 0
    slot = _slot(table, entry, False)
    for _ in range(MOST_EVICTIONS):
        evicted = table.entries[slot]
        table.entries[slot] = entry
        if evicted == VACANT or (evicted ^ entry) >> RANK_BITS == 0:
            return 0
        entry = evicted
        slot ^= _slot(table, entry, False) ^ _slot(table, entry, True)
    old: PairTable = table[0]
    _allocate(merges, table, old.size + old.size // 8)
    for slot in range(old.size):
        if old.entries[slot] != VACANT:
            _insert(merges, table, old.entries[slot])
    return _insert(merges, table, entry)
