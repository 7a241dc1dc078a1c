cimport cython
from lexmill.core._buffer cimport Buffer
from lexmill.core.typedefs cimport *
from lexmill.subword.training.structs cimport Pair

@cython.final
cdef class Queue:
    cdef Buffer heap
    cdef list bands
    cdef int64_t floor
    cdef int band_bits

    cdef int push(self, Pair pair) except -1
    cdef Pair pop(self) noexcept
