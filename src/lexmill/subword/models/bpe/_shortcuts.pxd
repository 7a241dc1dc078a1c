cimport cython
from lexmill.core.typedefs cimport *
from lexmill.subword.structs cimport ASCII, Whole

@cython.final
cdef class Shortcuts:
    cdef uint32_t ascii_keys[ASCII][ASCII]
    cdef Whole* wholes
    cdef uint64_t left_class[256]
    cdef uint32_t right_class[256]
