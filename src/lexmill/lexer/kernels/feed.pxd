from lexmill.lexer.kernels.indentation cimport Indenter
from lexmill.lexer.kernels.modes cimport ModeReader
from lexmill.lexer.kernels.plan cimport Plan
from lexmill.lexer.kernels.source cimport Source
from lexmill.scanner.kernels.reader cimport Reader

cdef class Feed:
    cdef Reader reader
    cdef Plan plan
    cdef readonly Source source
    cdef bint lenient

    cdef ModeReader modes
    cdef Indenter indenter
    cdef object stream

    cdef int begin(self, Plan plan, object text, object file, bint lenient) except -1
    cdef bint next_window(self) except -1
    cdef bint is_fatal(self, int kind) noexcept
    cdef error(self, int kind, Py_ssize_t start, Py_ssize_t end)
