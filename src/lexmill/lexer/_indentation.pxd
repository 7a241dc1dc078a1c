from lexmill.core.typedefs cimport *
from lexmill.lexer._plan cimport Plan
from lexmill.lexer.structs cimport Stack
from lexmill.scanner.run._reader cimport Reader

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

    cdef intp_t read(self) except -1 nogil
