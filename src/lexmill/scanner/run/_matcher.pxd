cimport cython
from lexmill.core.structs cimport Text
from lexmill.core.typedefs cimport *
from lexmill.scanner.run._failures cimport Failures
from lexmill.scanner.run._tables cimport Tables

cdef enum:
    CHECKPOINT_SHIFT = 5  # failures are memoized at every 32nd unit

@cython.final
cdef class Matcher:
    cdef intp_t end
    cdef int kind
    cdef int last_state
    cdef intp_t reached

    cdef Tables tables
    cdef Text text
    cdef Failures failures
    cdef int end_state  # the DFA's state at `end`
    cdef object string  # the text as a `str`, for `regex`, if `has_string`
    cdef bint has_string
    cdef intp_t known_position  # a place in UTF-8, and its index in `string`
    cdef intp_t known_index

    cdef void open(self, Text text) noexcept nogil
    cdef int match(self, intp_t position) except -1 nogil

cdef int class_at(Tables tables, Text* text, intp_t position) noexcept nogil
cdef int class_before(Tables tables, Text* text, intp_t position) noexcept nogil
