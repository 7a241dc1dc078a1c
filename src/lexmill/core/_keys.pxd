from lexmill.core.structs cimport Key, Payload, Slot, SlotArray
from lexmill.core.typedefs cimport *

cdef enum:
    SLOT_SHIFT = 5  # a slot has 32 bytes, in every table that these functions serve

# What turns 16 bytes of text into the key of a word of some length.
cdef struct KeyMask:
    Key mask
    uint64_t tag  # the last byte of the key
    uint64_t padding  # to a power of two

cdef Key hash_seeds() noexcept nogil
cdef void find_homes(
    bytes_t data, intp_t length, int64_t* starts, int64_t* ends, intp_t count,
    SlotArray slots, Key* keys, void** homes,
) noexcept nogil
cdef void find_rare_homes(
    bytes_t data, intp_t length, int64_t* starts, int64_t* ends, int* rare, intp_t count,
    SlotArray slots, Key* keys, void** homes,
) noexcept nogil
cdef intp_t read_homes(
    Key* keys, Slot** homes, intp_t count, Payload* payloads, int* displaced
) noexcept nogil
cdef void* home_of(Key key, SlotArray slots) noexcept nogil
