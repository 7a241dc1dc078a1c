from libc.stdint cimport int64_t
from lexmill.lexer.kernels.layout cimport Stack
from lexmill.lexer.kernels.plan cimport Plan
from lexmill.scanner.kernels.reader cimport Reader

cdef class Indenter(Reader):
    cdef int64_t origin
    cdef bint partial
    cdef Stack brackets
    cdef int64_t line_start

    cdef Plan plan
    cdef Reader plain
    cdef Stack blocks
    cdef bint in_line
    cdef bint finished

    cdef Py_ssize_t read(self) except -1 nogil
