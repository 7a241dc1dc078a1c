from lexmill.core.typedefs cimport *
from lexmill.lexer.structs cimport Stack

cdef int reserve_levels(Stack* stack, intp_t count) except -1 nogil
