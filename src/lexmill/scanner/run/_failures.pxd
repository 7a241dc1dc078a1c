cimport cython
from lexmill.core.typedefs cimport *

@cython.final
cdef class Failures:
    cdef uint64_t* keys  # a set by open addressing, at most half full; 0 is an empty slot
    cdef intp_t capacity
    cdef intp_t count

    cdef bint contains(self, intp_t checkpoint, int state) noexcept nogil
    cdef int add(self, intp_t checkpoint, int state, intp_t passed) except -1 nogil
    cdef void clear(self) noexcept nogil
