"""The scanner's primitives in AVX-512, 32 units at a time."""

import cython
from cython import cast, declare, pointer, void
from cython.cimports.lexmill.core.simd import _portable as portable
from cython.cimports.lexmill.core.simd._primitives import simd
from cython.cimports.lexmill.core.simd.structs import *
from cython.cimports.lexmill.core.simd.x86 import *
from cython.cimports.lexmill.core.typedefs import *

COUNTING = declare(uint16_t[32], list(range(32)))


def install() -> None:
    simd.classify_ascii = _classify_ascii
    simd.pair_columns = _pair_columns
    simd.take_advances = _take_advances
    simd.write_spans = _write_spans


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _classify_ascii(
    units: cython.p_const_void,
    width: int_t,
    count: intp_t,
    classes: uint16s_t,
    columns: pointer[uint16_t],
) -> intp_t:
    """The classes of ASCII fill four registers, and a permutation looks up in two of them."""
    first, second = _mm512_loadu_si512(classes), _mm512_loadu_si512(classes + 32)
    third, fourth = _mm512_loadu_si512(classes + 64), _mm512_loadu_si512(classes + 96)
    done: intp_t
    for done in range(0, count, 32):
        wanted: uint32_t = _bzhi_u64(0xFFFFFFFF, min(count - done, 32))
        points = _load_as_uint16s(cast(bytes_t, units) + done * width, width, wanted)
        if _mm512_cmpgt_epu16_mask(points, _mm512_set1_epi16(0x7F)):
            return done
        found = _mm512_mask_blend_epi16(
            _mm512_test_epi16_mask(points, _mm512_set1_epi16(64)),
            _mm512_permutex2var_epi16(first, points, second),
            _mm512_permutex2var_epi16(third, points, fourth),
        )
        _mm512_storeu_si512(columns + done, found)
    return count


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _load_as_uint16s(units: bytes_t, width: int_t, wanted: uint32_t) -> m512:
    """A unit that is too large becomes 0xFFFF."""
    if width == 1:
        return _mm512_cvtepu8_epi16(_mm256_maskz_loadu_epi8(wanted, units))
    if width == 2:
        return _mm512_maskz_loadu_epi16(wanted, units)
    low = _mm512_cvtusepi32_epi16(_mm512_maskz_loadu_epi32(wanted, units))
    high = _mm512_cvtusepi32_epi16(_mm512_maskz_loadu_epi32(wanted >> 16, units + 64))
    return _mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _pair_columns(pairs: pointer[uint32_t], count: intp_t, width: uint16_t) -> void:
    factors = _mm512_set1_epi32(1 << 16 | width)
    index: intp_t
    for index in range(0, count, 16):
        both = _mm512_loadu_si512(pairs + index)
        _mm512_storeu_si512(pairs + index, _mm512_madd_epi16(both, factors))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _take_advances(
    codes: uint16s_t, index: intp_t, offsets: uint16s_t, run: pointer[Run]
) -> intp_t:
    count = run.count
    with_kinds: cython.bint = run.only_kind < 0
    places = _mm512_add_epi16(_mm512_loadu_si512(COUNTING), _mm512_set1_epi16(index))
    while True:
        steps = _mm512_loadu_si512(codes + index + 1)
        others: uint32_t = _mm512_test_epi16_mask(steps, _mm512_set1_epi16(STEP_MASK ^ ADVANCE))
        advances: uint32_t = _mm512_test_epi16_mask(steps, _mm512_set1_epi16(ADVANCE))
        advances &= (others - 1) & ~others
        ends: m512 = _mm512_loadu_si512(offsets + index) if offsets else places
        _mm512_storeu_si512(run.ends + count, _mm512_maskz_compress_epi16(advances, ends))
        if with_kinds:
            kinds = _mm512_srli_epi16(_mm512_loadu_si512(codes + index), KIND_SHIFT)
            _mm512_storeu_si512(run.kinds + count, _mm512_maskz_compress_epi16(advances, kinds))
        count += count_ones(advances)
        if others:
            run.count = count
            return index + trailing_zeros(others)
        index += 32
        places = _mm512_add_epi16(places, _mm512_set1_epi16(32))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _write_spans(
    run: pointer[Run], base: int64_t, kept: bytes_t, kinds: intp_t, out: SpanArrays
) -> intp_t:
    if run.count < FEW_TOKENS or (kinds > 128 and run.only_kind < 0):
        return portable.write_spans(run, base, kept, kinds, out)
    if run.only_kind >= 0:
        return _write_all_spans(run, base, out)
    low_kept = _mm512_maskz_loadu_epi8(_bzhi_u64(ALL_BITS, kinds), kept)
    high_kept = _mm512_maskz_loadu_epi8(_bzhi_u64(ALL_BITS, max(kinds - 64, 0)), kept + 64)
    bases = _mm512_set1_epi64(base)
    found = run.count
    count: intp_t = 0
    index: intp_t
    for index in range(0, found, 16):
        starts = _mm512_cvtepu16_epi32(_mm256_loadu_si256(run.ends + index))
        ends = _mm512_cvtepu16_epi32(_mm256_loadu_si256(run.ends + index + 1))
        own = _mm512_cvtepu16_epi32(_mm256_loadu_si256(run.kinds + index + 1))
        flags = _mm512_permutex2var_epi8(low_kept, own, high_kept)
        keep: uint32_t = _mm512_test_epi32_mask(flags, _mm512_set1_epi32(0xFF))
        keep = _bzhi_u64(keep, min(found - index, 16))
        _store_widened(out.starts + count, _mm512_maskz_compress_epi32(keep, starts), bases)
        _store_widened(out.ends + count, _mm512_maskz_compress_epi32(keep, ends), bases)
        _mm512_storeu_si512(out.kinds + count, _mm512_maskz_compress_epi32(keep, own))
        count += count_ones(keep)
    return count


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _store_widened(out: pointer[int64_t], offsets: m512, bases: m512) -> void:
    low = _mm512_cvtepu32_epi64(_mm512_castsi512_si256(offsets))
    high = _mm512_cvtepu32_epi64(_mm512_extracti64x4_epi64(offsets, 1))
    _mm512_storeu_si512(out, _mm512_add_epi64(low, bases))
    _mm512_storeu_si512(out + 8, _mm512_add_epi64(high, bases))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _write_all_spans(run: pointer[Run], base: int64_t, out: SpanArrays) -> intp_t:
    bases, kinds = _mm512_set1_epi64(base), _mm256_set1_epi32(run.only_kind)
    count = run.count
    index: intp_t
    for index in range(0, count, 8):
        starts = _mm512_cvtepu16_epi64(_mm_loadu_si128(run.ends + index))
        ends = _mm512_cvtepu16_epi64(_mm_loadu_si128(run.ends + index + 1))
        _mm512_storeu_si512(out.starts + index, _mm512_add_epi64(starts, bases))
        _mm512_storeu_si512(out.ends + index, _mm512_add_epi64(ends, bases))
        _mm256_storeu_si256(out.kinds + index, kinds)
    return count
