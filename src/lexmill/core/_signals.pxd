from lexmill.core.typedefs cimport *

cdef int check_signals(intp_t* work_done, intp_t work) except -1 nogil
