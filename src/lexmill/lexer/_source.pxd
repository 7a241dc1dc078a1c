cimport cython
from lexmill.core._lines cimport Lines
from lexmill.core.typedefs cimport *

@cython.final
@cython.no_gc
cdef class Source:
    cdef readonly object text
    cdef readonly object file
    cdef readonly intp_t origin
    cdef Lines lines

    cdef Lines locate(self, intp_t offset)
