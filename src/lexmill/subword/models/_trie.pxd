cimport cython
from lexmill.core.typedefs cimport *

# `link` holds the base of a node's children above its own label, which is its byte plus one.
# The child for a byte is at base + byte, if the label there agrees.
cdef struct Node:
    uint32_t link
    int32_t value

cdef enum:
    LABEL_BITS = 9
    LABEL_MASK = (1 << LABEL_BITS) - 1
    MAX_NODES = 1 << (32 - LABEL_BITS)

# A node whose children are still to be placed.
cdef struct Branch:
    int32_t node
    int32_t first_key
    int32_t depth

@cython.final
cdef class Trie:
    cdef Node* nodes
    cdef object memory

    cdef intp_t walk(self, bytes_t data, intp_t length) noexcept nogil
    cdef intp_t longest(self, intp_t node, bytes_t data, intp_t length, int32_t* value) noexcept nogil
