from lexmill.lexer.kernels.indentation cimport Indenter
from lexmill.lexer.kernels.layout cimport Batch
from lexmill.lexer.kernels.modes cimport ModeReader
from lexmill.lexer.kernels.plan cimport Plan
from lexmill.lexer.kernels.source cimport Source
from lexmill.scanner.kernels.layout cimport Text
from lexmill.scanner.kernels.reader cimport Reader

cdef class Feed:
    cdef Batch batch
    cdef Text text
    cdef Plan plan
    cdef readonly Source source
    cdef bint lenient

    cdef Reader reader
    cdef ModeReader modes
    cdef Indenter indenter
    cdef Batch indented
    cdef object stream
    cdef bint partial

    cdef int begin(self, Plan plan, object text, object file, bint lenient) except -1
    cdef Py_ssize_t read(self) except -1 nogil
    cdef int read_plain(self) except -1 nogil
    cdef bint next_window(self) except -1
    cdef bint is_fatal(self, int kind) noexcept nogil
    cpdef error(self, int kind, Py_ssize_t start, Py_ssize_t end)
