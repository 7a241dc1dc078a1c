cimport cython
from libc.stdint cimport uint64_t

@cython.final
cdef class Failures:
    cdef uint64_t* keys
    cdef Py_ssize_t capacity
    cdef Py_ssize_t count

    cdef bint contains(self, Py_ssize_t checkpoint, int state) noexcept nogil
    cdef int add(self, Py_ssize_t checkpoint, int state, Py_ssize_t passed) except -1 nogil
    cdef void clear(self) noexcept nogil
