"""UTF-8 in AVX-512. A character gets four bytes of a register, and a compress drops the rest."""

import cython
from cython import cast, declare, pointer, void
from cython.cimports.lexmill.core import _utf8 as utf8
from cython.cimports.lexmill.core.simd._primitives import simd
from cython.cimports.lexmill.core.simd.x86 import *
from cython.cimports.lexmill.core.structs import *
from cython.cimports.lexmill.core.typedefs import *

COUNTING = declare(uint8_t[64], list(range(64)))
IN_FOURS = declare(uint8_t[64], [index // 4 for index in range(64)])  # 0, 0, 0, 0, 1, 1 and so on
# Where each byte of a four-byte character finds its six bits, for two characters.
SIX_BIT_FIELDS = declare(uint64_t, int.from_bytes(bytes([18, 12, 6, 0, 50, 44, 38, 32]), "little"))
LAST_BYTES = declare(uint64_t, 0x8888888888888888)


def install() -> None:
    simd.encode = _encode
    simd.decode = _decode


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _encode(text: pointer[Text], start: intp_t, end: intp_t, out: pointer[uint8_t]) -> intp_t:
    size: intp_t
    if text.width == 4:
        size = _encode_units(cast(pointer[uint32_t], text.data) + start, end - start, out)
    elif text.width == 2:
        size = _encode_units(cast(pointer[uint16_t], text.data) + start, end - start, out)
    else:
        size = _encode_units(cast(pointer[uint8_t], text.data) + start, end - start, out)
    return size if size >= 0 else utf8.encode(text, start, end, out)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _encode_units(units: pointer[Unit], length: intp_t, out: pointer[uint8_t]) -> intp_t:
    """Returns -1 if there is a surrogate."""
    size: intp_t = 0
    surrogates: uint32_t = 0
    index: intp_t
    for index in range(0, length, 32):
        prefetch(units + index + 512)
        wanted: uint32_t = _bzhi_u64(0xFFFFFFFF, min(length - index, 32))
        low, high = _load(units + index, wanted), _load(units + index + 16, wanted >> 16)
        if not _mm512_cmpgt_epu32_mask(_mm512_or_si512(low, high), _mm512_set1_epi32(0x7F)):
            first_bytes = _mm512_slli_epi16(_mm512_loadu_si512(COUNTING), 2)
            _mm512_mask_storeu_epi8(
                out + size, wanted, _mm512_permutex2var_epi8(low, first_bytes, high)
            )
            size += count_ones(wanted)
            continue
        surrogates |= _surrogates(low) | _surrogates(high)
        size += _encode_16(low, count_ones(wanted & 0xFFFF), out + size)
        size += _encode_16(high, count_ones(wanted >> 16), out + size)
    return -1 if surrogates else size


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _load(units: pointer[Unit], wanted: uint16_t) -> m512:
    if Unit is uint8_t:
        return _mm512_cvtepu8_epi32(_mm_maskz_loadu_epi8(wanted, units))
    elif Unit is uint16_t:
        return _mm512_cvtepu16_epi32(_mm256_maskz_loadu_epi16(wanted, units))
    else:
        return _mm512_maskz_loadu_epi32(wanted, units)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _surrogates(points: m512) -> uint32_t:
    return _mm512_cmpeq_epi32_mask(_mm512_srli_epi32(points, 11), _mm512_set1_epi32(0xD800 >> 11))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _encode_16(points: m512, count: intp_t, out: pointer[uint8_t]) -> intp_t:
    """A character fills its four bytes from the end: `a` is 00 00 00 61, and `é` 00 00 C3 A9."""
    two = _mm512_cmpgt_epu32_mask(points, _mm512_set1_epi32(0x7F))
    three = _mm512_cmpgt_epu32_mask(points, _mm512_set1_epi32(0x7FF))
    four = _mm512_cmpgt_epu32_mask(points, _mm512_set1_epi32(0xFFFF))
    marks = _mm512_set1_epi32(0x80C00000)
    marks = _mm512_mask_blend_epi32(three, marks, _mm512_set1_epi32(0x8080E000))
    marks = _mm512_mask_blend_epi32(four, marks, _mm512_set1_epi32(0x808080F0))
    fields = _mm512_multishift_epi64_epi8(_mm512_set1_epi64(SIX_BIT_FIELDS), points)
    wide = _mm512_or_si512(_mm512_and_si512(fields, _mm512_set1_epi8(0x3F)), marks)
    encoded = _mm512_mask_blend_epi32(two, _mm512_slli_epi32(points, 24), wide)
    used = _bzhi_u64(_mm512_movepi8_mask(encoded) | LAST_BYTES, 4 * count)
    size = count_ones(used)
    _mm512_mask_storeu_epi8(
        out, _bzhi_u64(ALL_BITS, size), _mm512_maskz_compress_epi8(used, encoded)
    )
    return size


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _decode(text: pointer[Text], start: intp_t, end: intp_t, out: pointer[Decoded]) -> void:
    counting = _mm512_loadu_si512(COUNTING)
    data = text.data + start
    length = end - start
    count: intp_t = 0
    wide_count: intp_t = 0
    offset: intp_t
    for offset in range(0, length, 64):
        wanted = _bzhi_u64(ALL_BITS, min(length - offset, 64))
        block = _mm512_maskz_loadu_epi8(wanted, data + offset)
        not_ascii = _mm512_movepi8_mask(block)
        if not not_ascii:
            _mm512_storeu_si512(out.ascii + count, block)
            _store_places(out.offsets + count, counting, offset)
            count += count_ones(wanted)
            continue
        leads = _mm512_cmpge_epu8_mask(block, _mm512_set1_epi8(LEAD))
        firsts = wanted & ~not_ascii | leads
        ascii = _mm512_maskz_compress_epi8(firsts, _mm512_maskz_mov_epi8(~not_ascii, block))
        _mm512_storeu_si512(out.ascii + count, ascii)
        _store_places(out.offsets + count, _mm512_maskz_compress_epi8(firsts, counting), offset)
        numbers = _mm512_maskz_compress_epi8(_pext_u64(leads, firsts), counting)
        _store_places(out.wide + wide_count, numbers, count)
        count += count_ones(firsts)

        beyond = min(max(text.length - start - offset - 64, 0), 3)
        following = _mm512_maskz_loadu_epi8(_bzhi_u64(ALL_BITS, beyond), data + offset + 64)
        places = _mm512_maskz_compress_epi8(leads, counting)
        done: intp_t
        for done in range(0, count_ones(leads), 16):
            which = _mm512_add_epi8(_mm512_loadu_si512(IN_FOURS), _mm512_set1_epi8(done))
            sources = _mm512_permutexvar_epi8(which, places)
            sources = _mm512_add_epi8(sources, _mm512_set1_epi32(0x03020100))
            points = _decode_16(_mm512_permutex2var_epi8(block, sources, following))
            _mm512_storeu_si512(out.points + wide_count + done, points)
        wide_count += count_ones(leads)
    out.offsets[count] = length
    out.count = count
    out.wide_count = wide_count


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _store_places(out: pointer[uint16_t], places: m512, base: intp_t) -> void:
    """Store 64 bytes as 16-bit numbers, with `base` added."""
    bases = _mm512_set1_epi16(base)
    low = _mm512_cvtepu8_epi16(_mm512_castsi512_si256(places))
    high = _mm512_cvtepu8_epi16(_mm512_extracti64x4_epi64(places, 1))
    _mm512_storeu_si512(out, _mm512_add_epi16(low, bases))
    _mm512_storeu_si512(out + 32, _mm512_add_epi16(high, bases))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _decode_16(encoded: m512) -> m512:
    """Join the bits of all four bytes, and then shift out those of the next character."""
    bits = _mm512_and_si512(encoded, _mm512_set1_epi32(0x3F3F3F1F))
    halves = _mm512_maddubs_epi16(bits, _mm512_set1_epi16(1 << 8 | 1 << 6))
    joined = _mm512_madd_epi16(halves, _mm512_set1_epi32(1 << 16 | 1 << 12))
    three = _mm512_test_epi32_mask(encoded, _mm512_set1_epi32(0x20))
    four = three & _mm512_test_epi32_mask(encoded, _mm512_set1_epi32(0x10))
    points = _mm512_srli_epi32(joined, 12)
    points = _mm512_mask_blend_epi32(three, points, _mm512_srli_epi32(joined, 6))
    largest = _mm512_and_si512(joined, _mm512_set1_epi32(0x1FFFFF))
    points = _mm512_mask_blend_epi32(four, points, largest)
    return _mm512_min_epu32(points, _mm512_set1_epi32(CODE_POINTS - 1))
