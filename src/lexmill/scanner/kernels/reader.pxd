from libc.stdint cimport int32_t, int64_t
from lexmill.scanner.kernels.layout cimport Text
from lexmill.scanner.kernels.matcher cimport Matcher
from lexmill.scanner.kernels.regroup cimport OpenSpan
from lexmill.scanner.kernels.tables cimport Tables

cdef class Reader:
    cdef int64_t* starts
    cdef int64_t* ends
    cdef int32_t* kinds
    cdef bint may_have_gaps
    cdef Py_ssize_t position

    cdef Tables tables
    cdef Text text
    cdef Matcher matcher
    cdef Py_ssize_t count
    cdef Py_ssize_t capacity
    cdef Py_ssize_t block_size
    cdef Py_ssize_t limit  # no token is taken from here on
    cdef int32_t gap  # this kind and those above it are gaps
    cdef Py_ssize_t open_gap
    cdef int32_t open_kind
    cdef OpenSpan joined
    cdef Py_ssize_t work_done

    cdef int open(self, Text text) except -1 nogil
    cdef Py_ssize_t read(self) except -1 nogil
    cdef int take_block(self) except -1 nogil
    cdef int take_token(self) except -1 nogil
    cdef int reserve(self, Py_ssize_t capacity) except -1 nogil
    cdef void add(self, int64_t start, int64_t end, int32_t kind) noexcept nogil
