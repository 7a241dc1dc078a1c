from libc.stdint cimport uint32_t, uint64_t
from lexmill.subword.kernels.pairs cimport Merges

cdef int merge_long(Merges merges, uint32_t* symbols, Py_ssize_t count, uint32_t* sizes, uint64_t* tree) except -1 nogil
