from lexmill.core.typedefs cimport *
from lexmill.subword.models._model cimport ModelKernel, Tokens
from lexmill.subword.models._trie cimport Trie

# The best way found to a place in a word: its score and its last token.
cdef struct Path:
    double score
    int32_t token
    uint32_t length

cdef enum:
    LARGEST_SUM = 100_000  # past this, sentencepiece starts its sums again from zero

cdef class Unigram(ModelKernel):
    cdef Trie trie
    cdef const double[::1] scores
    cdef int32_t unknown
    cdef double unknown_score
    cdef const int32_t[::1] byte_tokens
    cdef intp_t longest_token
    cdef bint single_precision

    cdef int encode_word(self, bytes_t data, intp_t length, Tokens out) except -1 nogil
    cdef Path* search(self, bytes_t data, intp_t length, double so_far, Tokens out) except NULL nogil
    cdef int add_best(self, bytes_t data, intp_t length, Path* paths, Tokens out) except -1 nogil
