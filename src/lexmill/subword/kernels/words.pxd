from libc.stdint cimport int64_t, uint32_t
from lexmill.scanner.kernels.buffer cimport Buffer
from lexmill.subword.kernels.cache cimport WordCache
from lexmill.subword.kernels.layout cimport QUEUE_ROOM, Piece
from lexmill.subword.kernels.split cimport Split
from lexmill.subword.kernels.steps cimport Step

cdef class Words(Step):
    cdef Split split
    cdef WordCache cache
    cdef bint start_matters
    cdef Buffer ids
    cdef Buffer starts
    cdef Buffer ends
    cdef Buffer row_ends
    cdef const uint32_t* word_origins[QUEUE_ROOM]
    cdef Py_ssize_t rows_written

    cdef int feed(self, const Piece* piece) except -1 nogil
    cdef int add_token(self, uint32_t token) except -1 nogil
    cdef int end_row(self) except -1 nogil
    cdef int flush(self) except -1 nogil
