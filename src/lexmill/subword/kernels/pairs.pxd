cimport cython
from libc.stdint cimport int32_t, uint32_t, uint64_t
from lexmill.subword.kernels.layout cimport Lane, PairTable

@cython.final
cdef class Merges:
    cdef PairTable ranks
    cdef PairTable tied_results
    cdef uint32_t* results
    cdef Py_ssize_t rank_count
    cdef list arrays

    cdef int add(self, uint32_t left, uint32_t right, uint32_t rank, uint32_t result) except -1
    cdef uint32_t rank(self, uint32_t left, uint32_t right) noexcept nogil
    cdef uint32_t result(self, uint32_t left, uint32_t right, uint32_t rank) noexcept nogil
    cdef void merge_lanes(self, Lane* lanes, Py_ssize_t count) noexcept nogil
