from libc.stdint cimport uint32_t, uint64_t

# A word of up to KEY_BYTES is its own key: its bytes, padded with zeros, and in the last byte its
# length plus one. A longer word has its hash in key[0], and in key[1] LONG_TAG and where the table
# keeps its bytes. key[1] is 0 only in an empty slot. This layout is for little-endian machines.
cdef struct Slot:
    uint64_t key[2]
    uint32_t payload[4]  # the caller's; zeros in a new slot

cdef enum:
    KEY_BYTES = 15
    TAG_SHIFT = 56
    LONG_TAG = 0xFF
    STAGE = 256  # words whose slots are fetched before the first is looked at
    NUMBERED_AT_ONCE = 512

cdef struct Stage:
    uint64_t low[STAGE]
    uint64_t high[STAGE]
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
