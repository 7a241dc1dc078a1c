cimport cython
from lexmill.core._buffer cimport Buffer
from lexmill.core.typedefs cimport *
from lexmill.wordtable._index cimport WordIndex

@cython.final
cdef class WordCounter:
    cdef readonly WordIndex index
    cdef Buffer table  # int64: a row of `width` counts for each word
    cdef Buffer numbers  # scratch for `count_spans`
    cdef intp_t width

    cdef int64_t* counts_data(self) except NULL nogil
    cdef int count_spans(
        self, bytes_t data, intp_t length, int64_t* starts, int64_t* ends, intp_t count
    ) except -1 nogil
