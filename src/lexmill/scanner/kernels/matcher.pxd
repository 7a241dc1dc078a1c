cimport cython
from lexmill.scanner.kernels.failures cimport Failures
from lexmill.scanner.kernels.layout cimport Text
from lexmill.scanner.kernels.tables cimport Tables

@cython.final
cdef class Matcher:
    cdef Py_ssize_t end
    cdef int kind
    cdef int last_state
    cdef Py_ssize_t reached

    cdef Tables tables
    cdef Text text
    cdef Failures failures
    cdef int end_state
    cdef object string
    cdef bint has_string
    cdef Py_ssize_t known_position
    cdef Py_ssize_t known_index

    cdef void open(self, Text text) noexcept nogil
    cdef int match(self, Py_ssize_t position) except -1 nogil

cdef int class_at(Tables tables, const Text* text, Py_ssize_t position) noexcept nogil
cdef int class_before(Tables tables, const Text* text, Py_ssize_t position) noexcept nogil
