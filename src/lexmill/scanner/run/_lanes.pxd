from lexmill.core.typedefs cimport *
from lexmill.scanner.structs cimport Machine

cdef uint32_t follow(
    Machine* machine,
    const void* units,
    int width,
    intp_t length,
    uint32_t row,
    uint16_t* notes,
) noexcept nogil
cdef uint32_t follow_pairs(
    Machine* machine, const void* pairs, intp_t count, uint32_t row, uint16_t* notes
) noexcept nogil
