from libc.stdint cimport int32_t, uint32_t
from lexmill.subword.kernels.model cimport Model, Tokens
from lexmill.subword.kernels.pairs cimport Merges
from lexmill.subword.kernels.shortcuts cimport Shortcuts
from lexmill.subword.kernels.steps cimport Pieces
from lexmill.subword.kernels.trie cimport Trie

cdef class Bpe(Model):
    cdef readonly Merges merges
    cdef public Trie whole_words
    cdef public Shortcuts shortcuts
    cdef int32_t byte_symbols[256]
    cdef int32_t* characters
    cdef bint affixed
    cdef int32_t unknown
    cdef bint fuse_unknown

    cdef int encode(self, Pieces words, Tokens out) except -1 nogil
