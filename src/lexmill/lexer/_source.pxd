cimport cython
from lexmill.core._lines cimport Lines
from lexmill.core.typedefs cimport *

@cython.final
@cython.no_gc
cdef class Source:
    cdef readonly object text
    cdef readonly object file  # its name, for errors
    cdef readonly intp_t origin
    cdef Lines lines  # made when a line is first asked for

    cdef Lines locate(self, intp_t offset)
