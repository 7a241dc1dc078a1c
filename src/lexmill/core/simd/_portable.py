"""The primitives for any processor, by SWAR and by loops that a compiler can vectorize."""

import cython
from cython import cast, declare, pointer, sizeof, void
from cython.cimports.lexmill.core import _keys as keys
from cython.cimports.lexmill.core import _utf8 as utf8
from cython.cimports.lexmill.core._pair_table import find_pairs
from cython.cimports.lexmill.core.simd._primitives import simd
from cython.cimports.lexmill.core.simd.structs import *
from cython.cimports.lexmill.core.structs import UINT16_ONES
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.libc.string import memcpy

# A variable stays in a register; as a constant, it would be made anew in each round.
ONES = declare(uint64_t, UINT16_ONES)
# Moves the low bit of each of four codes to the top, for two such fours, the second shifted by 4.
GATHER = declare(uint64_t, 0x0100020004000800)
# For each byte, the positions of its set bits: a vector compress by table lookup, with no branch.
_set_bits = declare(SetBits[256])


def set_bits_table() -> pointer[SetBits]:
    return _set_bits


def install() -> None:
    simd.encode = utf8.encode
    simd.decode = utf8.decode
    simd.find_homes = keys.find_homes
    simd.read_homes = keys.read_homes
    simd.pack_payloads = _pack_payloads
    simd.find_pairs = find_pairs
    simd.find_least = _find_least
    simd.classify_ascii = classify_ascii
    simd.pair_columns = _pair_columns
    simd.take_advances = _take_advances
    simd.write_spans = write_spans


def classify_ascii(
    units: cython.p_const_void,
    width: int_t,
    count: intp_t,
    classes: uint16s_t,
    columns: pointer[uint16_t],
) -> intp_t:
    """A wider `str` is left to the caller, which does no less for a character than this could."""
    data = cast(bytes_t, units)
    done: intp_t = 0
    index: intp_t
    while width == 1 and done < count:
        stop = min(done + 256, count)
        if not utf8.is_ascii(data + done, stop - done):
            break
        for index in range(done, stop - 3, 4):
            columns[index] = classes[data[index]]
            columns[index + 1] = classes[data[index + 1]]
            columns[index + 2] = classes[data[index + 2]]
            columns[index + 3] = classes[data[index + 3]]
        for index in range(stop & ~3, stop):
            columns[index] = classes[data[index]]
        done = stop
    return done


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _pair_columns(pairs: pointer[uint32_t], count: intp_t, width: uint16_t) -> void:
    factor: uint32_t = width << 16 | 1
    index: intp_t
    for index in range(count):
        pairs[index] = pairs[index] * factor >> 16


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _find_least(
    rows: pointer[pointer[uint32_t]], count: intp_t, width: intp_t, least: pointer[uint32_t]
) -> void:
    """In four columns and as floats, since SSE2 has a minimum of those and none of integers."""
    columns = declare(float32_t[4])
    index: intp_t
    first: intp_t
    column: intp_t
    for index in range(count):
        numbers = cast(pointer[float32_t], rows[index])
        memcpy(columns, numbers, 16)
        for first in range(0, width, 16):
            for column in range(4):
                own = numbers + first + column
                columns[column] = min(
                    columns[column], min(min(own[0], own[4]), min(own[8], own[12]))
                )
        smallest = min(min(columns[0], columns[1]), min(columns[2], columns[3]))
        memcpy(least + index, cython.address(smallest), 4)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _take_advances(
    codes: uint16s_t, index: intp_t, offsets: uint16s_t, run: pointer[Run]
) -> intp_t:
    fours = declare(uint64_t[2])
    ones, gather = ONES, GATHER
    count = run.count
    base = index * ones
    while True:
        memcpy(fours, codes + index + 1, 16)
        if (fours[0] | fours[1]) & ones * (STEP_MASK ^ ADVANCE):
            break
        bits = _set_bits + ((fours[0] & ones | (fours[1] & ones) << 4) * gather >> 56)
        memcpy(fours, bits.positions, 16)
        fours[0] += base
        fours[1] += base
        memcpy(run.ends + count, fours, 16)
        count += bits.count
        base += 8 * ones
        index += 8
    while codes[index + 1] & STEP_MASK <= ADVANCE:
        run.ends[count] = index
        index += 1
        count += codes[index] & ADVANCE
    token: intp_t
    for token in range(run.count, count if run.only_kind < 0 else 0):
        run.kinds[token] = codes[run.ends[token]] >> KIND_SHIFT
    for token in range(run.count, count if offsets else 0):
        run.ends[token] = offsets[run.ends[token]]
    run.count = count
    return index


def write_spans(
    run: pointer[Run], base: int64_t, kept: bytes_t, kinds: intp_t, out: SpanArrays
) -> intp_t:
    found = run.count
    only_kind = run.only_kind
    index: intp_t
    if only_kind >= 0:
        for index in range(found):
            out.ends[index] = base + run.ends[index + 1]
        out.starts[0] = base
        memcpy(out.starts + 1, out.ends, found * sizeof(int64_t))
        for index in range(found):
            out.kinds[index] = only_kind
        return found
    # Write every token, but advance only past those that are kept.
    count: intp_t = 0
    position = base
    for index in range(1, found + 1):
        kind: cython.size_t = run.kinds[index]
        out.starts[count] = position
        position = base + run.ends[index]
        out.ends[count] = position
        out.kinds[count] = kind
        count += kept[kind]
    return count


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _pack_payloads(
    payloads: pointer[Payload], count: intp_t, out: pointer[uint32_t], written: pointer[intp_t]
) -> intp_t:
    size: intp_t = 0
    done: intp_t = 0
    word: intp_t
    counts = declare(uint32_t[4])
    while done + 4 <= count:
        own = payloads + done
        for word in range(4):
            counts[word] = own[word].values[3]
        if counts[0] | counts[1] | counts[2] | counts[3] > 3:
            break
        for word in range(4):
            memcpy(out + size, own + word, sizeof(Payload))
            size += counts[word]
        done += 4
    written[0] = size
    return done


@cython.cfunc
def _fill_set_bits() -> void:
    byte: int_t
    position: int_t
    for byte in range(256):
        for position in range(8):
            if byte >> position & 1:
                _set_bits[byte].positions[_set_bits[byte].count] = position
                _set_bits[byte].count += 1


_fill_set_bits()
