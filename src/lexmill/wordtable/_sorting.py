"""A stable MSD radix sort for fewer than 2**32 records. Most groups that it is given are small."""

import cython
from cython import declare, pointer, sizeof, void
from cython.cimports.lexmill.core.typedefs import *
from cython.cimports.lexmill.wordtable.structs import *
from cython.cimports.libc.string import memcpy, memset


def sort_records(records: pointer[Record], spare: pointer[Record], count: intp_t) -> void:
    """`spare` is scratch for as many records."""
    if count <= FEW_RECORDS:
        _sort_few(records, spare, count)
    else:
        _sort_by_top_digit(records, spare, count)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _sort_few(records: pointer[Record], spare: pointer[Record], count: intp_t) -> void:
    """A rank sort: more steps than insertion sort, but no branch to mispredict."""
    index: intp_t
    other: intp_t
    for index in range(count):
        spare[index] = records[index]
    for index in range(count):
        key = spare[index].key
        place: intp_t = 0
        for other in range(count):
            place += (spare[other].key < key) | ((spare[other].key == key) & (other < index))
        records[place] = spare[index]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _sort_by_top_digit(records: pointer[Record], spare: pointer[Record], count: intp_t) -> void:
    least = records[0].key
    most = least
    index: intp_t
    for index in range(count):
        least = min(least, records[index].key)
        most = max(most, records[index].key)
    if least == most:
        return
    digit_bits: int_t = min(65 - leading_zeros(count), DIGIT_BITS)
    shift: int_t = max(64 - leading_zeros(most - least) - digit_bits, 0)
    digits: intp_t = ((most - least) >> shift) + 1

    places = declare(Histogram)
    memset(places, 0, (digits + 1) * sizeof(uint32_t))
    for index in range(count):
        places[((records[index].key - least) >> shift) + 1] += 1
    for index in range(digits):
        places[index + 1] += places[index]
    for index in range(count):
        digit = (records[index].key - least) >> shift
        spare[places[digit]] = records[index]
        places[digit] += 1
    memcpy(records, spare, count * sizeof(Record))

    start: intp_t = 0
    for index in range(digits if shift else 0):
        if places[index] - start > 1:
            sort_records(records + start, spare, places[index] - start)
        start = places[index]
