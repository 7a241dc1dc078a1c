cimport cython

@cython.final
cdef class Lines:
    cdef readonly Py_ssize_t line
    cdef readonly Py_ssize_t column

    cdef object text
    cdef Py_ssize_t first_offset
    cdef Py_ssize_t first_line
    cdef list starts
    cdef Py_ssize_t searched
    cdef Py_ssize_t index

    cpdef int locate(self, Py_ssize_t offset) except -1
