from lexmill.core.typedefs cimport *
from lexmill.lexer._plan cimport Plan
from lexmill.lexer.structs cimport Stack
from lexmill.scanner.run._reader cimport Reader

cdef class ModeReader(Reader):
    cdef Stack stack

    cdef Plan plan
    cdef list matchers  # for each mode, made when first needed
    cdef object string  # the window
    cdef int64_t origin
    cdef bint partial
    cdef bint finished  # a mode left open at the end has been reported

    cdef int resume(self, object string, int64_t origin, intp_t position, bint partial) except -1
    cdef intp_t read(self) except -1 nogil
    cdef int take_block(self) except -1 nogil
    cdef int take_token(self) except -1 nogil
