cimport cython
from lexmill.scanner.kernels.buffer cimport Buffer
from lexmill.vocabulary.kernels.index cimport WordIndex
from lexmill.vocabulary.kernels.words cimport WordList

@cython.final
cdef class Stream:
    cdef WordList words
    cdef Buffer numbers
    cdef Buffer row_ends

    cdef Buffer numbers_in(self, WordIndex index, bint add, WordIndex stop_words)
