cimport cython
from lexmill.core.typedefs cimport *
from lexmill.lexer.structs cimport ModeRule, Role
from lexmill.scanner.run._tables cimport Tables

@cython.final
cdef class Plan:
    cdef tuple tables  # each mode's own
    cdef Tables machine  # of all the modes
    cdef intp_t context_length  # how many of the innermost modes the machine keeps track of
    cdef int32_t* pushed  # the context after a push: a row a context, a column a mode
    cdef intp_t mode_count
    cdef tuple first_rules  # where each mode begins in `rules`
    cdef ModeRule* rules
    cdef Role* roles  # by kind; NULL without indentation
    cdef bytes_t handling  # by kind: PLAIN, CONVERT or FAULT
    cdef tuple types  # by kind, as `converters` is
    cdef tuple converters
    cdef int error  # the kind of ERROR, from which faults are counted
    cdef int newline  # the kind that ends a line
    cdef bint switches  # whether any rule changes the mode
    cdef readonly object grammar
    cdef list arrays  # keeps alive what the pointers point to
