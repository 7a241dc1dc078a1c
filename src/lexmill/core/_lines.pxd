cimport cython
from lexmill.core.typedefs cimport *

@cython.final
cdef class Lines:
    cdef readonly intp_t line
    cdef readonly intp_t column

    cdef object text
    cdef intp_t first_offset
    cdef intp_t first_line
    cdef list starts  # the offset of each line found so far
    cdef intp_t searched  # how far the text has been read for them
    cdef intp_t index  # in `starts`, of the line last located

    cpdef int locate(self, intp_t offset) except -1
