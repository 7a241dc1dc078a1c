cimport cython
from lexmill.core.typedefs cimport *
from lexmill.wordtable._table cimport WordTable
from lexmill.wordtable._words cimport WordList

@cython.final
cdef class WordIndex:
    cdef WordTable table
    cdef readonly WordList words

    cdef int number_spans(
        self, bytes_t data, intp_t length, int64_t* starts, int64_t* ends, intp_t count,
        bint add, int32_t* numbers,
    ) except -1 nogil
    cdef int number_words(self, WordList words, bint add, int32_t* numbers) except -1
