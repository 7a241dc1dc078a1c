cimport cython
from libc.stdint cimport int32_t, uint8_t
from lexmill.lexer.kernels.layout cimport ModeRule, Role
from lexmill.scanner.kernels.tables cimport Tables

@cython.final
cdef class Plan:
    cdef tuple tables
    cdef Tables machine  # of all the modes
    cdef Py_ssize_t context_length
    cdef const int32_t* pushed  # the context after a push: a row a context, a column a mode
    cdef Py_ssize_t mode_count
    cdef tuple first_rules
    cdef const ModeRule* rules
    cdef const Role* roles  # NULL without indentation
    cdef const uint8_t* handling
    cdef tuple types
    cdef tuple converters
    cdef int error
    cdef int newline
    cdef bint switches
    cdef readonly object grammar
    cdef tuple _owners
