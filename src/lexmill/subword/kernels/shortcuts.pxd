cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from lexmill.subword.kernels.layout cimport ASCII, Whole

@cython.final
cdef class Shortcuts:
    cdef uint32_t ascii_keys[ASCII][ASCII]
    cdef Whole* wholes
    cdef uint64_t left_class[256]
    cdef uint32_t right_class[256]
