cimport cython
from libc.stdint cimport int32_t
from lexmill.scanner.kernels.buffer cimport Buffer
from lexmill.vocabulary.kernels.index cimport WordIndex
from lexmill.vocabulary.kernels.words cimport WordList

@cython.final
cdef class Stream:
    cdef WordList words
    cdef Buffer numbers
    cdef Buffer row_ends

    cdef Buffer renumbering(self, const int32_t* new_numbers, WordIndex stop_words)
