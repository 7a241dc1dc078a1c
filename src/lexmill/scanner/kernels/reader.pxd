cimport cython
from libc.stdint cimport int32_t, int64_t
from lexmill.scanner.kernels.layout cimport Text
from lexmill.scanner.kernels.matcher cimport Matcher
from lexmill.scanner.kernels.regroup cimport OpenSpan
from lexmill.scanner.kernels.tables cimport Tables

@cython.final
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
    cdef Py_ssize_t open_gap
    cdef OpenSpan joined
    cdef Py_ssize_t work_done

    cdef int open(self, Text text) except -1 nogil
    cdef Py_ssize_t read(self) except -1 nogil
