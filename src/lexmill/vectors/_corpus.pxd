cimport cython
from lexmill.core._buffer cimport Buffer
from lexmill.wordtable._words cimport WordList

@cython.final
cdef class Corpus:
    cdef WordList words
    cdef Buffer stream
    cdef Buffer row_ends

    cdef Buffer group_starts
    cdef Buffer occurrences
