cimport cython
from lexmill.core._buffer cimport Buffer
from lexmill.core.typedefs cimport *

@cython.final
cdef class Rows:
    cdef Buffer entries
    cdef Buffer offsets

    cdef int end_row(self) except -1 nogil
    cdef int sort_range(self, intp_t first, intp_t last, int32_t* columns) except -1
    cpdef squeeze(self)
