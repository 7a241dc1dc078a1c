cimport cython
from lexmill.core._buffer cimport Buffer
from lexmill.vectors._rows cimport Rows
from lexmill.wordtable._counter cimport WordCounter
from lexmill.wordtable._index cimport WordIndex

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
