cimport cython
from lexmill.core._buffer cimport Buffer
from lexmill.core.structs cimport Text
from lexmill.core.typedefs cimport *
from lexmill.subword._steps cimport Step
from lexmill.subword.encode._words cimport Words
from lexmill.subword.structs cimport Piece

@cython.final
cdef class Encoder:
    cdef Step front
    cdef Words words
    cdef const uint32_t[::1] before
    cdef const uint32_t[::1] after
    cdef list id_objects  # the `int` of each id, made once
    cdef Buffer utf8
    cdef Buffer origins
    cdef intp_t characters  # how many were last numbered
    cdef intp_t longest_text

    cpdef list encode(self, object text, bint add_special_tokens)
    cpdef intp_t count(self, object text, bint add_special_tokens) except -1
    cdef int open(self, intp_t size) except -1
    cdef int add_text(self, Text* text, bint add_special_tokens) except -1 nogil
    cdef int number_characters(self, Piece* piece) except -1 nogil
