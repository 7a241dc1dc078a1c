from lexmill.core.typedefs cimport *
from lexmill.subword._steps cimport Pieces
from lexmill.subword.models._model cimport ModelKernel, Tokens
from lexmill.subword.models._trie cimport Trie
from lexmill.subword.models.bpe._pairs cimport Merges
from lexmill.subword.models.bpe._shortcuts cimport Shortcuts

cdef class Bpe(ModelKernel):
    cdef readonly Merges merges
    cdef public Trie whole_words
    cdef public Shortcuts shortcuts
    cdef int32_t byte_symbols[256]
    cdef int32_t* characters  # by variant and code point; NULL if words start from bytes
    cdef bint affixed  # whether `characters` has all four variants
    cdef int32_t unknown
    cdef bint fuse_unknown

    cdef int encode(self, Pieces words, Tokens out) except -1 nogil
