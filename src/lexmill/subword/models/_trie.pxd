cimport cython
from lexmill.core.typedefs cimport *
from lexmill.subword.structs cimport Node

@cython.final
cdef class Trie:
    cdef Node* nodes
    cdef object memory

    cdef intp_t walk(self, bytes_t data, intp_t length) noexcept nogil
    cdef intp_t longest(self, intp_t node, bytes_t data, intp_t length, int32_t* value) noexcept nogil
