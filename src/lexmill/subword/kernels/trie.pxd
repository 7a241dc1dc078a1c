cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t
from lexmill.subword.kernels.layout cimport Node

@cython.final
cdef class Trie:
    cdef Node* nodes
    cdef object memory

    cdef Py_ssize_t walk(self, const uint8_t* data, Py_ssize_t length) noexcept nogil
    cdef Py_ssize_t longest(self, Py_ssize_t node, const uint8_t* data, Py_ssize_t length, int32_t* value) noexcept nogil
