"""BPE for a word of any length, by a tournament tree, in O(n log n)."""

import cython
from cython import address, cast, declare, pointer, void
from cython.cimports.lexmill.core._signals import check_signals
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.subword.models.bpe._pairs import Merges
from cython.cimports.lexmill.subword.models.bpe.structs import NO_RANK

WORK_OF_A_MERGE = declare(int_t, 16)


def merge_long(
    merges: Merges,
    symbols: pointer[uint32_t],
    count: intp_t,
    sizes: pointer[uint32_t],
    tree: pointer[uint64_t],
) -> int_t:
    """Merge in place. A token then stands at its first place, and covers `sizes` of that place.

    Its size is also kept at its last place, which is how the next token finds it. `tree`, of
    2 * count keys, is a tournament: each leaf is a rank above a place, and node 1 is the least.
    """
    place: intp_t
    for place in range(count):
        sizes[place] = 1
        tree[count + place] = _key(merges, symbols, place, place + 1, count)
    for place in range(count - 1, 0, -1):
        tree[place] = min(tree[2 * place], tree[2 * place + 1])
    work_done: intp_t = 0
    while tree[1] >> 32 != NO_RANK:
        place = cast(uint32_t, tree[1])
        absorbed = place + sizes[place]
        following = absorbed + sizes[absorbed]
        symbols[place] = merges.result(symbols[place], symbols[absorbed], tree[1] >> 32)
        sizes[place] = following - place
        sizes[following - 1] = following - place
        own = _key(merges, symbols, place, following, count)
        if place > 0:
            preceding = place - sizes[place - 1]
            _replay(tree, count + preceding, _key(merges, symbols, preceding, place, count))
        _replay(tree, count + absorbed, _key(merges, symbols, absorbed, count, count))
        _replay(tree, count + place, own)
        check_signals(address(work_done), WORK_OF_A_MERGE)
    return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _key(
    merges: Merges, symbols: pointer[uint32_t], left: intp_t, right: intp_t, count: intp_t
) -> uint64_t:
    rank: uint64_t = merges.rank(symbols[left], symbols[right]) if right < count else NO_RANK
    return rank << 32 | left


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _replay(tree: pointer[uint64_t], node: intp_t, key: uint64_t) -> void:
    tree[node] = key
    while node > 1:
        key = min(key, tree[node ^ 1])
        node >>= 1
        tree[node] = key
