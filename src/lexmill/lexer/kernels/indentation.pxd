cimport cython
from libc.stdint cimport int64_t
from lexmill.lexer.kernels.layout cimport Batch, Stack
from lexmill.lexer.kernels.plan cimport Plan
from lexmill.scanner.kernels.layout cimport Text

@cython.final
cdef class Indenter:
    cdef Text text
    cdef int64_t origin
    cdef Stack brackets
    cdef bint in_line
    cdef int64_t line_start
    cdef bint finished

    cdef Plan plan
    cdef Stack blocks

    cdef Py_ssize_t room(self, Py_ssize_t count) noexcept nogil
    cdef int run(self, const Batch* spans, Batch* out) except -1 nogil
    cdef int finish(self, Batch* out) except -1 nogil
