cimport cython
from libc.stdint cimport uint8_t
from lexmill.lexer.kernels.layout cimport Mode, ModeRule, Role

@cython.final
cdef class Plan:
    cdef tuple tables
    cdef Mode* modes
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
