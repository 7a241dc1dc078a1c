cimport cython
from libc.stdint cimport uint8_t

@cython.final
cdef class Buffer:
    cdef uint8_t* data
    cdef public Py_ssize_t size
    cdef Py_ssize_t capacity
    cdef Py_ssize_t item_size
    cdef object dtype
    cdef object array

    cdef void* reserve(self, Py_ssize_t count) except NULL nogil
    cdef int append(self, const void* items, Py_ssize_t count) except -1 nogil
    cdef int _reallocate(self, Py_ssize_t capacity) except -1
    cpdef finish(self)
