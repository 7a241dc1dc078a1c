from lexmill.core._buffer cimport Buffer
from lexmill.core.typedefs cimport *
from lexmill.subword._steps cimport Step
from lexmill.subword.encode._cache cimport WordCache
from lexmill.subword.encode.structs cimport QUEUE_ROOM
from lexmill.subword.pretokenize._split cimport Split
from lexmill.subword.structs cimport Piece

cdef class Words(Step):
    cdef Split split
    cdef WordCache cache
    cdef bint start_matters
    cdef Buffer ids
    cdef Buffer starts
    cdef Buffer ends
    cdef Buffer row_ends
    cdef uint32_t* word_origins[QUEUE_ROOM]  # beside the cache's queue
    cdef uint32_t* values[QUEUE_ROOM]
    cdef intp_t rows_written  # later `row_ends` are still places in the queue

    cdef int feed(self, Piece* piece) except -1 nogil
    cdef int add_token(self, uint32_t token) except -1 nogil
    cdef int end_row(self) except -1 nogil
    cdef int flush(self) except -1 nogil
