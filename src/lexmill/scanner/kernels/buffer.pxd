cimport cython
from libc.stdint cimport uint8_t

@cython.final
cdef class Buffer:
    cdef uint8_t* data
    cdef public Py_ssize_t size
    cdef Py_ssize_t capacity
    cdef Py_ssize_t item_size
    cdef object dtype
    cdef object array  # holds the memory of a large buffer; None while malloc does

    cdef void* reserve(self, Py_ssize_t count) except NULL nogil
    cdef void* zeros(self, Py_ssize_t count) except NULL nogil
    cdef int append(self, const void* items, Py_ssize_t count) except -1 nogil
    cpdef finish(self)

cdef Buffer new_buffer(object dtype, Py_ssize_t item_size, Py_ssize_t capacity)
cdef Buffer bytes_buffer(Py_ssize_t capacity)
cdef Buffer int32_buffer(Py_ssize_t capacity)
cdef Buffer int64_buffer(Py_ssize_t capacity)
cdef void* address_of(object array) except NULL
