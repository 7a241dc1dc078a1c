cimport cython
from lexmill.core.typedefs cimport *
from lexmill.subword.structs cimport Lane, PairTable

@cython.final
cdef class Merges:
    cdef PairTable ranks
    cdef PairTable tied_results
    cdef uint32_t* results
    cdef intp_t rank_count
    cdef list arrays

    cdef int add(self, uint32_t left, uint32_t right, uint32_t rank, uint32_t result) except -1
    cdef uint32_t rank(self, uint32_t left, uint32_t right) noexcept nogil
    cdef uint32_t result(self, uint32_t left, uint32_t right, uint32_t rank) noexcept nogil
    cdef void merge_lanes(self, Lane* lanes, intp_t count) noexcept nogil
