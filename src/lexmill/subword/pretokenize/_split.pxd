from lexmill.core.typedefs cimport *
from lexmill.scanner.run._reader cimport Reader
from lexmill.subword._steps cimport Step
from lexmill.subword.structs cimport Piece

cdef class Split(Step):
    cdef Reader reader
    cdef int behavior
    cdef bint inverted
    cdef intp_t length
    cdef intp_t held_start  # of the span being joined, or -1
    cdef bint after_delimiter

    cdef int take(self, Piece* piece) except -1 nogil
    cdef int open(self, Piece* piece) except -1 nogil
    cdef intp_t read(self) except -1 nogil
    cdef intp_t read_unjoined(self) except -1 nogil
