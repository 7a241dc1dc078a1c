from lexmill.core.structs cimport Key
from lexmill.core.typedefs cimport *

# `key.high` is 0 only in an empty slot. For a long word it also holds its offset in `long_words`.
cdef struct Slot:
    Key key
    uint32_t payload[4]  # the caller's; zeros in a new slot

cdef enum:
    BLOCK_WORDS = 512  # words whose slots are prefetched before the first is looked at

cdef struct KeyBlock:
    Key keys[BLOCK_WORDS]
    int displaced[BLOCK_WORDS]  # the words that are not in their home slots

# Room for what `WordTable.lookup` writes about a block.
cdef struct LookupResult:
    Slot* slots[BLOCK_WORDS]
    int added[BLOCK_WORDS]

# What is sorted: a key, and two numbers that travel with it.
cdef struct Record:
    uint64_t key
    uint32_t row
    uint32_t position

cdef enum:
    FEW_RECORDS = 20
    DIGIT_BITS = 11

ctypedef uint32_t Histogram[(1 << DIGIT_BITS) + 1]
