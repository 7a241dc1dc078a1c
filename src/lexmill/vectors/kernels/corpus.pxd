cimport cython
from lexmill.scanner.kernels.buffer cimport Buffer
from lexmill.vocabulary.kernels.words cimport WordList

@cython.final
cdef class Corpus:
    cdef WordList words
    cdef Buffer stream
    cdef Buffer row_ends

    cdef Buffer group_starts
    cdef Buffer occurrences
