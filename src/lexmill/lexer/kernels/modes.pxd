cimport cython
from libc.stdint cimport int32_t, int64_t
from lexmill.lexer.kernels.layout cimport Batch, Stack
from lexmill.lexer.kernels.plan cimport Plan
from lexmill.scanner.kernels.layout cimport Text

@cython.final
cdef class ModeReader:
    cdef Batch batch
    cdef Stack stack
    cdef Py_ssize_t position

    cdef Plan plan
    cdef list matchers
    cdef object string
    cdef Text text
    cdef int64_t origin
    cdef bint partial
    cdef Py_ssize_t limit
    cdef Py_ssize_t block_size
    cdef int64_t held_start
    cdef int32_t held_kind
    cdef bint finished

    cdef int open(self, object string, int64_t origin, Py_ssize_t position, bint partial) except -1
    cdef int read(self) except -1 nogil
