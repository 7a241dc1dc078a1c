"""A stable radix sort for fewer than 2**32 records. Most groups that it is given are small."""

import cython
from cython.cimports.lexmill.scanner.kernels.layout import leading_zeros
from cython.cimports.lexmill.vocabulary.kernels.layout import (
    DIGIT_BITS,
    FEW_RECORDS,
    Histogram,
    Record,
)
from cython.cimports.libc.stdint import uint32_t, uint64_t
from cython.cimports.libc.string import memcpy, memset


def sort_records(
    records: cython.pointer[Record], spare: cython.pointer[Record], count: cython.Py_ssize_t
) -> cython.void:
    """`spare` is scratch for as many records."""
    if count <= FEW_RECORDS:
        _sort_few(records, spare, count)
    else:
        _sort_by_top_digit(records, spare, count)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _sort_few(
    records: cython.pointer[Record], spare: cython.pointer[Record], count: cython.Py_ssize_t
) -> cython.void:
    """Count the records that go before each: more steps than insertion, but none mispredicts."""
    index: cython.Py_ssize_t
    other: cython.Py_ssize_t
    for index in range(count):
        spare[index] = records[index]
    for index in range(count):
        key: uint64_t = spare[index].key
        place: cython.Py_ssize_t = 0
        for other in range(count):
            place += (spare[other].key < key) | ((spare[other].key == key) & (other < index))
        records[place] = spare[index]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _sort_by_top_digit(
    records: cython.pointer[Record], spare: cython.pointer[Record], count: cython.Py_ssize_t
) -> cython.void:
    least: uint64_t = records[0].key
    most: uint64_t = least
    index: cython.Py_ssize_t
    for index in range(count):
        least = min(least, records[index].key)
        most = max(most, records[index].key)
    if least == most:
        return
    digit_bits: cython.int = min(65 - leading_zeros(count), DIGIT_BITS)
    shift: cython.int = max(64 - leading_zeros(most - least) - digit_bits, 0)
    digits: cython.Py_ssize_t = ((most - least) >> shift) + 1

    places = cython.declare(Histogram)
    memset(places, 0, (digits + 1) * cython.sizeof(uint32_t))
    for index in range(count):
        places[((records[index].key - least) >> shift) + 1] += 1
    for index in range(digits):
        places[index + 1] += places[index]
    for index in range(count):
        digit: uint64_t = (records[index].key - least) >> shift
        spare[places[digit]] = records[index]
        places[digit] += 1
    memcpy(records, spare, count * cython.sizeof(Record))

    start: cython.Py_ssize_t = 0
    for index in range(digits if shift else 0):
        if places[index] - start > 1:
            sort_records(records + start, spare, places[index] - start)
        start = places[index]
