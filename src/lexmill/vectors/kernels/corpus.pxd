cimport cython
from lexmill.scanner.kernels.buffer cimport Buffer
from lexmill.vocabulary.kernels.index cimport WordIndex

@cython.final
cdef class Corpus:
    cdef readonly WordIndex index
    cdef readonly Py_ssize_t token_count
    cdef WordIndex stop_words
    cdef Buffer stream
    cdef Buffer row_ends
    cdef Buffer counts

    cdef Buffer order
    cdef Buffer group_starts
    cdef Buffer occurrences
