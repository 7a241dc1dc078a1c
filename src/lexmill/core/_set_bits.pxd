from lexmill.core.typedefs cimport *

cdef struct SetBits:
    uint16_t positions[8]  # for 0b00100110 these begin 1, 2, 5
    intp_t count
    intp_t padding  # to a power of two

cdef SetBits* set_bits_table() noexcept nogil
