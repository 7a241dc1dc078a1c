from libc.stdint cimport int64_t
from lexmill.lexer.kernels.layout cimport Stack
from lexmill.lexer.kernels.plan cimport Plan
from lexmill.scanner.kernels.reader cimport Reader

cdef class ModeReader(Reader):
    cdef Stack stack

    cdef Plan plan
    cdef list matchers
    cdef object string
    cdef int64_t origin
    cdef bint partial
    cdef bint finished

    cdef int resume(self, object string, int64_t origin, Py_ssize_t position, bint partial) except -1
    cdef Py_ssize_t read(self) except -1 nogil
    cdef int take_block(self) except -1 nogil
    cdef int take_token(self) except -1 nogil
