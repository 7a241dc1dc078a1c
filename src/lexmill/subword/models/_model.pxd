cimport cython
from lexmill.core._buffer cimport Buffer
from lexmill.core.typedefs cimport *
from lexmill.subword._steps cimport Pieces

@cython.final
cdef class Tokens:
    cdef Buffer ids
    cdef Buffer word_ends
    cdef Buffer bounds
    cdef bint wants_bounds
    cdef Buffer scratch
    cdef Buffer spare

    cdef void clear(self) noexcept nogil
    cdef int add(self, uint32_t token, uint32_t start, uint32_t end) except -1 nogil
    cdef int end_word(self) except -1 nogil

cdef class ModelKernel:
    cdef int encode(self, Pieces words, Tokens out) except -1 nogil
    cdef int encode_word(self, bytes_t data, intp_t length, Tokens out) except -1 nogil
