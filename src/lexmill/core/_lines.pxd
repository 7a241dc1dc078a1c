cimport cython
from lexmill.core.typedefs cimport *

@cython.final
cdef class Lines:
    cdef readonly intp_t line
    cdef readonly intp_t column

    cdef object text
    cdef intp_t first_offset
    cdef intp_t first_line
    cdef list starts
    cdef intp_t searched
    cdef intp_t index

    cpdef int locate(self, intp_t offset) except -1
