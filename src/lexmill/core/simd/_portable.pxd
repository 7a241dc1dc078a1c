from lexmill.core.simd.structs cimport Run, SpanArrays
from lexmill.core.typedefs cimport *

cdef struct SetBits:
    uint16_t positions[8]  # for 0b00100110 these begin 1, 2, 5
    intp_t count
    intp_t padding  # to a power of two

cdef intp_t write_spans(
    Run* run, int64_t base, bytes_t kept, intp_t kinds, SpanArrays out
) noexcept nogil
cdef intp_t classify_ascii(
    const void* units, int width, intp_t count, const uint16_t* classes, uint16_t* columns
) noexcept nogil
cdef SetBits* set_bits_table() noexcept nogil
