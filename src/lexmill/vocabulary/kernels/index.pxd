cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t
from lexmill.vocabulary.kernels.table cimport WordTable
from lexmill.vocabulary.kernels.words cimport WordList

@cython.final
cdef class WordIndex:
    cdef WordTable table
    cdef readonly WordList words

    cdef int number_spans(
        self,
        const uint8_t* data,
        Py_ssize_t length,
        const int64_t* starts,
        const int64_t* ends,
        Py_ssize_t count,
        bint add,
        int32_t* numbers,
    ) except -1 nogil
    cdef int number_words(self, WordList words, bint add, int32_t* numbers) except -1
