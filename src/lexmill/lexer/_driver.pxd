from lexmill.core.typedefs cimport *
from lexmill.lexer._indentation cimport Indenter
from lexmill.lexer._modes cimport ModeReader
from lexmill.lexer._plan cimport Plan
from lexmill.lexer._source cimport Source
from lexmill.scanner.run._reader cimport Reader

cdef class Driver:
    cdef Reader reader  # the last of the chain, whose spans are the tokens
    cdef Plan plan
    cdef readonly Source source  # the text, or the present window on the file
    cdef bint lenient  # faults become ERROR tokens
    cdef ModeReader modes  # these three are None where they are not needed
    cdef Indenter indenter
    cdef object stream

    cdef int begin(self, Plan plan, object text, object file, bint lenient) except -1
    cdef bint next_window(self) except -1
    cdef bint is_fatal(self, int kind) noexcept
    cdef error(self, int kind, intp_t start, intp_t end)
