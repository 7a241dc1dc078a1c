"""The word table's primitives in AVX-512, eight words at a time.

Gathers are slow on most processors, so there is none. Eight words nearly always lie within 128
bytes, which are loaded once; two permutations then pick out the halves of all their keys.
"""

import cython
from cython import cast, declare, p_void, pointer, void
from cython.cimports.lexmill.core._keys import SLOT_SHIFT, find_rare_homes, hash_seeds
from cython.cimports.lexmill.core.atomics import ACQUIRE, compiler_fence
from cython.cimports.lexmill.core.simd._primitives import simd
from cython.cimports.lexmill.core.simd.structs import RareWords
from cython.cimports.lexmill.core.simd.x86 import *
from cython.cimports.lexmill.core.structs import *
from cython.cimports.lexmill.core.typedefs import *

COUNTING = declare(int32_t[16], list(range(16)))
# Byte shuffles within each 64-bit number: to its first byte eight times, and to its reverse.
FIRST_BYTES = declare(uint8_t[64], [index & 8 for index in range(64)])
REVERSED = declare(uint8_t[64], [index & 15 ^ 7 for index in range(64)])
INTERLEAVED = declare(uint64_t[8], [0, 8, 1, 9, 2, 10, 3, 11])
BYTE_NUMBERS = declare(uint64_t, 0x0706050403020100)


def install() -> None:
    simd.find_homes = _find_homes
    simd.pack_payloads = _pack_payloads
    simd.read_homes = _read_homes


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
    shift = _mm512_set1_epi64(leading_zeros(slots.count - 1))
    first_slot = _mm512_set1_epi64(cast(intp_t, slots.first))
    first_bytes, reverse = _mm512_loadu_si512(FIRST_BYTES), _mm512_loadu_si512(REVERSED)
    first_four = _mm512_loadu_si512(INTERLEAVED)
    last_four = _mm512_add_epi64(first_four, _mm512_set1_epi64(4))
    low_numbers = _mm512_set1_epi64(BYTE_NUMBERS)
    high_numbers = _mm512_add_epi8(low_numbers, _mm512_set1_epi8(8))
    rare = declare(RareWords)
    rare_count: intp_t = 0
    word: intp_t
    index: intp_t
    for index in range(0, count, 8):
        wanted: uint8_t = _bzhi_u64(0xFF, min(count - index, 8))
        origin = starts[index]
        begins = _mm512_maskz_loadu_epi64(wanted, starts + index)
        sizes = _mm512_sub_epi64(_mm512_maskz_loadu_epi64(wanted, ends + index), begins)
        begins = _mm512_sub_epi64(begins, _mm512_set1_epi64(origin))
        front: m512
        back: m512
        if length - origin >= 128:
            front, back = _mm512_loadu_si512(data + origin), _mm512_loadu_si512(data + origin + 64)
        else:
            front = _mm512_maskz_loadu_epi8(_bzhi_u64(ALL_BITS, length - origin), data + origin)
            beyond = _bzhi_u64(ALL_BITS, max(length - origin - 64, 0))
            back = _mm512_maskz_loadu_epi8(beyond, data + origin + 64)

        sources, limits = (
            _mm512_shuffle_epi8(begins, first_bytes),
            _mm512_shuffle_epi8(sizes, first_bytes),
        )
        inside = _mm512_cmpgt_epu8_mask(limits, low_numbers)
        low = _mm512_maskz_permutex2var_epi8(
            inside, front, _mm512_add_epi8(sources, low_numbers), back
        )
        inside = _mm512_cmpgt_epu8_mask(limits, high_numbers)
        high = _mm512_maskz_permutex2var_epi8(
            inside, front, _mm512_add_epi8(sources, high_numbers), back
        )
        tags = _mm512_slli_epi64(_mm512_add_epi64(sizes, _mm512_set1_epi64(1)), TAG_SHIFT)
        high = _mm512_or_si512(high, tags)
        _mm512_storeu_si512(keys + index, _mm512_permutex2var_epi64(low, first_four, high))
        _mm512_storeu_si512(keys + index + 4, _mm512_permutex2var_epi64(low, last_four, high))

        mixed = _mm512_shuffle_epi8(_mm512_mullo_epi64(low, _mm512_set1_epi64(seeds.low)), reverse)
        mixed = _mm512_mullo_epi64(_mm512_xor_si512(mixed, high), _mm512_set1_epi64(seeds.high))
        places = _mm512_slli_epi64(_mm512_srlv_epi64(mixed, shift), SLOT_SHIFT)
        _mm512_storeu_si512(homes + index, _mm512_add_epi64(first_slot, places))
        # Some way behind, so as not to wait for the hashes.
        behind = homes + max(index - 24, 0)
        for word in range(8):
            prefetch(behind[word])

        too_long = _mm512_cmpgt_epu64_mask(sizes, _mm512_set1_epi64(KEY_BYTES))
        too_far = _mm512_cmpgt_epu64_mask(begins, _mm512_set1_epi64(128 - KEY_BYTES))
        rare_count += _list(rare + rare_count, (too_long | too_far) & wanted, index)
    for index in range(max(count - 24, 0) & ~7, count):
        prefetch(homes[index])
    if rare_count:
        find_rare_homes(data, length, starts, ends, rare, rare_count, slots, keys, homes)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _list(out: pointer[int_t], flags: uint8_t, first: intp_t) -> intp_t:
    """Write the numbers of those of eight words that are flagged, and count them."""
    numbers = _mm256_add_epi32(_mm256_loadu_si256(COUNTING), _mm256_set1_epi32(first))
    _mm256_storeu_si256(out, _mm256_maskz_compress_epi32(flags, numbers))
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
    """`_find_homes` has named a home for a multiple of eight."""
    listed: intp_t = 0
    index: intp_t
    for index in range(0, count, 8):
        halves = _read_four(keys + index, homes + index, payloads + index)
        halves |= _read_four(keys + index + 4, homes + index + 4, payloads + index + 4) << 8
        words = _pext_u64(halves | halves >> 1, 0x5555)
        listed += _list(displaced + listed, _bzhi_u64(words, min(count - index, 8)), index)
    return listed


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _read_four(
    keys: pointer[Key], homes: pointer[pointer[Slot]], out: pointer[Payload]
) -> uint32_t:
    """Returns a bit for each half of a key that differs."""
    slots = cast(pointer[pointer[Key]], homes)
    first, second, third, fourth = slots[0], slots[1], slots[2], slots[3]
    held = _load_four(first, second, third, fourth)
    # Another thread that fills a slot writes its key last, and these processors read one whole.
    compiler_fence(ACQUIRE)
    _mm512_storeu_si512(out, _load_four(first + 1, second + 1, third + 1, fourth + 1))
    return _mm512_cmpneq_epi64_mask(held, _mm512_loadu_si512(keys))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _load_four(first: p_void, second: p_void, third: p_void, fourth: p_void) -> m512:
    joined = _mm512_castsi128_si512(_mm_loadu_si128(first))
    joined = _mm512_inserti32x4(joined, _mm_loadu_si128(second), 1)
    joined = _mm512_inserti32x4(joined, _mm_loadu_si128(third), 2)
    return _mm512_inserti32x4(joined, _mm_loadu_si128(fourth), 3)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _pack_payloads(
    payloads: pointer[Payload], count: intp_t, out: pointer[uint32_t], written: pointer[intp_t]
) -> intp_t:
    numbers = _mm512_and_si512(_mm512_loadu_si512(COUNTING), _mm512_set1_epi32(3))
    size: intp_t = 0
    done: intp_t = 0
    while done + 8 <= count:
        first, second = _mm512_loadu_si512(payloads + done), _mm512_loadu_si512(payloads + done + 4)
        # Each count is set beside 0, 1, 2 and 3, so that one over 3 flags its own place.
        low = _mm512_cmpgt_epu32_mask(_mm512_shuffle_epi32(first, 0xFF), numbers)
        high = _mm512_cmpgt_epu32_mask(_mm512_shuffle_epi32(second, 0xFF), numbers)
        if (low | high) & 0x8888:
            break
        _mm512_storeu_si512(out + size, _mm512_maskz_compress_epi32(low, first))
        size += count_ones(low)
        _mm512_storeu_si512(out + size, _mm512_maskz_compress_epi32(high, second))
        size += count_ones(high)
        done += 8
    written[0] = size
    return done
