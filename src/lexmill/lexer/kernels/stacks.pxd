from lexmill.lexer.kernels.layout cimport Stack

cdef int reserve_levels(Stack* stack, Py_ssize_t count) except -1 nogil
