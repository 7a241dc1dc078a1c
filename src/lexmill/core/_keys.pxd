from lexmill.core.structs cimport Key, SlotArray
from lexmill.core.typedefs cimport *

cdef enum:
    SLOT_BYTES = 32  # in every table that these functions serve

# What turns 16 bytes of text into the key of a word of some length.
cdef struct KeyMask:
    Key mask
    uint64_t tag  # the last byte of the key
    uint64_t padding  # to a power of two

cdef void find_homes(
    bytes_t data,
    intp_t length,
    int64_t* starts,
    int64_t* ends,
    intp_t count,
    SlotArray slots,
    Key* keys,
    void** homes,
) noexcept nogil
cdef void* home_of(Key key, SlotArray slots) noexcept nogil
