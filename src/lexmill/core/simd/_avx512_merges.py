"""The two steps of BPE's merge loop that AVX-512 does for several words at once."""

import cython
from cython import declare, pointer, void
from cython.cimports.lexmill.core.simd._primitives import simd
from cython.cimports.lexmill.core.simd.structs import PairPlaces
from cython.cimports.lexmill.core.simd.x86 import *
from cython.cimports.lexmill.core.structs import NO_VALUE, SECOND_WINDOW, VALUE_BITS, PairSlots
from cython.cimports.lexmill.core.typedefs import *


def install() -> None:
    simd.find_pairs = _find_pairs
    simd.find_least = _find_least


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _find_pairs(
    slots: pointer[PairSlots], pairs: pointer[uint64_t], count: intp_t, values: pointer[uint32_t]
) -> void:
    """Prefetching keeps more cache misses in flight than gathers do by themselves."""
    factor, size = _mm512_set1_epi64(slots.factor), _mm512_set1_epi64(slots.size)
    entries = slots.entries
    places = declare(PairPlaces)
    index: intp_t
    for index in range(0, count, 8):
        own = _mm512_maskz_loadu_epi64(_bzhi_u64(0xFF, min(count - index, 8)), pairs + index)
        mixed = _mm512_mullo_epi64(own, factor)
        first = _mm512_srli_epi64(_mm512_mul_epu32(_mm512_srli_epi64(mixed, 32), size), 32)
        second = _mm512_mul_epu32(_mm512_srli_epi64(mixed, SECOND_WINDOW), size)
        _mm512_storeu_si512(places + 2 * index, _mm512_mask_blend_epi32(0xAAAA, first, second))
    for index in range(count):
        prefetch(entries + places[2 * index])
        prefetch(entries + places[2 * index + 1])
    for index in range(0, count, 8):
        both = _mm512_loadu_si512(places + 2 * index)
        own = _mm512_slli_epi64(_mm512_loadu_si512(pairs + index), VALUE_BITS)
        first = _mm512_i64gather_epi64(_mm512_maskz_mov_epi32(0x5555, both), entries, 8)
        second = _mm512_i64gather_epi64(_mm512_srli_epi64(both, 32), entries, 8)
        found = _mm512_min_epu64(_mm512_xor_si512(first, own), _mm512_xor_si512(second, own))
        found = _mm512_min_epu64(found, _mm512_set1_epi64(NO_VALUE))
        _mm256_storeu_si256(values + index, _mm512_cvtepi64_epi32(found))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _find_least(
    rows: pointer[pointer[uint32_t]], count: intp_t, width: intp_t, least: pointer[uint32_t]
) -> void:
    """Four rows are folded into one register, which then has a column for each."""
    index: intp_t
    for index in range(max(count, 1), count + 3 & ~3):
        rows[index] = rows[0]
    for index in range(0, count, 4):
        first, second = _fold(rows[index], width), _fold(rows[index + 1], width)
        third, fourth = _fold(rows[index + 2], width), _fold(rows[index + 3], width)
        low = _mm512_min_epu32(
            _mm512_unpacklo_epi32(first, second), _mm512_unpackhi_epi32(first, second)
        )
        high = _mm512_min_epu32(
            _mm512_unpacklo_epi32(third, fourth), _mm512_unpackhi_epi32(third, fourth)
        )
        fours = _mm512_min_epu32(_mm512_unpacklo_epi64(low, high), _mm512_unpackhi_epi64(low, high))
        twos = _mm256_min_epu32(_mm512_castsi512_si256(fours), _mm512_extracti64x4_epi64(fours, 1))
        ones = _mm_min_epu32(_mm256_castsi256_si128(twos), _mm256_extracti128_si256(twos, 1))
        _mm_storeu_si128(least + index, ones)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _fold(row: pointer[uint32_t], width: intp_t) -> m512:
    least = _mm512_loadu_si512(row)
    if width > 16:
        least = _mm512_min_epu32(least, _mm512_loadu_si512(row + 16))
    if width > 32:
        least = _mm512_min_epu32(least, _mm512_loadu_si512(row + 32))
        least = _mm512_min_epu32(least, _mm512_loadu_si512(row + 48))
    return least
