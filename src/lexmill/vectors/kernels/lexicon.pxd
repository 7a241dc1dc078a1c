cimport cython
from lexmill.scanner.kernels.buffer cimport Buffer
from lexmill.vectors.kernels.rows cimport Rows
from lexmill.vocabulary.kernels.counter cimport WordCounter
from lexmill.vocabulary.kernels.index cimport WordIndex

@cython.final
cdef class Stream:
    cdef Lexicon owner
    cdef Buffer numbers
    cdef Buffer row_ends

    cpdef Rows count(self)

@cython.final
cdef class Lexicon:
    cdef readonly WordCounter counter
    cdef WordIndex stop_words
    cdef bint lowercase
    cdef Buffer terms
    cdef Buffer in_row

    cdef Stream settle(self, Buffer numbers, Buffer row_ends)
