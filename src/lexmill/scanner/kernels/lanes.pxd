from libc.stdint cimport uint16_t, uint32_t
from lexmill.scanner.kernels.layout cimport Machine

cdef uint32_t follow(
    const Machine* machine,
    const void* units,
    int width,
    Py_ssize_t length,
    uint32_t row,
    uint16_t* notes,
) noexcept nogil
cdef uint32_t follow_pairs(
    const Machine* machine, const void* pairs, Py_ssize_t count, uint32_t row, uint16_t* notes
) noexcept nogil
