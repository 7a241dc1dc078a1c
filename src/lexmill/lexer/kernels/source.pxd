cimport cython
from lexmill.scanner.kernels.lines cimport Lines

@cython.final
@cython.no_gc
cdef class Source:
    cdef readonly object text
    cdef readonly object file
    cdef readonly Py_ssize_t origin
    cdef Lines lines

    cdef Lines locate(self, Py_ssize_t offset)
