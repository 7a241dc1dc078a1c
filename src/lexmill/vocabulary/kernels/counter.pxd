cimport cython
from libc.stdint cimport int64_t, uint8_t
from lexmill.scanner.kernels.buffer cimport Buffer
from lexmill.vocabulary.kernels.index cimport WordIndex

@cython.final
cdef class WordCounter:
    cdef readonly WordIndex index
    cdef Buffer table
    cdef Buffer numbers
    cdef Py_ssize_t width

    cdef int64_t* cells(self) except NULL nogil
    cdef int count_spans(
        self,
        const uint8_t* data,
        Py_ssize_t length,
        const int64_t* starts,
        const int64_t* ends,
        Py_ssize_t count,
    ) except -1 nogil
