cimport cython
from libc.stdint cimport int32_t
from lexmill.scanner.kernels.buffer cimport Buffer

@cython.final
cdef class RowBuilder:
    cdef Buffer counts
    cdef Buffer indices
    cdef Buffer offsets
    cdef Buffer spare
    cdef int column_bits

    cdef int add_row(self, int32_t* columns, Py_ssize_t count) except -1 nogil
    cdef tuple finish(self)
