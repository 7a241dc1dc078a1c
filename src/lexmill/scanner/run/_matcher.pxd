cimport cython
from lexmill.core.structs cimport Text
from lexmill.core.typedefs cimport *
from lexmill.scanner.run._failures cimport Failures
from lexmill.scanner.run._tables cimport Tables

@cython.final
cdef class Matcher:
    cdef intp_t end
    cdef int kind
    cdef int last_state
    cdef intp_t reached

    cdef Tables tables
    cdef Text text
    cdef Failures failures
    cdef int end_state
    cdef object string
    cdef bint has_string
    cdef intp_t known_position
    cdef intp_t known_index

    cdef void open(self, Text text) noexcept nogil
    cdef int match(self, intp_t position) except -1 nogil

cdef int class_at(Tables tables, Text* text, intp_t position) noexcept nogil
cdef int class_before(Tables tables, Text* text, intp_t position) noexcept nogil
