cimport cython
from lexmill.core.typedefs cimport *
from lexmill.lexer.structs cimport ModeRule, Role
from lexmill.scanner.run._tables cimport Tables

@cython.final
cdef class Plan:
    cdef tuple tables
    cdef Tables machine  # of all the modes
    cdef intp_t context_length
    cdef int32_t* pushed  # the context after a push: a row a context, a column a mode
    cdef intp_t mode_count
    cdef tuple first_rules
    cdef ModeRule* rules
    cdef Role* roles  # NULL without indentation
    cdef bytes_t handling
    cdef tuple types
    cdef tuple converters
    cdef int error
    cdef int newline
    cdef bint switches
    cdef readonly object grammar
    cdef tuple _owners
