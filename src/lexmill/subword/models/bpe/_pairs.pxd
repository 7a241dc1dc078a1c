cimport cython
from lexmill.core._pair_table cimport PairTable
from lexmill.core.typedefs cimport *
from lexmill.subword.models.bpe.structs cimport Lane

@cython.final
cdef class Merges:
    cdef PairTable ranks
    cdef PairTable tied_results  # for the pairs whose entry in `results` is TIED
    cdef uint32_t[::1] results  # by rank

    cdef int add(self, uint32_t left, uint32_t right, uint32_t rank, uint32_t result) except -1
    cdef uint32_t rank(self, uint32_t left, uint32_t right) noexcept nogil
    cdef uint32_t result(self, uint32_t left, uint32_t right, uint32_t rank) noexcept nogil
    cdef void merge_lanes(self, Lane* lanes, intp_t count) noexcept nogil
