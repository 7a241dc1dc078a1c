"""The scanner's primitives in AVX2. It has no compress, so a table gives the shuffle for one."""

import cython
from cython import cast, declare, pointer, void
from cython.cimports.lexmill.core import _utf8 as utf8
from cython.cimports.lexmill.core.simd import _portable as portable
from cython.cimports.lexmill.core.simd._portable import SetBits, set_bits_table
from cython.cimports.lexmill.core.simd._primitives import simd
from cython.cimports.lexmill.core.simd.structs import *
from cython.cimports.lexmill.core.simd.x86 import *
from cython.cimports.lexmill.core.structs import LEAD
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.libc.string import memcpy

COUNTING = declare(uint16_t[16], list(range(16)))
# Less text than this is classified sooner than the tables can be loaded.
FEW_UNITS = declare(intp_t, 64)
_set_bits = declare(pointer[SetBits], set_bits_table())


def install() -> None:
    simd.decode = _decode
    simd.classify_ascii = _classify_ascii
    simd.pair_columns = _pair_columns
    simd.take_advances = _take_advances
    simd.write_spans = _write_spans


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _positions(flags: uint8_t) -> m128:
    return _mm_loadu_si128(_set_bits[flags].positions)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _compress(values: m128, flags: uint8_t) -> m128:
    """The flagged ones of eight 16-bit numbers. That at position p has the bytes 2p and 2p + 1."""
    doubled = _mm_mullo_epi16(_positions(flags), _mm_set1_epi16(0x0202))
    return _mm_shuffle_epi8(values, _mm_add_epi16(doubled, _mm_set1_epi16(0x0100)))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _decode(text: pointer[Text], start: intp_t, end: intp_t, out: pointer[Decoded]) -> void:
    data = text.data + start
    length = end - start
    padded = declare(uint8_t[32])
    count: intp_t = 0
    wide_count: intp_t = 0
    offset: intp_t
    part: intp_t
    for offset in range(0, length, 32):
        source = data + offset
        if offset + 32 > length:
            _mm256_storeu_si256(padded, _mm256_set1_epi8(0x80))  # Continuation bytes add nothing.
            source = cast(bytes_t, memcpy(padded, source, length - offset))
        block = _mm256_loadu_si256(source)
        if not _mm256_movemask_epi8(block):
            places = _mm256_add_epi16(_mm256_loadu_si256(COUNTING), _mm256_set1_epi16(offset))
            _mm256_storeu_si256(out.ascii + count, block)
            _mm256_storeu_si256(out.offsets + count, places)
            _mm256_storeu_si256(
                out.offsets + count + 16, _mm256_add_epi16(places, _mm256_set1_epi16(16))
            )
            count += 32
            continue
        firsts: uint32_t = _mm256_movemask_epi8(
            _mm256_cmpgt_epi8(block, _mm256_set1_epi8(LEAD - 1))
        )
        for part in range(4):
            own: uint8_t = firsts >> 8 * part
            positions = _positions(own)
            kept = _mm_shuffle_epi8(
                _mm_loadl_epi64(source + 8 * part), _mm_packus_epi16(positions, positions)
            )
            wide: uint8_t = _bzhi_u64(_mm_movemask_epi8(kept), count_ones(own))
            _mm_storeu_si128(out.ascii + count, kept)
            _mm_storeu_si128(
                out.offsets + count, _mm_add_epi16(positions, _mm_set1_epi16(offset + 8 * part))
            )
            _mm_storeu_si128(
                out.wide + wide_count, _mm_add_epi16(_positions(wide), _mm_set1_epi16(count))
            )
            count += count_ones(own)
            wide_count += count_ones(wide)
    out.offsets[count] = length
    out.count = count
    out.wide_count = wide_count
    utf8.decode_wide(data, text.length - start, out)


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
    """A shuffle looks up in a row of 16 classes, and gives 0 where the index is negative.

    So a character reads its own row and all before it, and each row is XORed with the one before.
    """
    data = cast(bytes_t, units)
    if count < FEW_UNITS:
        return portable.classify_ascii(units, width, count, classes, columns)
    if _mm256_movemask_epi8(_load_as_bytes(data, width)):
        return 0
    rows = declare(ClassRows)
    before = seen = _mm256_set1_epi8(0)
    row: intp_t
    for row in range(8):
        own = _mm256_loadu_si256(classes + 16 * row)
        seen = _mm256_or_si256(seen, own)
        own = _mm256_permute4x64_epi64(_mm256_packus_epi16(own, own), 0b10001000)
        rows[row] = _mm256_xor_si256(own, before)
        before = own
    if not _mm256_testz_si256(seen, _mm256_set1_epi16(0xFF00)):
        return portable.classify_ascii(units, width, count, classes, columns)
    done: intp_t = 0
    while done < count:
        first = min(done, count - 32)
        points = _load_as_bytes(data + first * width, width)
        if _mm256_movemask_epi8(points):
            break
        found = _mm256_set1_epi8(0)
        for row in range(8):
            found = _mm256_xor_si256(found, _mm256_shuffle_epi8(rows[row], points))
            points = _mm256_sub_epi8(points, _mm256_set1_epi8(16))
        _mm256_storeu_si256(columns + first, _mm256_cvtepu8_epi16(_mm256_castsi256_si128(found)))
        _mm256_storeu_si256(
            columns + first + 16, _mm256_cvtepu8_epi16(_mm256_extracti128_si256(found, 1))
        )
        done = first + 32
    return done


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _load_as_bytes(units: bytes_t, width: int_t) -> m256:
    """32 units. One that is too large becomes 0xFF."""
    if width == 1:
        return _mm256_loadu_si256(units)
    low, high = _load_as_uint16s(units, width), _load_as_uint16s(units + 16 * width, width)
    largest = _mm256_set1_epi16(0xFF)
    packed = _mm256_packus_epi16(_mm256_min_epu16(low, largest), _mm256_min_epu16(high, largest))
    return _mm256_permute4x64_epi64(packed, 0b11011000)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _load_as_uint16s(units: bytes_t, width: int_t) -> m256:
    if width == 2:
        return _mm256_loadu_si256(units)
    packed = _mm256_packus_epi32(_mm256_loadu_si256(units), _mm256_loadu_si256(units + 32))
    return _mm256_permute4x64_epi64(packed, 0b11011000)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _pair_columns(pairs: pointer[uint32_t], count: intp_t, width: uint16_t) -> void:
    factors = _mm256_set1_epi32(1 << 16 | width)
    index: intp_t
    for index in range(0, count, 8):
        both = _mm256_loadu_si256(pairs + index)
        _mm256_storeu_si256(pairs + index, _mm256_madd_epi16(both, factors))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _take_advances(
    codes: uint16s_t, index: intp_t, offsets: uint16s_t, run: pointer[Run]
) -> intp_t:
    count = run.count
    with_kinds: cython.bint = run.only_kind < 0
    part: intp_t
    while True:
        low, high = _mm256_loadu_si256(codes + index + 1), _mm256_loadu_si256(codes + index + 17)
        mask = _mm256_set1_epi16(STEP_MASK)
        steps = _mm256_packus_epi16(_mm256_and_si256(low, mask), _mm256_and_si256(high, mask))
        steps = _mm256_permute4x64_epi64(steps, 0b11011000)
        others: uint32_t = _mm256_movemask_epi8(_mm256_cmpgt_epi8(steps, _mm256_set1_epi8(ADVANCE)))
        advances: uint32_t = _mm256_movemask_epi8(_mm256_slli_epi16(steps, 7))
        advances &= (others - 1) & ~others
        for part in range(4):
            own: uint8_t = advances >> 8 * part
            ends: m128
            if offsets:
                ends = _compress(_mm_loadu_si128(offsets + index + 8 * part), own)
            else:
                ends = _mm_add_epi16(_positions(own), _mm_set1_epi16(index + 8 * part))
            _mm_storeu_si128(run.ends + count, ends)
            if with_kinds:
                kinds = _mm_srli_epi16(_mm_loadu_si128(codes + index + 8 * part), KIND_SHIFT)
                _mm_storeu_si128(run.kinds + count, _compress(kinds, own))
            count += count_ones(own)
        if others:
            run.count = count
            return index + trailing_zeros(others)
        index += 32


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _write_spans(
    run: pointer[Run], base: int64_t, kept: bytes_t, kinds: intp_t, out: SpanArrays
) -> intp_t:
    found = run.count
    only_kind = run.only_kind
    if found < FEW_TOKENS or (kinds > 32 and only_kind < 0):
        return portable.write_spans(run, base, kept, kinds, out)
    kept_bits: uint32_t = 0
    index: intp_t
    for index in range(kinds if only_kind < 0 else 0):
        kept_bits |= cast(uint32_t, kept[index]) << index
    bases = _mm256_set1_epi64x(base)
    count: intp_t = 0
    for index in range(0, found, 8):
        starts, ends = _mm_loadu_si128(run.ends + index), _mm_loadu_si128(run.ends + index + 1)
        own = _mm_set1_epi16(only_kind)
        keep: uint8_t = _bzhi_u64(0xFF, min(found - index, 8))
        if only_kind < 0:
            own = _mm_loadu_si128(run.kinds + index + 1)
            flags = _mm256_srlv_epi32(_mm256_set1_epi32(kept_bits), _mm256_cvtepu16_epi32(own))
            keep &= _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_slli_epi32(flags, 31)))
            starts, ends, own = _compress(starts, keep), _compress(ends, keep), _compress(own, keep)
        _store_widened(out.starts + count, starts, bases)
        _store_widened(out.ends + count, ends, bases)
        _mm256_storeu_si256(out.kinds + count, _mm256_cvtepu16_epi32(own))
        count += count_ones(keep)
    return count


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _store_widened(out: pointer[int64_t], offsets: m128, bases: m256) -> void:
    high = _mm_shuffle_epi32(offsets, 0b1110)
    _mm256_storeu_si256(out, _mm256_add_epi64(_mm256_cvtepu16_epi64(offsets), bases))
    _mm256_storeu_si256(out + 4, _mm256_add_epi64(_mm256_cvtepu16_epi64(high), bases))
