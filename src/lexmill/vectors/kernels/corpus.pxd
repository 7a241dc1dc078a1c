cimport cython
from lexmill.scanner.kernels.buffer cimport Buffer
from lexmill.vocabulary.kernels.index cimport WordIndex

@cython.final
cdef class Corpus:
    cdef readonly WordIndex index
    cdef WordIndex stop_words
    cdef Buffer stream
    cdef Buffer row_ends
    cdef Buffer usages

    cdef Buffer order
    cdef Buffer group_starts
    cdef Buffer occurrences
