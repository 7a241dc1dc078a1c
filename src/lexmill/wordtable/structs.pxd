from lexmill.core.structs cimport Key
from lexmill.core.typedefs cimport *

# `key.high` is 0 only in an empty slot. For a long word it also tells where the table keeps its bytes.
cdef struct Slot:
    Key key
    uint32_t payload[4]  # the caller's; zeros in a new slot

cdef enum:
    STAGE = 512  # words whose slots are fetched before the first is looked at
    NUMBERED_AT_ONCE = 512

cdef struct Stage:
    Key keys[STAGE]
    int astray[STAGE]  # the words that are not in their home slots

cdef struct Found:
    Slot* slots[NUMBERED_AT_ONCE]
    int fresh[NUMBERED_AT_ONCE]

# What is sorted: a key, and two numbers that travel with it.
cdef struct Record:
    uint64_t key
    uint32_t row
    uint32_t position

cdef enum:
    FEW_RECORDS = 20
    DIGIT_BITS = 11

ctypedef uint32_t Histogram[(1 << DIGIT_BITS) + 1]
