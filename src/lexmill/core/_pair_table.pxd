cimport cython
from lexmill.core.structs cimport PairSlots
from lexmill.core.typedefs cimport *

@cython.final
cdef class PairTable:
    cdef PairSlots slots
    cdef object memory

    cdef int insert(self, uint64_t pair, uint32_t value) except -1
    cdef uint32_t find(self, uint64_t pair) noexcept nogil

cdef void find_pairs(PairSlots* slots, uint64_t* pairs, intp_t count, uint32_t* values) noexcept nogil
