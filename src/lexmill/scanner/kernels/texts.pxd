cimport cython
from lexmill.scanner.kernels.buffer cimport Buffer
from lexmill.scanner.kernels.layout cimport Text

@cython.final
cdef class Texts:
    cdef Text* items
    cdef Py_ssize_t count
    cdef readonly Py_ssize_t size
    cdef readonly Py_ssize_t first_row
    cdef readonly object source

    cdef int utf8(self, Py_ssize_t index, Buffer scratch, Text* out) except -1 nogil

cdef int as_utf8(const Text* text, Buffer scratch, Text* out) except -1 nogil
