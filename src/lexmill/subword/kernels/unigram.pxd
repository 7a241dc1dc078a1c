from libc.stdint cimport int32_t, uint8_t
from lexmill.subword.kernels.layout cimport Path
from lexmill.subword.kernels.model cimport Model, Tokens
from lexmill.subword.kernels.trie cimport Trie

cdef enum:
    LARGEST_SUM = 100_000  # past this, sentencepiece starts its sums again from zero

cdef class Unigram(Model):
    cdef Trie trie
    cdef const double[::1] scores
    cdef int32_t unknown
    cdef double unknown_score
    cdef const int32_t[::1] byte_tokens
    cdef Py_ssize_t longest_token
    cdef bint single_precision

    cdef int encode_word(self, const uint8_t* data, Py_ssize_t length, Tokens out) except -1 nogil
    cdef Path* search(self, const uint8_t* data, Py_ssize_t length, double so_far, Tokens out) except NULL nogil
    cdef int add_best(self, const uint8_t* data, Py_ssize_t length, Path* paths, Tokens out) except -1 nogil
