cimport cython
from lexmill.core._buffer cimport Buffer
from lexmill.vectors._csr cimport CsrBuilder
from lexmill.wordtable._counter cimport WordCounter
from lexmill.wordtable._index cimport WordIndex

@cython.final
cdef class TermDictionary:
    cdef readonly WordCounter counter
    cdef WordIndex stop_words
    cdef bint lowercase
    # These two have an item for BARRIER, which saves a branch, and then one for each word.
    cdef Buffer term_ids  # int32: the id of the word's folded form, or STOP_WORD
    cdef Buffer row_counts  # uint32: its count in the row being counted

@cython.final
cdef class TermIds:
    cdef TermDictionary owner
    cdef Buffer ids  # int32
    cdef Buffer row_ends  # int64

    cdef int end_row(self) except -1 nogil
    cpdef CsrBuilder count(self)
