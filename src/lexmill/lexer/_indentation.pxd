from lexmill.core.typedefs cimport *
from lexmill.lexer._plan cimport Plan
from lexmill.lexer.structs cimport Stack
from lexmill.scanner.run._reader cimport Reader

cdef class Indenter(Reader):
    cdef Plan plan
    cdef Reader plain  # gives the spans without indentation
    cdef int64_t origin  # where the window begins in the file
    cdef bint partial  # the file has more text after the window
    cdef Stack brackets
    cdef Stack blocks
    cdef int64_t line_start  # in the file, of indentation that no token has followed yet
    cdef bint in_line  # the logical line has had a token
    cdef bint finished

    cdef intp_t read(self) except -1 nogil
