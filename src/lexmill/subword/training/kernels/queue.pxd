cimport cython
from libc.stdint cimport int64_t
from lexmill.scanner.kernels.buffer cimport Buffer
from lexmill.subword.training.kernels.layout cimport Pair

@cython.final
cdef class Queue:
    cdef Buffer heap
    cdef list bands
    cdef int64_t floor
    cdef int band_bits

    cdef int push(self, Pair pair) except -1
    cdef Pair pop(self) noexcept
