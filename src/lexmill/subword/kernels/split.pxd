from lexmill.scanner.kernels.reader cimport Reader
from lexmill.subword.kernels.layout cimport Piece
from lexmill.subword.kernels.steps cimport Step

cdef class Split(Step):
    cdef Reader reader
    cdef int behavior
    cdef int delimiter
    cdef Py_ssize_t length
    cdef Py_ssize_t held_start
    cdef bint after_delimiter

    cdef int take(self, const Piece* piece) except -1 nogil
    cdef int open(self, const Piece* piece, Py_ssize_t position) except -1 nogil
    cdef Py_ssize_t read(self) except -1 nogil
