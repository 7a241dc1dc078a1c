cimport cython
from libc.stdint cimport int32_t
from lexmill.scanner.kernels.buffer cimport Buffer

@cython.final
cdef class Rows:
    cdef Buffer entries
    cdef Buffer offsets

    cdef int end_row(self) except -1 nogil
    cdef int sort_range(self, Py_ssize_t first, Py_ssize_t last, const int32_t* columns) except -1
    cpdef squeeze(self)
