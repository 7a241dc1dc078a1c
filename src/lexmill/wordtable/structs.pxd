from lexmill.core.structs cimport BLOCK_WORDS, Key, Payload, Slot
from lexmill.core.typedefs cimport *

# A long word's `key.high` also holds the address of its bytes, which follow 8 bytes of length.
# The top bit of `key.high` marks an unfinished slot, whose payload then names its owner.
cdef enum:
    UNFINISHED_SHIFT = 63
    OWNER = 3  # its index in the payload

cdef struct KeyBlock:
    Key keys[BLOCK_WORDS]
    Slot* homes[BLOCK_WORDS]
    int displaced[BLOCK_WORDS + 8]  # the words that are not in their home slots

# A word whose slot is unfinished, so that its payload is yet to be read.
cdef struct Pending:
    Slot* slot
    int32_t span
    bint is_new  # or else an earlier word has the same slot

# Room for what `WordTable.lookup` writes about a block.
cdef struct LookupResult:
    Payload payloads[BLOCK_WORDS]
    Pending pending[BLOCK_WORDS]

# What is sorted: a key, and two numbers that travel with it.
cdef struct Record:
    uint64_t key
    uint32_t row
    uint32_t position

cdef enum:
    FEW_RECORDS = 20
    DIGIT_BITS = 11

ctypedef uint32_t Histogram[(1 << DIGIT_BITS) + 1]
