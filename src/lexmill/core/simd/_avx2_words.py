"""The primitives of the word table and of BPE in AVX2, four words at a time."""

import cython
from cython import cast, declare, p_void, pointer, sizeof, void
from cython.cimports.lexmill.core._keys import SLOT_SHIFT, find_rare_homes, hash_seeds
from cython.cimports.lexmill.core.atomics import ACQUIRE, compiler_fence
from cython.cimports.lexmill.core.simd._primitives import simd
from cython.cimports.lexmill.core.simd.structs import RareWords
from cython.cimports.lexmill.core.simd.x86 import *
from cython.cimports.lexmill.core.structs import *
from cython.cimports.lexmill.core.typedefs import *

REVERSED = declare(uint8_t[32], [index & 15 ^ 7 for index in range(32)])  # each 64-bit number
# For each four flags, the positions of those that are set.
SET_FLAGS = declare(
    int32_t[64],
    [
        ([at for at in range(4) if flags >> at & 1] + [0] * 4)[place]
        for flags in range(16)
        for place in range(4)
    ],
)


def install() -> None:
    simd.find_homes = _find_homes
    simd.read_homes = _read_homes
    simd.find_least = _find_least


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _find_homes(
    data: bytes_t,
    length: intp_t,
    starts: pointer[int64_t],
    ends: pointer[int64_t],
    count: intp_t,
    slots: SlotArray,
    keys: pointer[Key],
    homes: pointer[p_void],
) -> void:
    seeds = hash_seeds()
    shift = _mm256_set1_epi64x(leading_zeros(slots.count - 1))
    last_whole = _mm256_set1_epi64x(length - cast(intp_t, sizeof(Key)))
    ones = _mm256_set1_epi8(-1)
    rare = declare(RareWords)
    rare_count: intp_t = 0
    word: intp_t
    index: intp_t = 0
    while index + 4 <= count:
        own = starts + index
        begins = _mm256_loadu_si256(own)
        if _mm256_movemask_epi8(_mm256_cmpgt_epi64(begins, last_whole)):
            break
        sizes = _mm256_sub_epi64(_mm256_loadu_si256(ends + index), begins)
        even, odd = _load_two(data + own[0], data + own[2]), _load_two(data + own[1], data + own[3])
        bits = _mm256_slli_epi64(sizes, 3)
        low = _mm256_andnot_si256(_mm256_sllv_epi64(ones, bits), _mm256_unpacklo_epi64(even, odd))
        bits = _mm256_subs_epu16(bits, _mm256_set1_epi64x(64))
        high = _mm256_andnot_si256(_mm256_sllv_epi64(ones, bits), _mm256_unpackhi_epi64(even, odd))
        high = _mm256_or_si256(high, _mm256_slli_epi64(_mm256_sub_epi64(sizes, ones), TAG_SHIFT))
        even, odd = _mm256_unpacklo_epi64(low, high), _mm256_unpackhi_epi64(low, high)
        _mm256_storeu_si256(keys + index, _mm256_permute2x128_si256(even, odd, 0x20))
        _mm256_storeu_si256(keys + index + 2, _mm256_permute2x128_si256(even, odd, 0x31))

        mixed = _mm256_shuffle_epi8(_multiply(low, seeds.low), _mm256_loadu_si256(REVERSED))
        mixed = _multiply(_mm256_xor_si256(mixed, high), seeds.high)
        places = _mm256_slli_epi64(_mm256_srlv_epi64(mixed, shift), SLOT_SHIFT)
        _mm256_storeu_si256(
            homes + index, _mm256_add_epi64(places, _mm256_set1_epi64x(cast(intp_t, slots.first)))
        )
        # Some way behind, so as not to wait for the hashes.
        behind = homes + max(index - 16, 0)
        for word in range(4):
            prefetch(behind[word])
        too_long = _mm256_cmpgt_epi64(sizes, _mm256_set1_epi64x(KEY_BYTES))
        rare_count += _list(
            rare + rare_count, _mm256_movemask_pd(_mm256_castsi256_pd(too_long)), index
        )
        index += 4
    for word in range(max(index - 16, 0), index):
        prefetch(homes[word])
    for word in range(index, count):
        rare[rare_count] = word
        rare_count += 1
    find_rare_homes(data, length, starts, ends, rare, rare_count, slots, keys, homes)
    for word in range(count, count + 3 & ~3):
        homes[word] = slots.first


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _multiply(numbers: m256, factor: uint64_t) -> m256:
    """The low 64 bits of each product, from those of 32-bit halves."""
    low, high = _mm256_set1_epi64x(factor), _mm256_set1_epi64x(factor >> 32)
    cross = _mm256_add_epi64(
        _mm256_mul_epu32(numbers, high), _mm256_mul_epu32(_mm256_srli_epi64(numbers, 32), low)
    )
    return _mm256_add_epi64(_mm256_mul_epu32(numbers, low), _mm256_slli_epi64(cross, 32))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _load_two(first: cython.p_const_void, second: cython.p_const_void) -> m256:
    joined = _mm256_castsi128_si256(_mm_loadu_si128(first))
    return _mm256_inserti128_si256(joined, _mm_loadu_si128(second), 1)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _list(out: pointer[int_t], flags: uint32_t, first: intp_t) -> intp_t:
    """Write the numbers of those of four words that are flagged, and count them."""
    _mm_storeu_si128(
        out, _mm_add_epi32(_mm_loadu_si128(SET_FLAGS + 4 * flags), _mm_set1_epi32(first))
    )
    return count_ones(flags)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _read_homes(
    keys: pointer[Key],
    homes: pointer[pointer[Slot]],
    count: intp_t,
    payloads: pointer[Payload],
    displaced: pointer[int_t],
) -> intp_t:
    """`_find_homes` has named a home for a multiple of four."""
    listed: intp_t = 0
    index: intp_t
    for index in range(0, count, 4):
        slots = cast(pointer[pointer[Key]], homes + index)
        first, second, third, fourth = slots[0], slots[1], slots[2], slots[3]
        front = _mm256_cmpeq_epi64(_load_two(first, second), _mm256_loadu_si256(keys + index))
        back = _mm256_cmpeq_epi64(_load_two(third, fourth), _mm256_loadu_si256(keys + index + 2))
        # Another thread that fills a slot writes its key last, and these processors read one whole.
        compiler_fence(ACQUIRE)
        _mm256_storeu_si256(payloads + index, _load_two(first + 1, second + 1))
        _mm256_storeu_si256(payloads + index + 2, _load_two(third + 1, fourth + 1))
        equal = _mm256_and_si256(
            _mm256_unpacklo_epi64(front, back), _mm256_unpackhi_epi64(front, back)
        )
        words = _mm256_movemask_pd(_mm256_castsi256_pd(_mm256_permute4x64_epi64(equal, 0b11011000)))
        listed += _list(displaced + listed, _bzhi_u64(~words, min(count - index, 4)), index)
    return listed


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _find_least(
    rows: pointer[pointer[uint32_t]], count: intp_t, width: intp_t, least: pointer[uint32_t]
) -> void:
    index: intp_t
    first: intp_t
    for index in range(count):
        row = rows[index]
        eight = _mm256_min_epu32(_mm256_loadu_si256(row), _mm256_loadu_si256(row + 8))
        for first in range(16, width, 16):
            more = _mm256_min_epu32(
                _mm256_loadu_si256(row + first), _mm256_loadu_si256(row + first + 8)
            )
            eight = _mm256_min_epu32(eight, more)
        four = _mm_min_epu32(_mm256_castsi256_si128(eight), _mm256_extracti128_si256(eight, 1))
        two = _mm_min_epu32(four, _mm_shuffle_epi32(four, 0b1110))
        least[index] = _mm_cvtsi128_si32(_mm_min_epu32(two, _mm_shuffle_epi32(two, 0b01)))
